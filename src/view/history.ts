import type { Answer, Author, DueWake, Json, Message, OpenActionState, ResultState, Role } from '../core/vocabulary.ts'
import { roundsOf } from './draft.ts'
import { inLine } from './reducers/messages.ts'
import type { ActionView, MessageView, QuestionView, SessionView, StepView, TurnView } from './types.ts'

/** The session as a conversation, in the order that the agent met it. */
export type HistoryEntry = HistoryMessage | HistoryAnswer | HistoryWake | HistoryRemark | HistoryReply

interface InTurn {
  /** Set on the last entry of a turn that was stopped. */
  stoppedAfter?: true
  /** What stopped it, if that was not a person's stop: "The session was concluded." */
  stopCause?: string
}

export interface HistoryMessage extends Message, InTurn {
  type: 'message'
  role: Role
  /**
   * A `held` message was never delivered, and a `stop` is the message that stopped the session. `taken_over` is what
   * people said to each other while an operator had the floor: it needs no answer.
   */
  state: 'delivered' | 'held' | 'stop' | 'taken_over'
  turn?: number
}

export interface HistoryAnswer extends Answer, InTurn {
  type: 'answer'
  turn: number
}

/** A wake that started a turn. Nobody spoke: `text` is its note. */
export interface HistoryWake extends Omit<DueWake, 'note'>, InTurn {
  type: 'wake'
  turn: number
  at: string
  text: string
}

/** What the runtime tells the agent of a fork or a restore of files, at the start of the next turn. */
export interface HistoryRemark extends InTurn {
  type: 'remark'
  turn: number
  text: string
}

/** One step of the agent, with what came of its proposals. */
export interface HistoryReply extends InTurn {
  type: 'reply'
  turn: number
  at: string
  /** `live` is a main step that is still writing, as a parallel round sees it. */
  state: 'live' | 'done' | 'stopped' | 'failed'
  /** The last reply of a turn ends with its addenda. */
  text: string
  /** Whose those are, and where in `text` they begin. */
  addenda?: { to: string; offset: number }
  actions: HistoryAction[]
  questions: Pick<QuestionView, 'id' | 'text' | 'options' | 'context' | 'state' | 'to'>[]
  wakeChanges?: StepView['wakeChanges']
  /** Set if the turn was stopped or failed after this reply, and a person then pressed Retry. */
  retried?: true
}

export interface HistoryAction {
  actionId: string
  tool: string
  args: Json
  description: string
  state: OpenActionState | ResultState
  /** For an interrupted action: what it had written, or what it returned after all. */
  output?: Json
  reason?: string
  /** Who rejected it. An operator's reason is not for participants. */
  by?: Author
  /** What participants were told of it, if anything. */
  participantDescription?: string
  meta?: Json
  /** Whether the operator changed the arguments. */
  edited: boolean
  /** Set if it failed without running, as with an unknown tool or wrong arguments. */
  invalid?: true
}

type Conversation = Pick<SessionView, 'turns' | 'messages' | 'actions' | 'questions'>

/** The history that the step `stepId` sees. It ends with that step's own input. */
export function historyOf(view: Conversation, stepId?: string): HistoryEntry[] {
  const delivered = Map.groupBy(view.messages, (message) => message.stepId ?? message.actionId)
  const actions = Map.groupBy(view.actions, (action) => action.stepId)
  const questions = Map.groupBy(view.questions, (question) => question.stepId)
  const loose = view.messages.filter((message) => isLoose(view, message)).sort((a, b) => a.placedSeq - b.placedSeq)

  function entriesOf(turn: TurnView, step: StepView): HistoryEntry[] {
    const deliveredTo = (id: string): HistoryEntry[] =>
      (delivered.get(id) ?? [])
        .toSorted((a, b) => a.placedSeq - b.placedSeq || inLine(a, b))
        .map((message) => toMessage(message, turn.number))
    const input = [
      ...(step.wakes ?? []).map(
        ({ note, ...wake }): HistoryEntry => ({
          type: 'wake',
          turn: turn.number,
          at: step.startedAt,
          text: note,
          ...wake,
        }),
      ),
      ...step.answers.map((answer): HistoryEntry => ({ type: 'answer', turn: turn.number, ...answer })),
      ...deliveredTo(step.id),
    ]
    const proposed = actions.get(step.id) ?? []
    const asked = questions.get(step.id) ?? []
    const text = step.state === 'discarded' ? '' : step.text
    const isEmpty = text === '' && proposed.length === 0 && asked.length === 0 && !step.wakeChanges
    if (step.id === stepId || isEmpty) return input
    const reply: HistoryReply = {
      type: 'reply',
      turn: turn.number,
      at: step.startedAt,
      state: step.state === 'discarded' ? 'stopped' : step.state,
      text,
      actions: proposed.map(toAction),
      questions: asked.map(({ id, text, options, context, state, to }) => ({ id, text, options, context, state, to })),
    }
    if (step.wakeChanges) reply.wakeChanges = step.wakeChanges
    return [...input, reply, ...proposed.flatMap(({ id }) => deliveredTo(id))]
  }

  const history: HistoryEntry[] = []
  for (const turn of view.turns) {
    const later = loose.findIndex(({ placedSeq }) => placedSeq > (turn.resumedSeq ?? turn.seq))
    history.push(...loose.splice(0, later < 0 ? loose.length : later).map((message) => toMessage(message)))
    const entries: HistoryEntry[] = turn.remark ? [{ type: 'remark', turn: turn.number, text: turn.remark }] : []
    let beforeRetry: HistoryReply | undefined
    for (const step of stepsSeenBy(turn, stepId)) {
      for (const entry of entriesOf(turn, step)) {
        entries.push(entry)
        if (entry.type === 'reply' && step.seq < (turn.resumedSeq ?? 0) && !step.roundId) beforeRetry = entry
      }
    }
    if (beforeRetry) beforeRetry.retried = true
    const end = entries.at(-1)
    if (end && turn.state === 'stopped') {
      end.stoppedAfter = true
      if (turn.cause) end.stopCause = turn.cause
    }
    const last = entries.findLast((entry) => entry.type === 'reply')
    if (last && turn.addenda[0]) {
      last.addenda = { to: turn.addenda[0].to, offset: last.text.length }
      last.text += turn.addendaText
    }
    history.push(...entries)
  }
  return stepId && view.turns.at(-1)?.state === 'live'
    ? history
    : [...history, ...loose.map((message) => toMessage(message))]
}

/** An addendum may quote a note or a calendar, so a reader for whom it was not written gets the reply without it. */
export function withOnlyAddendaFor(reader: string | undefined, history: HistoryEntry[]): HistoryEntry[] {
  return history.map((entry) => {
    if (entry.type !== 'reply' || !entry.addenda || entry.addenda.to === reader) return entry
    const { addenda, ...reply } = entry
    return { ...reply, text: reply.text.slice(0, addenda.offset) }
  })
}

/** The note of a wake is for the turns of its own person. */
export function withOnlyWakesFor(person: string, history: HistoryEntry[]): HistoryEntry[] {
  return history.map((entry) => {
    if (entry.type === 'wake' && entry.for !== person) return { ...entry, text: '' }
    if (entry.type !== 'reply' || !entry.wakeChanges) return entry
    return { ...entry, wakeChanges: entry.wakeChanges.filter(({ set }) => !set || set.for === person) }
  })
}

/** Held and stop messages, and those of a take-over, belong to no turn. A stop that Retry took back is left out. */
function isLoose({ turns }: Conversation, { state, control, placedSeq }: MessageView): boolean {
  if (control !== 'stop') return state === 'held' || control === 'take_over'
  return !turns.some(({ seq, resumedSeq = 0 }) => seq < placedSeq && placedSeq < resumedSeq)
}

/** Within its own turn a step sees the main round and its own, but no other parallel round. */
function stepsSeenBy(turn: TurnView, stepId: string | undefined): StepView[] {
  const own = turn.steps.find(({ id }) => id === stepId)
  const steps = turn.steps.length < 2 ? turn.steps : roundsOf(turn).flat()
  return own ? steps.filter(({ roundId }) => roundId === undefined || roundId === own.roundId) : steps
}

function toMessage(
  { id, number, author, role, text, attachments, at, state, control }: MessageView,
  turn?: number,
): HistoryMessage {
  const shown =
    control === 'take_over' ? 'taken_over' : state === 'control' ? 'stop' : state === 'held' ? 'held' : 'delivered'
  return { type: 'message', id, number, author, role, text, attachments, at, state: shown, turn }
}

function toAction(action: ActionView): HistoryAction {
  const { id, tool, args, description, state, reason, meta, late, liveOutput, proposedArgs } = action
  const output = action.output === undefined ? (late?.output ?? (liveOutput || undefined)) : action.output
  const edited = proposedArgs !== undefined
  const entry: HistoryAction = { actionId: id, tool, args, description, state, output, reason, meta, edited }
  if (action.participantDescription !== undefined) entry.participantDescription = action.participantDescription
  if (state === 'rejected' && action.settledBy !== undefined)
    entry.by = { name: action.settledBy, role: action.settledAs ?? 'operator' }
  return state === 'failed' && action.runs.length === 0 ? { ...entry, invalid: true } : entry
}
