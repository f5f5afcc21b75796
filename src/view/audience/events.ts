import type { ControlUse } from '../../core/events/messages.ts'
import type { NoticeKind } from '../../core/events/session.ts'
import { CORE_SENTENCES } from '../../core/language/sentences.ts'
import type { PauseReason } from '../../core/state/floor.ts'
import type { AskedQuestion } from '../../core/state/questions.ts'
import type { Attachment, Message, Person } from '../../core/vocabulary.ts'
import type { EventBodies } from '../../extended-core.ts'
import { ADDENDA_AUDIENCES } from './addenda.ts'
import { type Audiences, instead, isReader, type Shape } from './shape.ts'
import { ownDueReminders, WAKE_AUDIENCES } from './wakes.ts'

const ATTACHMENT: Shape<Attachment> = { url: 'all', mediaType: 'all', name: 'all', bytes: 'all' }

const MESSAGE: Shape<Message> = {
  id: 'all',
  number: 'all',
  author: 'all',
  text: 'all',
  attachments: ATTACHMENT,
  at: 'all',
}

export const PERSON: Shape<Person> = { id: 'all', name: 'all', role: 'all', timeZone: 'all' }

const QUESTION: Shape<AskedQuestion> = {
  id: 'all',
  text: 'all',
  options: 'all',
  context: 'all',
  to: 'all',
  deadlineAt: 'all',
  turnId: 'all',
  stepId: 'all',
  askedFor: 'operators',
  asker: 'operators',
}

const RULED = { ruling: 'operators', confinement: 'operators' } as const

/** The uses that leave a message part of the conversation. After any other, only its author may read it. */
const OPEN_USES: readonly ControlUse[] = ['stop', 'assent', 'take_over']

/** These say only what the runtime did, or have a `participantText`. Any other notice must say whose it is. */
const OPEN_NOTICES: readonly NoticeKind[] = [
  'processing',
  'stopped',
  'redirected',
  'held',
  'step_limit',
  'wakes_suspended',
  'paused',
  'failure',
  'operators_asked',
  'take_over_requested',
  'taken_over',
  'given_back',
]

const theirWording = ({ participantDescription }: { participantDescription?: string }): string =>
  participantDescription ?? CORE_SENTENCES.undescribed

/** Budgets and restores are the operators' business. */
export const theirPauseReason = ({ reason }: { reason: PauseReason }): PauseReason =>
  reason === 'step_limit' ? reason : 'person'

const ownWords =
  (field: 'choice' | 'label' | 'text') =>
  (answer: EventBodies['question_answered']['answer'], reader: string | undefined): string | undefined =>
    isReader(answer.by, reader) ? answer[field] : undefined

/** The audience of every event. A new type or field doesn't compile until it is here, and is hidden until then. */
export const EVENT_AUDIENCES: Audiences<EventBodies> = {
  session_created: {
    fields: {
      title: 'all',
      salt: instead(''),
      mode: instead('normal'),
      goal: 'operators',
      channel: 'operators',
      predecessorId: 'operators',
      isFork: 'operators',
      owner: 'operators',
      assignee: 'operators',
      metadata: 'operators',
    },
  },
  session_updated: {
    only: ({ title, addenda }) => title !== undefined || addenda !== undefined,
    fields: {
      title: 'all',
      addenda: 'all',
      by: instead(''),
      goal: 'operators',
      mode: 'operators',
      owner: 'operators',
      assignee: 'operators',
      metadata: 'operators',
    },
  },
  status_changed: { fields: { status: 'all', needsYou: 'all' } },
  notice: {
    only: ({ kind, shared, to }, reader) => OPEN_NOTICES.includes(kind) || shared === true || isReader(to, reader),
    fields: {
      kind: 'all',
      text: ({ text, participantText }) => participantText ?? text,
      turnId: 'all',
      actionIds: 'all',
      messageIds: 'all',
      by: 'all',
      shared: 'operators',
      to: 'operators',
      participantText: 'operators',
    },
  },
  session_stopped: { fields: { by: 'all', messageId: 'all' } },
  stop_marked: 'operators',
  session_paused: { fields: { reason: theirPauseReason, by: 'all', untilAt: 'operators', spent: 'operators' } },
  session_resumed: { fields: { by: 'operators' } },
  clock_jumped: { fields: { byMs: 'all' } },
  stop_lifted: { fields: { by: 'all' } },
  session_ended: { fields: { by: instead(''), successorId: 'operators', reminders: 'operators' } },
  verdict_recommended: 'operators',
  verdict: 'operators',
  verdict_cancelled: 'operators',
  memo_saved: 'operators',
  hidden: 'operators',

  person_joined: {
    only: ({ person }, reader) => isReader(person.name, reader),
    fields: { person: PERSON, invitedBy: 'operators' },
  },
  take_over_requested: { fields: { reason: 'operators' } },
  taken_over: { fields: { by: 'all', awaitsPerson: 'all' } },
  messages_handed_over: { fields: { ids: 'all' } },
  given_back: { fields: { by: instead('') } },

  message_received: {
    only: ({ control, author }, reader) => !control || OPEN_USES.includes(control) || isReader(author, reader),
    fields: {
      id: 'all',
      number: 'all',
      author: 'all',
      role: 'all',
      text: 'all',
      attachments: ATTACHMENT,
      whileBusy: 'all',
      control: 'all',
      batchId: 'all',
      dueAt: 'all',
      screening: { finding: 'all', basis: instead('') },
      unscreened: 'all',
      relayedBy: 'operators',
      via: 'operators',
    },
  },
  message_screened: { fields: { id: 'all', finding: 'all', control: 'all', basis: instead('') } },
  message_edited: { fields: { id: 'all', text: 'all', by: 'all' } },
  editing_held: { fields: { id: 'all', lapsesAt: 'all' } },
  editing_ended: { fields: { id: 'all' } },
  message_withdrawn: { fields: { id: 'all', by: 'all' } },
  messages_held: { fields: { ids: 'all' } },
  message_released: { fields: { message: MESSAGE, role: 'all', batchId: 'all', by: 'all' } },
  batch_extended: { fields: { batchId: 'all', dueAt: 'all' } },
  batch_closed: { fields: { batchId: 'all' } },
  batch_redirected: { fields: { batchId: 'all', mergedIds: 'all' } },
  batch_rechosen: { fields: { batchId: 'all', whileBusy: 'all' } },
  batch_routed: { fields: { batchId: 'all', route: 'all' } },
  queue_reordered: { fields: { by: instead(''), places: { id: 'all', batchId: 'all' } } },
  batch_judged: 'operators',

  turn_started: {
    fields: { turnId: 'all', number: 'all', startedBy: 'all', sinceSeq: 'all', woken: 'all', remark: 'operators' },
  },
  turn_resumed: { fields: { turnId: 'all', by: 'all', discardedStepIds: 'all' } },
  step_started: {
    fields: {
      stepId: 'all',
      turnId: 'all',
      roundId: 'all',
      messageIds: 'all',
      answers: 'operators',
      wakes: ({ wakes }, reader) => ownDueReminders(wakes, reader),
    },
  },
  step_took_input: { fields: { stepId: 'all', turnId: 'all', messageIds: 'all' } },
  text_written: {
    only: ({ thought }) => !thought,
    fields: { stepId: 'all', offset: 'all', text: 'all', thought: 'operators' },
  },
  step_ended: { fields: { stepId: 'all', state: 'all', reason: 'all', cause: 'operators' } },
  turn_ended: { fields: { turnId: 'all', state: 'all', cause: 'operators' } },
  activity_reported: 'operators',
  usage_reported: 'operators',
  second_opinion_used: 'operators',
  round_failed: 'operators',

  action_proposed: {
    fields: {
      actionId: 'all',
      turnId: 'all',
      stepId: 'all',
      roundId: 'all',
      permit: 'all',
      gate: 'all',
      estimateMs: 'all',
      idempotent: 'all',
      tool: ({ tool, participantDescription }) => (participantDescription === undefined ? 'action' : tool),
      description: theirWording,
      args: instead(null),
      participantDescription: 'operators',
      preview: 'operators',
      reason: 'operators',
      meta: 'operators',
      ...RULED,
    },
  },
  undo_window_opened: { fields: { actionIds: 'all', dueAt: 'all', waitsFor: 'all' } },
  undo_notice_delivered: { fields: { actionIds: 'all' } },
  undo_window_started: { fields: { actionIds: 'all', dueAt: 'all' } },
  undo_window_extended: { fields: { actionIds: 'all', dueAt: 'all', typists: () => [] } },
  undo_window_voided: { fields: { actionIds: 'all' } },
  approval_requested: { fields: { actionId: 'all', code: instead('') } },
  actions_held: { fields: { actionIds: 'all' } },
  action_passed: {
    fields: {
      actionId: 'all',
      edited: {
        description: theirWording,
        args: instead(null),
        participantDescription: 'operators',
        preview: 'operators',
        ...RULED,
      },
      via: instead('control'),
      by: 'operators',
    },
  },
  action_sent_back: {
    fields: {
      actionId: 'all',
      unstarted: 'all',
      why: instead('changed'),
      present: {
        gate: 'all',
        description: theirWording,
        participantDescription: 'operators',
        preview: 'operators',
        ...RULED,
      },
    },
  },
  action_released: { fields: { actionId: 'all' } },
  action_started: { fields: { actionId: 'all', run: 'all', messageIds: 'all', rerun: 'all' } },
  action_took_input: { fields: { actionId: 'all', run: 'all', messageIds: 'all' } },
  action_cut_off: { fields: { actionId: 'all' } },
  action_settled: {
    fields: {
      actionId: 'all',
      state: 'all',
      output: 'operators',
      reason: 'operators',
      by: 'operators',
      role: 'operators',
      owesStep: 'operators',
    },
  },
  output_written: 'operators',
  progress_reported: 'operators',
  run_ended: 'operators',
  action_returned_late: 'operators',
  allowance_granted: 'operators',
  allowance_revoked: 'operators',

  question_asked: { only: ({ question }, reader) => isReader(question.to, reader), fields: { question: QUESTION } },
  question_expired: { fields: { questionId: 'all' } },
  question_answered: {
    only: ({ answer }) => !answer.internal,
    fields: {
      answer: {
        questionId: 'all',
        late: 'all',
        by: 'all',
        question: ({ question, by }, reader) => (isReader(by, reader) ? question : ''),
        choice: ownWords('choice'),
        label: ownWords('label'),
        text: ownWords('text'),
        internal: 'operators',
      },
      via: ({ via, answer }, reader) => (isReader(answer.by, reader) ? via : ''),
    },
  },
  question_withdrawn: { fields: { questionId: 'all' } },
  question_repeated: 'operators',
  question_sent: 'operators',
  thread_moved_on: 'operators',

  ...WAKE_AUDIENCES,
  ...ADDENDA_AUDIENCES,

  // It says only that the waiting messages are dropped.
  session_forked: {
    fields: {
      salt: instead(''),
      from: instead({ sessionId: '', beforeTurn: 0 }),
      by: instead(''),
      remark: instead(''),
      leftBehind: instead({ effects: [], total: 0 }),
    },
  },
  fork_opened: 'operators',
  checkpoint_taken: 'operators',
  files_changed: 'operators',
  files_restored: 'operators',
  files_skipped: 'operators',

  summary_requested: 'operators',
  summary_written: 'operators',
  summary_failed: 'operators',
}
