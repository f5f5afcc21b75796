import { type Decision, type Handlers, requireOpen } from '../decision.ts'
import { refuse } from '../errors.ts'
import { liftStop } from '../floor/stopping.ts'
import { refuseName, relayedAuthor } from '../people/admission.ts'
import { may, requireRight } from '../people/rights.ts'
import type { SessionState } from '../state/index.ts'
import type { Batch, HeldMessage } from '../state/messages.ts'
import { toIso } from '../time.ts'
import type { Message, Person, Strategy } from '../vocabulary.ts'
import { newBatchId, openBatchOf } from './batching.ts'
import { endEditing, holdForEditing } from './editing.ts'
import { requireRoom, requireRoomForLoad } from './room.ts'

interface AboutMessage {
  by: Person
  messageId: string
}

/** What people can do to a message until it is delivered. */
export interface AmendmentCommands {
  edit: AboutMessage & { text: string }
  /** `active` takes or renews a hold on its delivery. An `edit` ends that too. */
  editing: AboutMessage & { active: boolean }
  withdraw: AboutMessage
  /** `all` releases every held message of that author, so that they share a turn, and `alongWith` only these. */
  release: AboutMessage & { all?: boolean; alongWith?: string[]; whileBusy?: Strategy }
}

export const amendmentHandlers: Handlers<AmendmentCommands> = {
  edit(decision, command) {
    const { message } = findUndelivered(decision.state, command)
    const { text, by } = command
    // New words under an author's name are theirs to write, or their relayer's.
    if (message.author !== by.name) {
      if (!may(by, 'relay')) refuseName(message.author)
      relayedAuthor(decision.state, message.author)
    }
    if (text.trim() === '' && message.attachments.length === 0) {
      refuse('invalid_input', 'A message needs text or an attachment. Withdraw it instead.')
    }
    if (text.length > message.text.length) requireRoomForLoad(decision, { chars: text.length, bytes: 0 })
    if (text !== message.text) decision.emit('message_edited', { id: message.id, text, by: by.name })
    endEditing(decision, message.id)
  },

  editing(decision, command) {
    const { message, batch } = findUndelivered(decision.state, command)
    if (!command.active) endEditing(decision, message.id)
    // One that a stop holds has no batch, and goes nowhere by itself.
    else if (batch) holdForEditing(decision, batch, message.id)
  },

  withdraw(decision, command) {
    const { message } = findUndelivered(decision.state, command)
    decision.emit('message_withdrawn', { id: message.id, by: command.by.name })
  },

  release(decision, command) {
    const { message, batch } = findUndelivered(decision.state, command)
    const { by, all, alongWith, whileBusy } = command
    const isReleased = (held: HeldMessage): boolean =>
      held.message.author === message.author &&
      Boolean(all || held.message.id === message.id || alongWith?.includes(held.message.id))
    const batchId = batch?.id ?? releaseHeld(decision, decision.state.held.filter(isReleased), message.author, by)
    endEditing(decision, message.id)
    if (batch?.open) decision.emit('batch_extended', { batchId, dueAt: toIso(decision.nowMs) })
    if (whileBusy && batch?.route !== 'correction') decision.emit('batch_rechosen', { batchId, whileBusy })
    liftStop(decision, by)
  },
}

function releaseHeld(decision: Decision, released: HeldMessage[], author: string, by: Person): string {
  requireRoom(decision, released.length)
  const batchId = openBatchOf(decision.state, author)?.id ?? newBatchId(decision.state)
  for (const { message, role } of released) decision.emit('message_released', { message, role, batchId, by: by.name })
  return batchId
}

function findUndelivered(state: SessionState, { by, messageId }: AboutMessage): { message: Message; batch?: Batch } {
  requireOpen(state)
  const isIt = (message: Message): boolean => message.id === messageId
  const batch = state.batches.find(({ messages }) => messages.some(isIt))
  const message = batch?.messages.find(isIt) ?? state.held.find((held) => isIt(held.message))?.message
  if (!message)
    refuse('wrong_state', 'That message has already been delivered, used or withdrawn, so it cannot be changed.')
  requireRight(by, 'amend', message.author === by.name)
  return { message, batch }
}
