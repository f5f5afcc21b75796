import { type Moment, wasAccepted } from '../ledger.ts'
import { demand, NEWS_DELAY_MS, type Outcome, SENDING_DELAY_MS } from './outcome.ts'

/** Nothing of a deleted session runs, is posted or stays in the store, and its id can be used again. */
export async function checkDeletion(outcome: Outcome): Promise<void> {
  const { ledger, world } = outcome
  const { erased, sessionId } = ledger
  if (!erased) {
    const deletion = ledger.inputsOf('delete').find(wasAccepted)
    const hitEarlier = world.ledgers.deleted.some(
      (other) => other.sessionId === sessionId && (other.erased?.order ?? 0) > (deletion?.issued.order ?? 0),
    )
    demand(!deletion || hitEarlier, 'it was deleted, and is still there')
    return
  }
  demand(ledger.inputsOf('delete').length > 0 || ledger.origin, 'it was erased, and nobody had deleted it')
  checkIdIsFree(outcome)
  // A server that is cut off hears of it late.
  if (world.hasSuffered('freeze', 'disconnect')) return
  checkNothingGoesOn(outcome, erased, world.plan.isCluster ? NEWS_DELAY_MS + SENDING_DELAY_MS : 0)
  await checkNoRecords(outcome, erased)
}

function checkNothingGoesOn({ ledger, chat, world: { ledgers } }: Outcome, erased: Moment, graceMs: number): void {
  const isTooLate = ({ order, ms }: Moment) => order > erased.order && ms >= erased.ms + graceMs
  for (const { mark, began, ended, wasAborted } of [...ledger.steps, ...ledger.runs]) {
    demand(!isTooLate(began), `${mark} began after its session was deleted`)
    demand(!ended || wasAborted || !isTooLate(ended), `${mark} ran on after its session was deleted`)
  }
  const next = [...ledgers.deleted, ...ledgers.current].find(
    ({ sessionId, commits: [first] }) => sessionId === ledger.sessionId && first && first.order > erased.order,
  )
  const write = chat.writes.find(
    ({ sessionId, sent }) =>
      sessionId === ledger.sessionId &&
      sent.ms > erased.ms + graceMs + SENDING_DELAY_MS &&
      sent.order < (next?.commits[0]?.order ?? Infinity),
  )
  demand(!write, `a post was sent ${(write?.sent.ms ?? 0) - erased.ms} ms after its session was deleted`)
}

function checkIdIsFree({ ledger: { sessionId }, world }: Outcome): void {
  const { log, inputs } = world.ledgers.of(sessionId)
  const refused = inputs.find(
    ({ move, issued, refusal }) => move === 'say' && issued.order > (world.faultsEnded?.order ?? 0) && refusal,
  )
  demand(log.length > 0 || !refused, `its id cannot be used again: ${refused?.refusal}`)
}

async function checkNoRecords({ ledger, world, store }: Outcome, erased: Moment): Promise<void> {
  const { sessionId } = ledger
  const isLatest = world.ledgers.deleted.findLast((other) => other.sessionId === sessionId)?.erased === erased
  if (!isLatest || world.ledgers.of(sessionId).log.length > 0) return
  // A session that somebody opened under a thread's id has no thread of its own.
  const thread = world.ledgers.deleted.findLast((other) => other.sessionId === sessionId && other.view.channel)?.view
    .channel?.thread
  // A later message in its thread is noted under the same id, even if a fault then keeps its session from being opened.
  const next = world.ledgers.inThread(thread ?? '').find(({ issued }) => issued.order > erased.order)
  for (const { space, key } of (await store.records()).filter((record) => record.sessionId === sessionId)) {
    const writtenMs = world.recordsWrittenMs.get(`${space} ${key}`) ?? 0
    if (next && writtenMs >= next.issued.ms) continue
    // No store can refuse a record because its session is gone, so a write that was on its way still arrives.
    const lateMs = writtenMs - erased.ms
    const wasOnItsWay = lateMs >= 0 && lateMs <= SENDING_DELAY_MS
    demand(wasOnItsWay, `one of its records is still in the store, in "${space}"`)
  }
}
