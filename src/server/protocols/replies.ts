import type { NoticeKind } from '../../core/events/session.ts'
import { isUndelivered } from '../../view/reducers/messages.ts'
import type { ActionView, MessageView, NoticeView, SessionView, StepView, TurnView } from '../../view/types.ts'
import { mayApprove, noticePart, partsOf, type ReplyPart } from './parts.ts'

/**
 * What a chat UI shows as one answer. That is a turn, split where a step begins with new input, so that the answer to a
 * correction comes below the correction.
 */
export interface Reply {
  id: string
  seq: number
  turnId?: string
  /** `waiting` means that nothing can happen until an approval is decided, and `paused` until a resume. */
  state: 'live' | 'waiting' | 'paused' | 'done' | 'stopped' | 'failed'
  steps: StepView[]
  actions: ActionView[]
  parts: ReplyPart[]
  /** What the reader may know of its failure. */
  failure?: string
  /** Set if these are a person's words. */
  spoken?: MessageView
  /** Set if it says that these messages are on hold. */
  heldIds?: string[]
}

/** Where a message is heading: to a reply, to one that has yet to start, or to none. */
export type Destination = Reply | 'pending' | 'none'

export const isOver = ({ state }: Reply): boolean => state !== 'live' && state !== 'waiting' && state !== 'paused'

/** These come outside any turn. */
const STANDALONE: readonly NoticeKind[] = ['note', 'taken_over', 'given_back']

export const isPauseNotice = ({ kind }: NoticeView): boolean => kind === 'paused' || kind === 'step_limit'

/** Whether the session is paused, and what was running has finished. No stream waits for what may take days. */
export const isHalted = ({ paused, turns, actions }: SessionView): boolean =>
  paused !== null &&
  !actions.some(({ state }) => state === 'running') &&
  !turns.at(-1)?.steps.some(({ state }) => state === 'live')

/** What the agent and the runtime have said. */
export function repliesOf(view: SessionView): Reply[] {
  const replies = view.turns.flatMap((turn) => repliesOfTurn(view, turn))
  const endings = view.turns.map((turn) => takeOverOf(view, turn))
  const notices = view.notices.filter((notice) => STANDALONE.includes(notice.kind) && !endings.includes(notice))
  return [...replies, ...notices.map(noticeReply), ...pauseReplies(view), ...holdReplies(view)].sort(
    (a, b) => a.seq - b.seq,
  )
}

export function destinationOf(view: SessionView, replies: readonly Reply[], messageId: string): Destination {
  const message = view.messages.find(({ id }) => id === messageId)
  if (!message) return 'none'
  if (isUndelivered(message)) return 'pending'
  if (message.state === 'held') return replies.findLast(({ heldIds }) => heldIds?.includes(messageId)) ?? 'none'
  const { control, seq, stepId, actionId } = message
  if (control === 'approval' || control === 'assent')
    return (
      replies.findLast((reply) => reply.actions.some((action) => action.gate !== 'none' && action.seq < seq)) ?? 'none'
    )
  if (control === 'note') return replies.find((reply) => reply.seq > seq && reply.steps.length === 0) ?? 'none'
  if (control === 'answer') {
    const next = replies.find((reply) => reply.steps.some((step) => step.seq > seq && step.roundId === undefined))
    return next ?? (view.status === 'working' || view.paused ? 'pending' : 'none')
  }
  const holds = (reply: Reply): boolean =>
    reply.steps.some(({ id }) => id === stepId) || reply.actions.some(({ id }) => id === actionId)
  return replies.find(holds) ?? 'none'
}

function repliesOfTurn(view: SessionView, turn: TurnView): Reply[] {
  const groups = groupsOf(view, turn)
  const main = groups.filter(([first]) => first?.roundId === undefined)
  const notices = view.notices.filter(({ turnId }) => turnId === turn.id)
  const failure = turn.state === 'failed' ? notices.findLast(({ kind }) => kind === 'failure') : undefined
  const takeOver = takeOverOf(view, turn)
  const turnState = isWaiting(view, turn) ? 'waiting' : turn.state
  return groups.map((steps) => {
    const seq = steps[0]?.seq ?? turn.seq
    const isMain = main.includes(steps)
    const untilSeq = main[main.indexOf(steps) + 1]?.[0]?.seq ?? Number.POSITIVE_INFINITY
    const isLast = steps === main.at(-1)
    const isOwn = ({ stepId }: { stepId?: string }): boolean => steps.some(({ id }) => id === stepId)
    const actions = view.actions.filter(isOwn)
    function isSaidHere(notice: NoticeView): boolean {
      if (notice.kind === 'approval') return actions.some(({ id }) => notice.actionIds?.includes(id))
      if (!isMain || notice.seq < seq || notice.seq > untilSeq) return false
      const isRetried = notice.seq < (turn.resumedSeq ?? 0)
      // A failure that ends the turn is an error. One that it outlives, while an approval waits, has to be text.
      if (notice.kind === 'failure')
        return !isRetried && notice !== failure && steps.some(({ state }) => state === 'failed')
      return notice.kind !== 'stopped' || !isRetried
    }
    const said = [...notices.filter(isSaidHere), ...(isLast && takeOver ? [takeOver] : [])]
    const questions = view.questions.filter(isOwn)
    const parts = partsOf({ steps, actions, questions, notices: said, turn: isLast ? turn : undefined })
    // After a take-over people must be able to write, so no reply waits for a tool that was left to finish.
    const ownState = stateOf(isMain && !isLast ? 'done' : turnState, takeOver ? [] : actions)
    const state = ownState === 'live' && isHalted(view) ? 'paused' : ownState
    const id = `reply-${steps[0]?.id}`
    return {
      id,
      seq,
      turnId: turn.id,
      state,
      steps,
      actions,
      parts,
      failure: state === 'failed' ? failure?.text : undefined,
    }
  })
}

function groupsOf({ messages }: SessionView, turn: TurnView): StepView[][] {
  const groups: StepView[][] = []
  for (const step of turn.steps) {
    const group = groups.findLast(([first]) => first?.roundId === step.roundId)
    const sinceSeq = group?.at(-1)?.seq ?? 0
    // A participant's view of a step has no answers.
    const isInput = ({ placedSeq, control }: MessageView): boolean =>
      placedSeq === step.seq || (control === 'answer' && placedSeq > sinceSeq && placedSeq < step.seq)
    if (group && step.answers.length === 0 && !messages.some(isInput)) group.push(step)
    else groups.push([step])
  }
  return groups
}

/** The notice of the take-over that cut this turn short. It ends the turn's reply, so that an open stream shows it. */
function takeOverOf({ notices }: SessionView, { id, seq, state, endedAt }: TurnView): NoticeView | undefined {
  if (state !== 'stopped') return undefined
  const last = notices.findLast(({ turnId }) => turnId === id)
  if (last?.kind === 'stopped' || last?.kind === 'redirected') return undefined
  return notices.find((notice) => notice.kind === 'taken_over' && notice.seq > seq && notice.at === endedAt)
}

const isUnderWay = ({ state }: ActionView): boolean => state === 'running' || state === 'undo_window'

/** Whether all of the turn waits for the reader's approval, though only one of its replies asks for it. */
function isWaiting(view: SessionView, { id, steps }: TurnView): boolean {
  const actions = view.actions.filter(({ turnId }) => turnId === id)
  return actions.some(mayApprove) && !actions.some(isUnderWay) && steps.every(({ state }) => state !== 'live')
}

function stateOf(turnState: Reply['state'], actions: readonly ActionView[]): Reply['state'] {
  // After a gentle stop an action outlives its turn.
  if (actions.some(isUnderWay)) return 'live'
  if (actions.some(mayApprove)) return 'waiting'
  // While an operator has yet to decide, later replies come and go.
  return actions.some(({ endedAt }) => endedAt === undefined) ? 'live' : turnState
}

function noticeReply(notice: NoticeView): Reply {
  const { seq } = notice
  return { id: `reply-${seq}`, seq, state: 'done', steps: [], actions: [], parts: [noticePart(notice)] }
}

/** The notices of pauses that came while no reply was under way. */
function pauseReplies({ notices, turns, paused }: SessionView): Reply[] {
  const pauses = notices.filter(isPauseNotice)
  const isInReply = ({ turnId, seq }: NoticeView): boolean =>
    turns.some(({ id, steps }) => id === turnId && steps.some((step) => step.seq < seq))
  return pauses
    .filter((notice) => !isInReply(notice))
    .map((notice) => ({ ...noticeReply(notice), state: paused && notice === pauses.at(-1) ? 'paused' : 'done' }))
}

/** Such a notice asks to send its messages on, so it is shown only while they are held. */
function holdReplies({ notices, messages }: SessionView): Reply[] {
  return notices.flatMap((notice): Reply[] => {
    const { seq, messageIds } = notice
    if (!messageIds) return []
    const heldIds = messages
      .filter(({ id, state, placedSeq }) => state === 'held' && placedSeq < seq && messageIds.includes(id))
      .map(({ id }) => id)
    const data: ReplyPart = { type: 'data', id: `held-${seq}`, name: 'held', data: { messageIds: heldIds } }
    const reply = noticeReply(notice)
    return heldIds.length > 0 ? [{ ...reply, state: 'stopped', parts: [...reply.parts, data], heldIds }] : []
  })
}
