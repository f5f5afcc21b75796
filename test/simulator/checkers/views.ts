import type { SessionView } from '../../../src/index.ts'
import { differenceOf } from '../difference.ts'
import { emptyView, Projection, reduceView, withEarlier } from '../internals.ts'
import { demand, type Outcome } from './outcome.ts'

/** However somebody came by their view, it equals that of somebody who followed every event. */
export async function checkViews({ ledger, world: { dice }, runtime, viewer }: Outcome): Promise<void> {
  const { sessionId } = ledger
  const { reader } = viewer
  const log = new Projection(reader, { people: [], authors: [] }).events(ledger.log)
  const whole = reader.role === 'operator' ? ledger.view : reduceView(emptyView(sessionId), log)
  const demandEqual = (view: SessionView | undefined, expected: SessionView, how: string) => {
    const difference = differenceOf(view, expected)
    demand(!difference, `${how}, ${reader.name}'s view${difference}`)
  }

  demandEqual(viewer.view, whole, 'followed live')

  const cut = dice.below(log.length + 1)
  const resumed = reduceView(
    reduceView(emptyView(sessionId), log.slice(0, cut)),
    log.slice(Math.max(0, cut - dice.below(4))),
  )
  demandEqual(resumed, whole, `resumed at ${cut}`)

  const turns = Math.max(1 + dice.below(3), Math.ceil(whole.turns.length / 3))
  let paged = await runtime.view(sessionId, { turns }, reader)
  while (paged.earlier !== null)
    paged = withEarlier(paged, await runtime.view(sessionId, { turns, before: paged.earlier }, reader))
  const held = new Set(ledger.eventsOf('messages_held').flatMap(({ ids }) => ids))
  demandEqual(withoutArrivals(paged, held), withoutArrivals(whole, held), `in pages of ${turns}`)
}

/** A window shows a message that was held before it began, and not the circumstances of its arrival. */
function withoutArrivals(view: SessionView, held: Set<string>): SessionView {
  const unknown = { seq: 0, edited: undefined, screening: undefined, whileBusy: undefined }
  return {
    ...view,
    messages: view.messages.map((message) => (held.has(message.id) ? { ...message, ...unknown } : message)),
  }
}
