import type { Config } from '../../config/index.ts'
import type { NoticeKind } from '../../core/events/session.ts'
import { present } from '../../core/invariants.ts'
import { OPERATORS } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import { waitingForOperators } from '../../core/state/index.ts'
import { toMs } from '../../core/time.ts'
import type { SessionEvent } from '../../extended-core.ts'
import type { Commit } from '../../runtime/plugins/hooks.ts'
import { ANY_PARTICIPANT, Projection } from '../../view/audience/projection.ts'
import { showsDrafts, showsStopButton } from '../capabilities.ts'
import { type CardSubject, holdId, pauseId, requestId, type SubjectIds } from '../cards/subjects.ts'
import type { Channel } from '../channel.ts'
import { isClosed } from '../extension/index.ts'
import { waitFrom } from './delays.ts'
import {
  AT_WORK_NOTICES,
  draftKey,
  entryKey,
  isOngoing,
  type OutboxEntry,
  type OutboxTask,
  stepKey,
} from './entries.ts'
import { unaskedIn } from './unasked.ts'

/** How long a session's own thread has to deliver a question, before it goes out like any other. */
const THREAD_GRACE_MS = 2 * 60_000

/** A reply that is whole sooner than this is posted whole. */
const DRAFT_AFTER_MS = 1000

/** A card says these. */
const ON_CARDS: readonly NoticeKind[] = ['held', 'paused', 'step_limit']

type Planned = OutboxTask & { delayMs?: number }

interface Planning {
  state: SessionState
  config: Config
  route: readonly Channel[]
  restoredMs: number | undefined
  /** The session's own channel. */
  channel: Channel | undefined
}

/** What a commit owes to channels. It is pure, so that the entries are committed together with their events. */
export function entriesFor(commit: Commit, setting: Omit<Planning, 'state'>): OutboxEntry[] {
  const { events, state } = commit
  const unasked = state.channel && unaskedIn(commit, setting.config.timeZone)
  const planning = { ...setting, state }
  const entries: OutboxEntry[] = []
  for (const event of events) {
    for (const [rank, { delayMs, ...task }] of [
      ...forThread(planning, event),
      ...forCards(planning, event),
      ...forHeldCards(planning, event),
      ...(unasked?.has(event) ? [] : forSigns(planning, event)),
    ].entries()) {
      const previous = entries.findLast((entry) => !isOngoing(entry))?.task
      // A receipt and the start of its turn are one post, not two notifications.
      if (previous?.kind === 'receipt' && event.type === 'notice' && event.kind === 'processing') {
        const shown = new Projection(ANY_PARTICIPANT, state).event(event)
        if (shown.type === 'notice') previous.notice = shown.text
        continue
      }
      const { seq } = event
      const atMs = toMs(event.at)
      const key = keyFor(planning, task, seq, rank)
      const activeIn = 'to' in task ? unasked?.get(event) : undefined
      entries.push({
        key,
        task,
        sessionId: state.id,
        seq,
        atMs,
        rank,
        activeIn,
        ...(delayMs ? waitFrom(atMs, delayMs) : {}),
      })
    }
  }
  return entries
}

function keyFor({ state, restoredMs }: Planning, task: OutboxTask, seq: number, rank: number): string {
  if (task.kind === 'draft') return draftKey(task.replyKey)
  return task.kind === 'reply' ? stepKey(state, task.stepId, restoredMs) : entryKey(state, restoredMs, seq, rank)
}

const subjectOf = <Particulars extends Pick<CardSubject, 'kind' | 'ids' | 'seq'>>(
  { state, restoredMs }: Planning,
  particulars: Particulars,
): Particulars & Pick<CardSubject, 'sessionId' | 'restoredMs'> => ({ ...particulars, sessionId: state.id, restoredMs })

function forThread(planning: Planning, event: SessionEvent): Planned[] {
  const { state, config, route, channel } = planning
  if (!state.channel) return []
  const thread = { channel: state.channel.name, to: state.channel.thread }
  const receipts = channel?.react ? 'off' : config.receipts
  switch (event.type) {
    case 'message_received': {
      const { control, role, via } = event
      // The agent's answer to an operator's message would make no sense without it.
      const isTalk = control === 'take_over' || (!control && role === 'operator')
      const message: Planned[] = isTalk && via !== thread.channel ? [{ ...thread, kind: 'message' }] : []
      return receipts === 'each' && !control ? [...message, { ...thread, kind: 'say' }] : message
    }
    case 'batch_closed':
      return receipts === 'batch' ? [{ ...thread, kind: 'receipt' }] : []
    case 'step_ended': {
      const reply: Planned[] =
        event.state === 'done' || channel?.edit ? [{ ...thread, kind: 'reply', stepId: event.stepId }] : []
      // A step's questions follow its text, which is sent only when it is whole.
      const asked = state.questions.filter(
        ({ stepId, to }) => stepId === event.stepId && (to !== OPERATORS || route.length === 0),
      )
      const cards = asked.map(
        ({ id }): Planned => ({
          ...thread,
          kind: 'card',
          subject: subjectOf(planning, { kind: 'question', ids: [id] }),
        }),
      )
      return [...reply, ...cards]
    }
    case 'addenda_added':
      return [{ ...thread, kind: 'addenda' }]
    case 'notice': {
      const { kind, actionIds: [firstId, ...otherIds] = [] } = event
      if (ON_CARDS.includes(kind) || (channel?.typing && AT_WORK_NOTICES.includes(kind))) return []
      if (kind === 'processing' && receipts === 'off') return []
      if (kind !== 'undo' && kind !== 'approval') return [{ ...thread, kind: 'say' }]
      const ids: SubjectIds = [present(firstId, 'the action of a notice that opens a gate'), ...otherIds]
      // The notice directly follows the event that opens the gate.
      return [{ ...thread, kind: 'card', subject: subjectOf(planning, { kind, ids, seq: event.seq - 1 }) }]
    }
    case 'messages_held':
      return isClosed(state)
        ? []
        : [
            {
              ...thread,
              kind: 'card',
              subject: subjectOf(planning, { kind: 'held', ids: [holdId(state)], seq: event.seq }),
            },
          ]
    case 'session_paused':
      return [
        {
          ...thread,
          kind: 'card',
          subject: subjectOf(planning, { kind: 'pause', ids: [pauseId(state)], seq: event.seq }),
        },
      ]
    default:
      return []
  }
}

/** What shows that a message has arrived and is being worked on, without alerting anybody. */
function forSigns({ state, config, channel, restoredMs }: Planning, event: SessionEvent): Planned[] {
  if (!state.channel || !channel) return []
  const thread = { channel: channel.name, to: state.channel.thread }
  if (event.type === 'message_received') {
    const isReceipted = channel.react && config.receipts !== 'off' && !event.control && event.via === channel.name
    return isReceipted ? [{ ...thread, kind: 'reaction', messageId: event.id }] : []
  }
  if (event.type === 'step_started' && showsDrafts(channel, config)) {
    const { stepId } = event
    return [{ ...thread, kind: 'draft', stepId, replyKey: stepKey(state, stepId, restoredMs), delayMs: DRAFT_AFTER_MS }]
  }
  const goesToWork =
    ['turn_started', 'turn_resumed', 'status_changed'].includes(event.type) &&
    state.status === 'working' &&
    state.turn?.woken?.isReminder !== false
  const isShown = channel.typing || showsStopButton(channel, config)
  return goesToWork && isShown && state.turn ? [{ ...thread, kind: 'work', turnId: state.turn.id }] : []
}

function forCards(planning: Planning, event: SessionEvent): Planned[] {
  const { state, config, route } = planning
  const { escalateAfterMs, approvalsAfterMs } = config.questions
  const notifies = route.some(({ silent }) => !silent)
  const hasActionCards = state.channel !== null || notifies
  const redrawRequest: Planned[] = notifies ? [{ kind: 'redraw', id: requestId(state) }] : []
  switch (event.type) {
    case 'question_asked': {
      const { id, stepId, to } = event.question
      const delayMs = Math.max(escalateAfterMs, state.channel && stepId && to !== OPERATORS ? THREAD_GRACE_MS : 0)
      return route.length > 0
        ? [{ kind: 'escalate', subject: subjectOf(planning, { kind: 'question', ids: [id] }), delayMs }]
        : []
    }
    case 'approval_requested': {
      const subject = subjectOf(planning, { kind: 'approval', ids: [event.actionId], seq: event.seq })
      return notifies ? [{ kind: 'escalate', subject, delayMs: approvalsAfterMs }] : []
    }
    case 'take_over_requested': {
      const subject = subjectOf(planning, { kind: 'take_over', ids: [requestId(state)], seq: event.seq })
      return notifies ? [{ kind: 'escalate', subject, delayMs: escalateAfterMs }] : []
    }
    case 'session_paused': {
      const subject = subjectOf(planning, { kind: 'pause', ids: [pauseId(state)], seq: event.seq })
      return notifies && event.reason !== 'person' ? [{ kind: 'escalate', subject, delayMs: escalateAfterMs }] : []
    }
    case 'session_resumed':
      // A restore leaves entries waiting whatever the route is, and this one has the outbox looked at again.
      return hasActionCards || planning.restoredMs !== undefined ? [{ kind: 'redraw', id: pauseId(state) }] : []
    case 'action_sent_back':
      return hasActionCards ? [{ kind: 'redraw', id: event.actionId }] : []
    case 'undo_window_voided':
      return state.channel ? event.actionIds.map((id) => ({ kind: 'redraw', id })) : []
    case 'taken_over':
    case 'given_back':
      return redrawRequest
    case 'verdict':
    case 'session_ended':
      return state.takeOverRequest ? redrawRequest : []
    case 'question_answered':
      return [{ kind: 'redraw', id: event.answer.questionId }]
    case 'question_expired':
    case 'question_withdrawn':
      return [{ kind: 'redraw', id: event.questionId }]
    case 'action_passed':
      return hasActionCards && (event.by !== undefined || !['auto', 'allowance'].includes(event.via))
        ? [{ kind: 'redraw', id: event.actionId }]
        : []
    case 'action_settled': {
      const mayBeOpen = ['rejected', 'superseded', 'cancelled', 'interrupted'].includes(event.state)
      return hasActionCards && mayBeOpen ? [{ kind: 'redraw', id: event.actionId }] : []
    }
    default: {
      const waiting = hasActionCards && changesWhatWasSaid(event) ? waitingForOperators(state) : []
      return waiting.map(({ id }) => ({ kind: 'redraw', id }))
    }
  }
}

function forHeldCards({ state }: Planning, { type }: SessionEvent): Planned[] {
  const isClosing = (type === 'verdict' || type === 'session_ended') && state.held.length > 0
  const mayEndHold = isClosing || type === 'message_released' || type === 'message_withdrawn'
  return state.channel && mayEndHold ? [{ kind: 'redraw', id: holdId(state) }] : []
}

/** Whether an approval's card may now have to show other words of a participant. */
function changesWhatWasSaid(event: SessionEvent): boolean {
  if (event.type === 'message_received') return event.role === 'participant' && !event.control
  return ['message_edited', 'message_withdrawn', 'messages_held', 'message_released'].includes(event.type)
}
