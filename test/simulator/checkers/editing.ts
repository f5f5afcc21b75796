import type { MessageView } from '../../../src/client/index.ts'
import { type Input, type Ledger, wasAccepted } from '../ledger.ts'
import { EDIT_LAPSE_MS } from '../plan.ts'
import { demand, type Outcome } from './outcome.ts'

/** While somebody is editing a message, neither it nor its author's later ones are delivered. */
export function checkEditing({ ledger, world }: Outcome): void {
  for (const hold of ledger.inputsOf('startEditing').filter(wasAccepted))
    checkHold(ledger, hold, world.hasSuffered('jumpClock') ? 0 : hold.issued.ms + EDIT_LAPSE_MS)
}

/** `lapsesMs` is the soonest that it may end by itself. */
function checkHold(ledger: Ledger, { target, issued, answered }: Input, lapsesMs: number): void {
  const { messages } = ledger.view
  const edited = messages.find(({ id }) => id === target)
  // A stop sets a message aside, and that ends its hold.
  if (!edited || !answered || ledger.eventsOf('messages_held').some(({ ids }) => ids.includes(edited.id))) return
  const endings = ledger
    .heededOf('endEditing', 'edit', 'release', 'withdraw')
    .filter((input) => input.target === target && (input.held || (input.answered?.order ?? Infinity) > issued.order))
  // A correction, or a strategy other than `queue`, would overtake it anyway.
  const mayOvertake = ({ fate }: MessageView) => fate !== undefined && fate !== 'queued'
  const later = messages.filter(
    (other) => other.author === edited.author && other.number > edited.number && !other.control && !mayOvertake(other),
  )
  for (const { id, state, placedSeq } of [edited, ...later]) {
    if (state !== 'delivered') continue
    const { order, ms } = ledger.commitOf({ seq: placedSeq })
    const wasHeld = answered.order < order && ms < lapsesMs && endings.every((ending) => order < ending.issued.order)
    demand(!wasHeld, `${id} was delivered while ${target} was being edited`)
  }
}
