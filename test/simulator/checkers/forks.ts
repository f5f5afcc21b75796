import { differenceOf } from '../difference.ts'
import { type Ledger, type Moment, wasAccepted } from '../ledger.ts'
import { UNPROMPTED } from './no-nagging.ts'
import { demand, type Outcome } from './outcome.ts'

/** A fork is a whole copy up to a turn or nothing at all, repeats no work, and leaves its original alone. */
export async function checkForks(outcome: Outcome): Promise<void> {
  const { ledger, world } = outcome
  const [unfinishedId] = world.ledgers.unfinishedForks.keys()
  demand(!unfinishedId, `half a fork is still in the store, as ${unfinishedId}`)
  checkOriginal(outcome)
  if (!ledger.origin) return
  checkCopy(ledger, ledger.origin)
  checkNothingRepeats(ledger, ledger.origin)
}

function checkOriginal({ ledger, world: { ledgers, faultsEnded } }: Outcome): void {
  for (const { issued, answered, forkId, beforeTurn } of ledger.inputsOf('fork').filter(wasAccepted)) {
    const fork = [...ledgers.deleted, ...ledgers.current].find(({ sessionId }) => sessionId === forkId)
    const forked = fork?.eventsOf('session_forked').at(-1)
    demand(forked?.from.beforeTurn === beforeTurn, `the fork before turn ${beforeTurn} is not in the store`)
    // Only now is nothing else going on.
    if (issued.order < (faultsEnded?.order ?? 0)) continue
    for (const event of ledger.log) {
      const { order } = ledger.commitOf(event)
      const isHarmless = ['fork_opened', 'person_joined', ...UNPROMPTED].includes(event.type)
      demand(isHarmless || order < issued.order || order > (answered?.order ?? 0), `forking led to ${event.type}`)
    }
  }
}

function checkCopy(fork: Ledger, { original, cutSeq }: NonNullable<Ledger['origin']>): void {
  const beforeTurn = fork.eventsOf('session_forked').at(-1)?.from.beforeTurn
  const turn = original.eventsOf('turn_started').find(({ number }) => number === beforeTurn)
  demand(turn?.seq === cutSeq + 1, `it was cut at ${cutSeq}, and turn ${beforeTurn} begins at ${turn?.seq}`)
  // The first event makes it a session of its own.
  const difference = differenceOf(fork.log.slice(1, cutSeq), original.log.slice(1, cutSeq))
  demand(!difference, `its copy of the log${difference}`)
  demand(!fork.view.channel, "it is in its original's chat thread")
}

function checkNothingRepeats(fork: Ledger, { original, cutSeq }: NonNullable<Ledger['origin']>): void {
  const copied = fork.viewAt(cutSeq)
  // Until it has a turn of its own, Retry can run the last one of the copy again.
  const wasRetried = fork.eventsOf('turn_resumed').some(({ seq }) => seq > cutSeq)
  const firstTurn = fork.eventsOf('turn_started').find(({ seq }) => seq > cutSeq)
  const isNew = (began: Moment) =>
    wasRetried ? firstTurn && fork.commitOf(firstTurn).order < began.order : fork.isOwn(began)
  for (const { actionId, began } of fork.runs) {
    const isOriginals = original.eventsOf('action_proposed').some((proposed) => proposed.actionId === actionId)
    demand(!fork.isOwn(began) || !isOriginals, `${actionId} is an action of the original, and ran in the fork`)
  }
  for (const { mark, began, messages } of [...fork.steps, ...fork.runs]) {
    // One that a stop had set aside can still be sent on.
    const again = messages.find(({ id }) => copied.messages.some((each) => each.id === id && each.state !== 'held'))
    demand(!isNew(began) || !again, `${mark} got ${again?.id}, which was the original's to answer`)
  }
  const copiedNotes = fork.eventsOf('wake_set').flatMap(({ seq, wake }) => (seq <= cutSeq ? wake.note : []))
  for (const { mark, began, wakes } of fork.steps)
    demand(!isNew(began) || !wakes.some(({ note }) => copiedNotes.includes(note)), `${mark} got an original's wake`)
}
