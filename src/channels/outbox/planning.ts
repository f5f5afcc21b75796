import type { Config } from '../../config/index.ts'
import type { SessionEvent } from '../../core/events/index.ts'
import { waitingForOperators } from '../../core/meanwhile.ts'
import { OPERATORS } from '../../core/people.ts'
import type { SessionState } from '../../core/state.ts'
import { toMs } from '../../core/time.ts'
import type { Commit } from '../../runtime/plugin.ts'
import { ANY_PARTICIPANT, Projection } from '../../view/audience/projection.ts'
import type { Channel } from '../channel.ts'
import { requestId, type Subject } from '../hub.ts'
import { keyOf } from '../records.ts'
import { type Entry, stepKey, type Task } from './entries.ts'

/** How long a session's own thread has to deliver a question, before it goes out like any other. */
const THREAD_GRACE_MS = 2 * 60_000

type Planned = Task & { delayMs?: number }

interface Plan {
  state: SessionState
  config: Config
  route: readonly Channel[]
}

/** What a commit owes to channels. It is pure, so that the entries are committed together with their events. */
export function entriesFor({ events, state }: Commit, config: Config, route: readonly Channel[]): Entry[] {
  const plan = { state, config, route }
  const entries: Entry[] = []
  for (const event of events) {
    for (const [rank, { delayMs, ...task }] of [...forThread(plan, event), ...forCards(plan, event)].entries()) {
      const previous = entries.at(-1)?.task
      // A receipt and the start of its turn are one post, not two notifications.
      if (previous?.kind === 'receipt' && event.type === 'notice' && event.kind === 'processing') {
        const shown = new Projection(ANY_PARTICIPANT, state).event(event)
        if (shown.type === 'notice') previous.notice = shown.text
        continue
      }
      const { seq } = event
      const atMs = toMs(event.at)
      const key = task.kind === 'reply' ? stepKey(state, task.stepId) : keyOf(state.id, state.salt, seq, rank)
      entries.push({ key, task, sessionId: state.id, seq, atMs, rank, notBeforeMs: delayMs && atMs + delayMs })
    }
  }
  return entries
}

const subjectOf = (kind: Subject['kind'], { id }: SessionState, ids: string[]): Subject => ({
  kind,
  sessionId: id,
  ids,
})

function forThread({ state, config, route }: Plan, event: SessionEvent): Planned[] {
  if (!state.channel) return []
  const thread = { channel: state.channel.name, to: state.channel.thread }
  switch (event.type) {
    case 'message_received': {
      const { control, role, via } = event
      // The agent's answer to an operator's message would make no sense without it.
      const isTalk = control === 'take_over' || (!control && role === 'operator')
      const message: Planned[] = isTalk && via !== thread.channel ? [{ ...thread, kind: 'message' }] : []
      return config.receipts === 'each' && !control ? [...message, { ...thread, kind: 'say' }] : message
    }
    case 'batch_closed':
      return config.receipts === 'batch' ? [{ ...thread, kind: 'receipt' }] : []
    case 'step_ended': {
      const reply: Planned[] = event.state === 'done' ? [{ ...thread, kind: 'reply', stepId: event.stepId }] : []
      // A step's questions follow its text, which is sent only when it is whole.
      const asked = state.questions.filter(
        ({ stepId, to }) => stepId === event.stepId && (to !== OPERATORS || route.length === 0),
      )
      const cards = asked.map(
        ({ id }): Planned => ({ ...thread, kind: 'card', subject: subjectOf('question', state, [id]) }),
      )
      return [...reply, ...cards]
    }
    case 'addenda_added':
      return [{ ...thread, kind: 'addenda' }]
    case 'notice': {
      const { kind, actionIds = [] } = event
      if (kind === 'processing' && config.receipts === 'off') return []
      if (kind !== 'undo' && kind !== 'approval') return [{ ...thread, kind: 'say' }]
      return [{ ...thread, kind: 'card', subject: subjectOf(kind, state, actionIds) }]
    }
    default:
      return []
  }
}

function forCards({ state, config, route }: Plan, event: SessionEvent): Planned[] {
  const { escalateAfterMs, approvalsAfterMs } = config.questions
  const notifies = route.some(({ silent }) => !silent)
  const hasActionCards = state.channel !== null || notifies
  const redrawRequest: Planned[] = notifies ? [{ kind: 'redraw', id: requestId(state) }] : []
  switch (event.type) {
    case 'question_asked': {
      const { id, stepId, to } = event.question
      const delayMs = Math.max(escalateAfterMs, state.channel && stepId && to !== OPERATORS ? THREAD_GRACE_MS : 0)
      return route.length > 0 ? [{ kind: 'escalate', subject: subjectOf('question', state, [id]), delayMs }] : []
    }
    case 'approval_requested': {
      const subject = subjectOf('approval', state, [event.actionId])
      return notifies ? [{ kind: 'escalate', subject, delayMs: approvalsAfterMs }] : []
    }
    case 'take_over_requested': {
      const subject = { ...subjectOf('take_over', state, [requestId(state)]), seq: event.seq }
      return notifies ? [{ kind: 'escalate', subject, delayMs: escalateAfterMs }] : []
    }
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
      return hasActionCards && !['auto', 'allowance'].includes(event.via)
        ? [{ kind: 'redraw', id: event.actionId }]
        : []
    case 'action_settled': {
      const neverRan = ['rejected', 'superseded', 'cancelled'].includes(event.state)
      return hasActionCards && neverRan ? [{ kind: 'redraw', id: event.actionId }] : []
    }
    default: {
      const waiting = hasActionCards && changesWhatWasSaid(event) ? waitingForOperators(state) : []
      return waiting.map(({ id }) => ({ kind: 'redraw', id }))
    }
  }
}

/** Whether an approval's card may now have to show other words of a participant. */
function changesWhatWasSaid(event: SessionEvent): boolean {
  if (event.type === 'message_received') return event.role === 'participant' && !event.control
  return ['message_edited', 'message_withdrawn', 'messages_held', 'message_released'].includes(event.type)
}
