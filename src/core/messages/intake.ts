import {
  useAsApproval,
  useAsApprovalAttempt,
  useAsAssent,
  useAsLateApproval,
  useAsRejection,
} from '../actions/approvals.ts'
import { voidUnseenWindows } from '../actions/holds.ts'
import { endTyping } from '../actions/undo-window.ts'
import { type Decision, type Handlers, requireOpen, type Use } from '../decision.ts'
import { refuse } from '../errors.ts'
import type { MessageEvents } from '../events/messages.ts'
import { wasOvertaken } from '../floor/overtaken.ts'
import {
  holdMessages,
  isGuess,
  isListeningForStop,
  isStopHeeded,
  liftStop,
  redirect,
  stopByMessage,
} from '../floor/stopping.ts'
import { isStopPhrase } from '../language/phrases.ts'
import { OPERATOR } from '../people/people.ts'
import { requireRight } from '../people/rights.ts'
import type { NewSession } from '../session/creation.ts'
import { pauseForLostInput } from '../session/recovery.ts'
import { toIso, toMs } from '../time.ts'
import { endFinishedTurn } from '../turns/finishing.ts'
import { useAsAnswer } from '../turns/questions.ts'
import type { Attachment, StopFinding } from '../vocabulary.ts'
import { newBatchId, placeInBatch } from './batching.ts'
import type { Incoming } from './incoming.ts'
import { requireRoomForNew } from './room.ts'

export interface IntakeCommands {
  /** With `ifNew`, a session that does not exist is made. */
  send: Incoming & { ifNew?: NewSession }
  message_screened: { messageId: string; finding: StopFinding; basis: string }
}

export const intakeHandlers: Handlers<IntakeCommands> = {
  send(decision, message) {
    requireRight(message.by, message.internal ? 'write_internal' : 'send')
    const { id, channel } = decision.state
    if (message.via !== undefined && (message.via !== channel?.name || message.thread !== channel.thread))
      refuse('already_exists', `The session "${id}" does not belong to this conversation in "${message.via}".`)
    if (message.internal) return receive(decision, message, 'none', { control: 'internal' })
    requireOpen(decision.state)
    if (message.predatesRestore) pauseForLostInput(decision)
    endFinishedTurn(decision)
    const finding = findingFor(decision, message)
    const use =
      useAsRejection(decision, message) ?? (finding === 'stop' ? undefined : findUse(decision, message, finding))
    if (finding === 'stop' && !use) stop(decision, message)
    else if (use) {
      receive(decision, message, 'none', { control: use.control })
      use.apply()
    } else if (wasOvertaken(decision.state, message)) hold(decision, message)
    else batch(decision, message, finding)
    endTyping(decision, message.by)
  },

  message_screened(decision, { messageId, finding, basis }) {
    const home = decision.state.batches.find(({ unscreened }) => unscreened.includes(messageId))
    const message = home?.messages.find(({ id }) => id === messageId)
    if (!home || !message) return
    const by = { name: home.author, role: home.role }
    const found = withAttachments(finding, message.attachments)
    const control = found === 'stop' && !isGuess(decision.settings, message.text) ? 'stop' : undefined
    decision.emit('message_screened', { id: messageId, finding, basis, control })
    if (decision.state.takenOver) {
      // Only an edit has kept it waiting. The agent is silent already, and must not get what was stopped when it is back.
      const own = decision.state.batches.filter(({ author }) => author === by.name)
      if (found === 'stop') holdMessages(decision, own, message)
      return
    }
    if (found === 'stop') return stopByMessage(decision, by, { ...message, sentMs: toMs(message.at) })
    liftStop(decision, by)
    if (found === 'redirect') redirect(decision, by, home.id)
  },
}

/** A stop that brings an attachment has more to say, so it must reach the agent. */
const withAttachments = <Finding>(finding: Finding, attachments: Attachment[]): Finding | 'redirect' =>
  finding === 'stop' && attachments.length > 0 ? 'redirect' : finding

function findingFor({ state, settings }: Decision, { by, text, attachments, finding }: Incoming): Incoming['finding'] {
  if (!isListeningForStop(state) || !isStopHeeded(state, by)) return 'none'
  return withAttachments(isStopPhrase(text, settings.stopPhrases) ? 'stop' : finding, attachments)
}

/** It is taken even where there is no room for another message, since a stop must always work. */
function stop(decision: Decision, message: Incoming): void {
  receive(
    decision,
    message,
    'stop',
    isGuess(decision.settings, message.text) ? ownBatch(decision) : { control: 'stop' },
  )
  stopByMessage(decision, message.by, { ...message, number: decision.state.counts.messages })
}

const ownBatch = ({ state, nowMs }: Decision): { batchId: string; dueAt: string } => ({
  batchId: newBatchId(state),
  dueAt: toIso(nowMs),
})

function findUse(decision: Decision, message: Incoming, finding: Incoming['finding']): Use | undefined {
  const use = message.attachments.length > 0 ? undefined : findUseOfText(decision, message, finding === 'redirect')
  return use ?? (decision.state.takenOver ? FOR_PERSON : undefined)
}

const FOR_PERSON: Use = { control: 'take_over', apply() {} }

/** A code and a plugin's command are exact, so they hold even where their words read as a redirect. */
function findUseOfText(decision: Decision, message: Incoming, isRedirect: boolean): Use | undefined {
  const decided = useAsApproval(decision, message) ?? useAsLateApproval(decision, message)
  if (decided || isRedirect) return decided ?? decision.plugins.useOf(decision, message)
  return (
    useAsAssent(decision, message) ??
    useAsAnswer(decision, message) ??
    useAsApprovalAttempt(decision, message) ??
    decision.plugins.useOf(decision, message)
  )
}

function batch(decision: Decision, message: Incoming, finding: Incoming['finding']): void {
  requireRoomForNew(decision, message)
  const unscreened = finding === 'pending' || undefined
  const pace = finding === 'redirect' ? { ...message, whileBusy: undefined } : message
  const { batchId, dueAt } = placeInBatch(decision, message.by.name, pace)
  receive(decision, message, finding, { whileBusy: pace.whileBusy, batchId, dueAt, unscreened })
  if (message.sentMs !== undefined) voidUnseenWindows(decision, batchId, message.sentMs)
  // A message that may yet prove to be another stop must not lift the latch.
  if (!unscreened) liftStop(decision, message.by)
  if (finding === 'redirect') redirect(decision, message.by, batchId)
}

function hold(decision: Decision, message: Incoming): void {
  requireRoomForNew(decision, message)
  receive(decision, message, 'none', ownBatch(decision))
  decision.emit('messages_held', { ids: [message.id] })
  decision.say({
    kind: 'held',
    text: decision.settings.sentences.messagesHeld,
    messageIds: [message.id],
    turnId: undefined,
  })
}

function receive(
  decision: Decision,
  message: Incoming,
  finding: Incoming['finding'],
  fate: Partial<MessageEvents['message_received']>,
): void {
  const { id, by, author, via, text, attachments, basis = 'a stop phrase' } = message
  decision.emit('message_received', {
    id,
    number: decision.state.counts.messages + 1,
    author: by.name,
    role: by.role,
    relayedBy: author === undefined ? undefined : OPERATOR.name,
    via,
    text,
    attachments: attachments.length > 0 ? attachments : undefined,
    screening: finding === 'stop' || finding === 'redirect' ? { finding, basis } : undefined,
    ...fate,
  })
}
