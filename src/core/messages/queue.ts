import { type Decision, type Handlers, requireOpen } from '../decision.ts'
import { refuse } from '../errors.ts'
import { requireRight } from '../people/rights.ts'
import type { Batch } from '../state/messages.ts'
import { joinsTurn } from '../turns/turns.ts'
import type { Message, Person } from '../vocabulary.ts'
import { messagesOf } from './batching.ts'

export interface QueueCommands {
  /** The named messages change places among themselves, and the others keep theirs. */
  reorder: { by: Person; messageIds: string[] }
}

export const queueHandlers: Handlers<QueueCommands> = {
  reorder(decision, { by, messageIds }) {
    requireOpen(decision.state)
    const queue = decision.state.batches.filter((batch) => !batch.open && !joinsTurn(batch))
    const before = messagesOf(queue)
    const queued = new Map(before.map((message) => [message.id, message]))
    const wanted = new Set(messageIds)
    if (wanted.size < messageIds.length) refuse('invalid_input', 'messageIds: a message is named twice.')
    const moved = messageIds.map((id) => queued.get(id) ?? refuseMissing(id))
    for (const { author } of moved) requireRight(by, 'amend', author === by.name)
    const after = before.map((message) => (wanted.has(message.id) && moved.shift()) || message)
    // Also if nothing moves: views sort by number until they are told, and batches need not be in that order.
    if (messageIds.length > 1) emitOrder(decision, by, queue, after)
  },
}

const refuseMissing = (id: string): never =>
  refuse(
    'wrong_state',
    `The order was not changed: the message "${id}" is not in the queue. It may have been delivered.`,
  )

/** Each message becomes a batch of its own. Neighbours of one author still share a turn. */
function emitOrder(decision: Decision, by: Person, queue: readonly Batch[], order: readonly Message[]): void {
  const alone = new Map(
    queue.flatMap(({ id, messages: [first, second] }) => (first && !second ? [[first.id, id]] : [])),
  )
  const places = order.map(({ id, number }) => ({ id, batchId: alone.get(id) ?? `b${decision.state.seq}.${number}` }))
  decision.emit('queue_reordered', { by: by.name, places })
}
