import type { Json, Mode, Status } from '../core/vocabulary.ts'
import { inLine } from './reducers/messages.ts'
import type { ActionView, MessageView, QuestionView, SessionView, TurnView } from './types.ts'

type HandoffMessage = Pick<MessageView, 'id' | 'number' | 'author' | 'text'>

/** What is open in a session, for whoever takes it over. */
export interface Handoff {
  sessionId: string
  at: string
  status: Status
  mode: Mode
  title: string | null
  /** The start of the first message, which stands in for a title. */
  opening: string | null
  goal: string | null
  owner: SessionView['owner']
  assignee: SessionView['assignee']
  paused: SessionView['paused']
  takenOver: SessionView['takenOver']
  takeOverRequest: SessionView['takeOverRequest']
  batches: { author: string; dueAt: string; messages: HandoffMessage[] }[]
  queued: HandoffMessage[]
  held: HandoffMessage[]
  /** `startedAt` is when it began to run or to wait, and `expiresAt` when its undo window ends. */
  actions: {
    id: string
    tool: string
    args: Json
    description: string
    state: ActionView['state']
    startedAt: string
    expiresAt: string | null
  }[]
  questions: Pick<QuestionView, 'id' | 'text' | 'options' | 'at' | 'deadlineAt'>[]
  wakes: SessionView['wakes']
  turns: Pick<TurnView, 'id' | 'state' | 'cause' | 'messageIds'>[]
}

export function handoffOf(view: SessionView): Handoff {
  const { id, updatedAt, status, mode, title, goal, owner, assignee, paused, takenOver, takeOverRequest } = view
  const messagesWhere = (matches: (message: MessageView) => boolean): HandoffMessage[] =>
    view.messages
      .filter(matches)
      .sort(inLine)
      .map(({ id, number, author, text }) => ({ id, number, author, text }))
  return {
    sessionId: id,
    at: updatedAt,
    status,
    mode,
    title,
    opening: view.opening,
    goal,
    owner,
    assignee,
    paused,
    takenOver,
    takeOverRequest,
    batches: view.batches.map(({ id, author, dueAt }) => ({
      author,
      dueAt,
      messages: messagesWhere(({ batchId, state }) => state === 'batching' && batchId === id),
    })),
    queued: messagesWhere(({ state }) => state === 'queued'),
    held: messagesWhere(({ state }) => state === 'held'),
    actions: view.actions
      .filter(({ endedAt }) => endedAt === undefined)
      .map(({ id, tool, args, description, state, startedAt, announcedAt, proposedAt, dueAt }) => ({
        id,
        tool,
        args,
        description,
        state,
        startedAt: startedAt ?? announcedAt ?? proposedAt,
        expiresAt: dueAt ?? null,
      })),
    questions: view.questions
      .filter(({ state }) => state === 'open')
      .map(({ id, text, options, at, deadlineAt }) => ({ id, text, options, at, deadlineAt })),
    wakes: view.wakes,
    turns: view.turns.map(({ id, state, cause, messageIds }) => ({ id, state, cause, messageIds })),
  }
}
