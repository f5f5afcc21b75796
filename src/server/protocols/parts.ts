import type { NoticeKind } from '../../core/events/session.ts'
import type { Attachment } from '../../core/vocabulary.ts'
import type { ActionView, NoticeView, QuestionView, StepView, TurnView } from '../../view/types.ts'

export interface TextPart {
  type: 'text' | 'thought'
  id: string
  /** It only ever grows. */
  text: string
  isDone: boolean
  /** Set for text that is not the agent's reply itself. */
  kind?: NoticeKind | 'question' | 'addenda' | 'speaker'
}

export interface FilePart {
  type: 'file'
  id: string
  file: Attachment
}

export interface ToolPart {
  type: 'tool'
  id: string
  action: ActionView
}

/** What neither protocol has a word for. A UI that knows it can show a countdown or buttons. */
export interface DataPart {
  type: 'data'
  id: string
  name: 'action' | 'activity' | 'question' | 'held'
  data: object
}

/** A piece of a reply, in the terms that chat protocols share. */
export type ReplyPart = TextPart | FilePart | ToolPart | DataPart

/** A chat UI has a spinner for the first two, and the last is a reply of its own. */
const UNSAID: readonly NoticeKind[] = ['processing', 'running', 'note']

/** Only an operator's view has the code. */
export const mayApprove = ({ state, code }: ActionView): boolean => state === 'awaiting_approval' && code !== undefined

/** An action that was sent back is asked about under a new id, so that an answer says which showing it means. */
export const approvalIdOf = ({ id, sentBack, announcedSeq }: ActionView): string =>
  sentBack && announcedSeq !== undefined ? `${id}@${announcedSeq}` : id

export const actionIdIn = (approvalId: string): string => approvalId.replace(/@\d+$/, '')

/** Why an action did not succeed, and what it gave all the same. Undefined if it is open or done. */
export function faultOf({ state, reason, output, endedAt }: ActionView): string | undefined {
  if (endedAt === undefined || state === 'done') return undefined
  const fault = reason ? `${state}: ${reason}` : state
  return output ? `${fault}\n${typeof output === 'string' ? output : JSON.stringify(output)}` : fault
}

interface Material {
  steps: readonly StepView[]
  actions: readonly ActionView[]
  questions: readonly QuestionView[]
  notices: readonly NoticeView[]
  /** Set for the reply that ends it, which carries its addenda. */
  turn: TurnView | undefined
}

export function partsOf({ steps, actions, questions, notices, turn }: Material): ReplyPart[] {
  // Once it is decided or shown anew, a request to type a code would only mislead.
  const isCurrent = ({ kind, actionIds, seq }: NoticeView): boolean =>
    !kind.startsWith('approval') ||
    actions.some(
      ({ id, state, announcedSeq = 0 }) =>
        state === 'awaiting_approval' && actionIds?.includes(id) && seq > announcedSeq,
    )
  const placeOf = ({ id, seq, sentBack, announcedSeq = 0 }: ActionView): number =>
    notices.find((notice) => notice.actionIds?.includes(id) && (!sentBack || notice.seq > announcedSeq))?.seq ?? seq
  const placed = [
    ...steps.filter(({ state }) => state !== 'discarded').map((step) => ({ seq: step.seq, parts: stepParts(step) })),
    ...actions.map((action) => ({ seq: placeOf(action) + 0.5, parts: actionParts(action) })),
    ...questions.map((question) => ({ seq: question.seq, parts: questionParts(question) })),
    ...notices
      .filter((notice) => isCurrent(notice) && !UNSAID.includes(notice.kind))
      .map((notice) => ({ seq: notice.seq, parts: [noticePart(notice)] })),
  ]
  const parts = placed.sort((a, b) => a.seq - b.seq).flatMap(({ parts }) => parts)
  if (!turn?.addendaText) return parts
  return [...parts, { type: 'text', id: `addenda-${turn.id}`, text: turn.addendaText, isDone: true, kind: 'addenda' }]
}

function stepParts({ id, state, text, thought, activities }: StepView): ReplyPart[] {
  const isDone = state !== 'live'
  const texts: TextPart[] = [
    { type: 'thought', id: `thought-${id}`, text: thought, isDone },
    { type: 'text', id: `text-${id}`, text, isDone },
  ]
  const reported = activities.map(
    (data): ReplyPart => ({ type: 'data', id: `activity-${id}-${data.id}`, name: 'activity', data }),
  )
  return [...texts.filter((part) => part.text !== ''), ...reported]
}

function actionParts(action: ActionView): ReplyPart[] {
  const { id, description, state, gate, dueAt, preview, progress, sentBack, announcedSeq } = action
  const status: ReplyPart = {
    type: 'data',
    id: `action-${id}`,
    name: 'action',
    data: { id, description, state, gate, dueAt, preview, progress, sentBack, announcedSeq },
  }
  // To a client an unfinished call is running, and it sends no approval while one is.
  const isCall = mayApprove(action) || state === 'running' || action.endedAt !== undefined
  return isCall ? [status, { type: 'tool', id, action }] : [status]
}

function questionParts({ id, text, options, context, state, to }: QuestionView): ReplyPart[] {
  const choices = options.map((label, index) => `${'ABCD'[index]}) ${label}`)
  return [
    { type: 'text', id: `asked-${id}`, text: [text, ...choices].join('\n\n'), isDone: true, kind: 'question' },
    { type: 'data', id: `question-${id}`, name: 'question', data: { id, text, options, context, state, to } },
  ]
}

/** Notices are text, since an undo window that a plain UI doesn't show would be no gate. */
export function noticePart({ seq, kind, text }: NoticeView): TextPart {
  return { type: 'text', id: `notice-${seq}`, text, isDone: true, kind }
}
