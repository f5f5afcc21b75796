import { type Input, type Ledger, wasAccepted } from '../ledger.ts'
import { GUESS } from '../people.ts'
import { demand, type Outcome } from './outcome.ts'

/** A stop holds though it cannot be stored, holds what it has overtaken, and is not used up if it was a guess. */
export function checkStops(outcome: Outcome): void {
  const { ledger, world } = outcome
  for (const input of ledger.heededOf('stop', 'typeStop', 'reject')) checkUnstored(ledger, input)
  const areClocksTrue = !world.hasSuffered('jumpClock')
  for (const input of ledger.inputsOf('arrive')) checkOvertaken(ledger, input, areClocksTrue)
  checkGuesses(ledger)
}

/** Only its own process knows of such a stop, so only that can be held to it. */
function checkUnstored(ledger: Ledger, { move, by, issued, held, process, target, text }: Input): void {
  if (!held || by.role !== 'operator') return
  for (const run of ledger.runs) {
    if (run.process !== process || run.began.order < held.order) continue
    const action = ledger.view.actions.find(({ id }) => id === run.actionId)
    if (!action || ledger.commitOf(action).order > issued.order) continue
    // What has started can't be rejected, and a gentle stop lets it finish.
    const hadStarted = ledger
      .eventsOf('action_started')
      .some((start) => start.actionId === action.id && ledger.commitOf(start).order < held.order)
    // Nor can what has no gate, even if it gets one later.
    const lastSeq = ledger.log.findLast((event) => ledger.commitOf(event).order < held.order)?.seq ?? 0
    const gate = ledger.viewAt(lastSeq).actions.find(({ id }) => id === action.id)?.gate
    const isRejected = target === action.id && gate !== 'none' && run.gate !== 'none' && !hadStarted
    const isCalledOff = move === 'reject' ? isRejected : text !== 'wait' || !hadStarted
    demand(!isCalledOff, `${action.id} ran after a ${move} that was said to hold`)
  }
}

function checkOvertaken(ledger: Ledger, { slow, issued, receipt }: Input, areClocksTrue: boolean): void {
  if (!slow || receipt?.duplicate !== false) return
  const { id, written, isDated } = slow
  const wasOvertaken = ledger.inputsOf('stop').some((stop) => {
    const isAfter = isDated
      ? areClocksTrue && written.ms < stop.issued.ms && (stop.by === slow.by || stop.by.role === 'operator')
      : stop.unsentIds?.includes(id)
    return isAfter && (stop.answered?.order ?? Infinity) < issued.order && !ledger.metTakeOver(stop)
  })
  const wasReleased =
    ledger.eventsOf('message_released').some(({ message }) => message.id === id) &&
    ledger.inputsOf('release').length > 0
  const call = [...ledger.steps, ...ledger.runs].find(({ messages }) => messages.some((message) => message.id === id))
  demand(!wasOvertaken || wasReleased || !call, `${call?.mark} got ${id}, which was sent before a stop`)
}

function checkGuesses(ledger: Ledger): void {
  for (const { id, state, text } of ledger.view.messages) {
    if (!text.startsWith(GUESS)) continue
    demand(state !== 'control', `${id} was used up on a guess`)
    const release = ledger.inputsOf('release').findLast((input) => input.target === id && wasAccepted(input))
    if (!release || state !== 'held') continue
    const mayBeHeldAgain = ledger
      .eventsOf('messages_held')
      .some((held) => held.ids.includes(id) && ledger.commitOf(held).order > release.issued.order)
    demand(mayBeHeldAgain, `${id} was sent on, and is still held`)
  }
}
