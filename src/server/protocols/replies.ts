import type { ActionView, MessageView, NoticeView, SessionView, StepView, TurnView } from '../../view/types.ts'
import { mayApprove, type Part, partsOf } from './parts.ts'

/**
 * What a chat UI shows as one answer. That is a turn, split where a step begins with new input, so that the answer to a
 * correction comes below the correction.
 */
export interface Reply {
  id: string
  seq: number
  /** `waiting` means that nothing can happen until an approval is decided. */
  state: 'live' | 'waiting' | 'done' | 'stopped' | 'failed'
  steps: StepView[]
  actions: ActionView[]
  parts: Part[]
  /** What the reader may know of its failure. */
  failure?: string
}

/** Where a message is heading: to a reply, to one that has yet to start, or to none. */
export type Destination = Reply | 'pending' | 'none'

export const isOver = ({ state }: Reply): boolean => state !== 'live' && state !== 'waiting'

export const isUndelivered = ({ state }: MessageView): boolean => state === 'batching' || state === 'queued'

export function repliesOf(view: SessionView): Reply[] {
  const replies = view.turns.flatMap((turn) => repliesOfTurn(view, turn))
  return [...replies, ...view.notices.filter(({ kind }) => kind === 'note').map(noteReply)].sort(
    (a, b) => a.seq - b.seq,
  )
}

/** The messages and the replies, in the order that a thread shows them. */
export function threadOf(view: SessionView): (MessageView | Reply)[] {
  const placeOf = (entry: MessageView | Reply): number => {
    if ('parts' in entry) return entry.seq + 0.5
    return isUndelivered(entry) ? view.seq + entry.number : entry.placedSeq
  }
  const messages = view.messages.filter(({ state }) => state !== 'withdrawn')
  const replies = repliesOf(view).filter(({ parts }) => parts.length > 0)
  return [...messages, ...replies].sort((a, b) => placeOf(a) - placeOf(b))
}

export function destinationOf(view: SessionView, replies: readonly Reply[], messageId: string): Destination {
  const message = view.messages.find(({ id }) => id === messageId)
  if (!message) return 'none'
  if (isUndelivered(message)) return 'pending'
  const { control, seq, stepId, actionId } = message
  if (control === 'approval' || control === 'assent')
    return (
      replies.findLast((reply) => reply.actions.some((action) => action.gate !== 'none' && action.seq < seq)) ?? 'none'
    )
  if (control === 'note') return replies.find((reply) => reply.seq > seq && reply.steps.length === 0) ?? 'none'
  if (control === 'answer') {
    const next = replies.find((reply) => reply.steps.some((step) => step.seq > seq && step.roundId === undefined))
    return next ?? (view.status === 'working' ? 'pending' : 'none')
  }
  const holds = (reply: Reply): boolean =>
    reply.steps.some(({ id }) => id === stepId) || reply.actions.some(({ id }) => id === actionId)
  return replies.find(holds) ?? 'none'
}

function repliesOfTurn(view: SessionView, turn: TurnView): Reply[] {
  const groups: StepView[][] = []
  for (const step of turn.steps) {
    const hasNewInput = step.answers.length > 0 || view.messages.some(({ placedSeq }) => placedSeq === step.seq)
    const group = groups.findLast(([first]) => first?.roundId === step.roundId)
    if (group && !hasNewInput) group.push(step)
    else groups.push([step])
  }
  const main = groups.filter(([first]) => first?.roundId === undefined)
  return groups.map((steps) => {
    const seq = steps[0]?.seq ?? turn.seq
    const isMain = main.includes(steps)
    const untilSeq = main[main.indexOf(steps) + 1]?.[0]?.seq ?? Number.POSITIVE_INFINITY
    const isLast = steps === main.at(-1)
    const isOwn = ({ stepId }: { stepId?: string }): boolean => steps.some(({ id }) => id === stepId)
    const actions = view.actions.filter(isOwn)
    const questions = view.questions.filter(isOwn)
    const notices = view.notices.filter(
      (notice) => isMain && notice.turnId === turn.id && notice.seq > seq && notice.seq < untilSeq,
    )
    const state = stateOf(isMain && !isLast ? 'done' : turn.state, actions)
    const failure = view.notices.findLast(({ kind, turnId }) => kind === 'failure' && turnId === turn.id)?.text
    const current = notices.filter((notice) => notice.kind !== 'stopped' || notice.seq > (turn.resumedSeq ?? 0))
    const parts = partsOf({ steps, actions, questions, notices: current, turn: isLast ? turn : undefined })
    return {
      id: `reply-${steps[0]?.id}`,
      seq,
      state,
      steps,
      actions,
      parts,
      failure: state === 'failed' ? failure : undefined,
    }
  })
}

function stateOf(turnState: TurnView['state'], actions: readonly ActionView[]): Reply['state'] {
  // After a gentle stop an action outlives its turn.
  if (actions.some(({ state }) => state === 'running' || state === 'undo_window')) return 'live'
  return actions.some(mayApprove) ? 'waiting' : turnState
}

function noteReply({ seq, text }: NoticeView): Reply {
  const parts: Part[] = [{ type: 'text', id: `notice-${seq}`, text, isDone: true, kind: 'note' }]
  return { id: `reply-${seq}`, seq, state: 'done', steps: [], actions: [], parts }
}
