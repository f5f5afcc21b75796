import type { EventType, SessionEvent } from '../core/events/index.ts'
import type { Person } from '../core/vocabulary.ts'

type Redaction<Type extends EventType> = (event: SessionEvent<Type>, reader: Person) => SessionEvent | undefined

const whole = (event: SessionEvent): SessionEvent => event

/**
 * What a participant may read of each event. Approvals and their codes, modes, verdicts, the causes of failures, and
 * what goes into and comes out of tools are for operators. A type that is not listed is hidden.
 */
const FOR_PARTICIPANTS: { [Type in EventType]?: Redaction<Type> } = {
  session_created: ({ seq, at, type, title }) => ({ seq, at, type, title, salt: '', mode: 'normal' }),
  session_updated: ({ seq, at, type, by, title, addenda }) =>
    title === undefined && addenda === undefined ? undefined : { seq, at, type, by, title, addenda },
  status_changed: whole,
  notice: ({ participantText, ...event }) =>
    participantText === null ? undefined : { ...event, text: participantText ?? event.text },
  session_stopped: whole,
  stop_lifted: whole,
  session_ended: ({ successorId, ...event }) => event,

  message_received: (event, reader) =>
    (event.control === 'approval' || event.control === 'note') && event.author !== reader.name
      ? undefined
      : { ...event, screening: event.screening && { ...event.screening, basis: '' } },
  message_screened: (event) => ({ ...event, basis: '' }),
  message_edited: whole,
  message_withdrawn: whole,
  messages_held: whole,
  message_released: whole,
  batch_extended: whole,
  batch_closed: whole,
  batch_redirected: whole,
  batch_rechosen: whole,
  batch_routed: whole,

  turn_started: whole,
  turn_resumed: whole,
  step_started: ({ answers, ...event }) => event,
  step_took_input: whole,
  text_written: (event) => (event.thought ? undefined : event),
  step_ended: ({ cause, ...event }) => event,
  turn_ended: ({ cause, ...event }) => event,
  addenda_added: whole,
  addendum_rated: whole,

  action_proposed: ({ reason, preview, meta, ...event }) => ({ ...event, args: null }),
  undo_window_opened: whole,
  undo_window_started: whole,
  undo_window_extended: whole,
  undo_window_voided: whole,
  approval_requested: (event) => ({ ...event, code: '' }),
  actions_held: whole,
  action_passed: ({ seq, at, type, actionId, edited }) => ({
    seq,
    at,
    type,
    actionId,
    via: 'control',
    edited: edited && { args: null, description: edited.description },
  }),
  action_released: whole,
  action_started: whole,
  action_took_input: whole,
  action_cut_off: whole,
  action_settled: ({ seq, at, type, actionId, state }) => ({ seq, at, type, actionId, state }),

  question_asked: (event, reader) => (isPutTo(event.question, reader) ? event : undefined),
  question_expired: whole,
  question_answered: (event, reader) => {
    const { questionId, late, by } = event.answer
    return by === reader.name ? event : { ...event, answer: { questionId, late, by, question: '' } }
  },
  question_withdrawn: whole,
}

export const isPutTo = ({ to }: { to?: string }, reader: Person): boolean =>
  reader.role === 'operator' || to === reader.name

/** The event as this reader may see it. One that they may not see at all keeps its place, as `hidden`. */
export function redact<Type extends EventType>(event: SessionEvent<Type>, reader: Person): SessionEvent {
  if (reader.role === 'operator') return event as SessionEvent
  return FOR_PARTICIPANTS[event.type]?.(event, reader) ?? { seq: event.seq, at: event.at, type: 'hidden' }
}
