import type { SessionState } from '../state/index.ts'
import { minus, NOTHING_SPENT, plus, spentOn, withSpent } from '../state/spending.ts'
import { NO_INPUT, type Round, type Step, type Turn } from '../state/turns.ts'
import { toMs } from '../time.ts'
import type { Activity, Answer, DueWake, Usage } from '../vocabulary.ts'
import { changeRound, changeWhere, type Folds, NO_CHANGE, type Patch, takeMessages, unchanged } from './fold.ts'
import { afterStepStarted, afterTurn, wokenBy } from './wakes.ts'

export type TurnState = 'live' | 'done' | 'stopped' | 'failed'

/** A `discarded` step's text leaves the turn's. Unless a person took over, the step runs again. */
export type StepState = 'live' | 'done' | 'stopped' | 'failed' | 'discarded'

export type DiscardReason = 'restart' | 'retry' | 'cut_off' | 'take_over' | 'paused'

export interface TurnEvents {
  /** `sinceSeq` is where a view that begins with this turn must start reading. With `woken`, nobody spoke.
   * `remark` tells the agent of a fork or a restore since its last turn. */
  turn_started: { turnId: string; number: number; startedBy: string; sinceSeq: number; woken?: true; remark?: string }
  turn_resumed: { turnId: string; by: string; discardedStepIds: string[] }
  /** `roundId` is set for a parallel round. `messageIds`, `answers` and `wakes` are delivered by this event. */
  step_started: {
    stepId: string
    turnId: string
    roundId?: string
    messageIds?: string[]
    answers?: Answer[]
    wakes?: DueWake[]
  }
  step_took_input: { stepId: string; turnId: string; messageIds: string[] }
  /** `offset` is the length of the text before this piece, which makes a repeated piece harmless. */
  text_written: { stepId: string; offset: number; text: string; thought?: true }
  activity_reported: { stepId: string; activity: Activity }
  usage_reported: { stepId: string; usage: Usage }
  /** A judge has asked a model about a message of `author`. `stepId` is the latest step by then. */
  second_opinion_used: { author: string; usage: Usage; stepId?: string }
  step_ended: { stepId: string; state: Exclude<StepState, 'live'>; reason?: DiscardReason; cause?: string }
  /** A round cannot go on. For the main round, the turn fails once its parallel rounds have ended. */
  round_failed: { turnId: string; roundId: string; cause: string }
  /** A `stopped` turn or step has a `cause` unless a person's stop ended it. */
  turn_ended: { turnId: string; state: Exclude<TurnState, 'live'>; cause?: string }
}

const newRound = (id: string): Round => ({
  id,
  step: null,
  due: true,
  next: NO_INPUT,
  unserved: [],
  brokenStepId: null,
  cutOffs: 0,
  asked: [],
  isMeanwhile: false,
})

export function findStep(state: SessionState, stepId: string): { turn: Turn; round: Round; step: Step } | undefined {
  const { turn } = state
  const round = turn?.rounds.find(({ step }) => step?.id === stepId)
  return turn && round?.step ? { turn, round, step: round.step } : undefined
}

export function changeStep(state: SessionState, stepId: string, change: (step: Step) => Partial<Step>): Patch {
  const found = findStep(state, stepId)
  if (!found) return NO_CHANGE
  const { turn, round, step } = found
  return { turn: changeRound(turn, round.id, () => ({ step: { ...step, ...change(step) } })) }
}

function afterStep(round: Round, step: Step, { state, reason }: TurnEvents['step_ended']): Partial<Round> {
  if (state === 'done') return { step: null, unserved: step.messages, brokenStepId: null, cutOffs: 0, asked: [] }
  return {
    step: null,
    due: true,
    next: {
      messages: [...step.messages, ...round.next.messages],
      results: [...step.results, ...round.next.results],
      answers: step.answers,
      wakes: step.wakes,
    },
    unserved: [],
    brokenStepId: state === 'discarded' ? null : step.id,
    cutOffs: reason === 'cut_off' ? round.cutOffs + 1 : 0,
  }
}

export const turnFolds: Folds<TurnEvents> = {
  turn_started: (state, { turnId, number, startedBy, remark, woken, at }) => ({
    forks: remark === undefined ? state.forks : { ...state.forks, remark: null },
    turn: {
      id: turnId,
      startedBy,
      rounds: [newRound(turnId)],
      stepCount: 0,
      spent: NOTHING_SPENT,
      restarts: 0,
      actedId: null,
      failure: null,
      woken: null,
      askedMs: woken
        ? null
        : (state.batches.find(({ author, open }) => author === startedBy && !open)?.openedMs ?? toMs(at)),
      hasSpoken: false,
    },
    unfinishedTurn: null,
    begun: true,
    counts: { ...state.counts, turns: number },
  }),
  turn_resumed({ unfinishedTurn, actions }, { at }) {
    if (!unfinishedTurn) return NO_CHANGE
    // Only a round that owes a step takes it again: one that was finished has its reply, and a running action its input.
    const rounds = changeWhere(
      unfinishedTurn.rounds,
      ({ due, id }) => due && !actions.some(({ roundId }) => roundId === id),
      ({ next, unserved }) => ({
        next: { ...next, messages: [...unserved, ...next.messages] },
        unserved: [],
        brokenStepId: null,
        cutOffs: 0,
      }),
    )
    const anew = { stepCount: 0, failure: null, woken: null, askedMs: toMs(at), hasSpoken: false }
    return { turn: { ...unfinishedTurn, rounds, ...anew }, unfinishedTurn: null }
  },
  step_started(state, { stepId, turnId, roundId = turnId, messageIds, answers = [], wakes, at }) {
    if (!state.turn) return NO_CHANGE
    const { batches, taken } = takeMessages(state.batches, messageIds)
    const known = state.turn.rounds.some(({ id }) => id === roundId)
    const rounds = known ? state.turn.rounds : [...state.turn.rounds, newRound(roundId)]
    const isMeanwhile = state.actions.some((action) => action.roundId === roundId)
    // The limit on steps is for an agent that runs away, not for a person who talks while they wait.
    const stepCount = isMeanwhile && taken.length > 0 ? 1 : state.turn.stepCount + 1
    const woken = wakes ? wokenBy(wakes) : taken.length + answers.length > 0 ? null : state.turn.woken
    const turn = changeRound({ ...state.turn, rounds, stepCount, woken }, roundId, ({ next }) => ({
      step: {
        id: stepId,
        messages: [...next.messages, ...taken],
        results: next.results,
        answers: [...next.answers, ...answers],
        wakes: wakes ?? next.wakes,
        askCount: 0,
        spent: NOTHING_SPENT,
        permitIds: [],
      },
      due: false,
      next: NO_INPUT,
      isMeanwhile,
    }))
    const counts = { ...state.counts, steps: state.counts.steps + 1 }
    return {
      turn,
      batches,
      counts,
      answers: answers.length > 0 ? [] : state.answers,
      wakes: afterStepStarted(state.wakes, wakes, at),
    }
  },
  step_took_input(state, { stepId, messageIds }) {
    const { batches, taken } = takeMessages(state.batches, messageIds)
    const { turn = state.turn } = changeStep(state, stepId, ({ messages }) => ({ messages: [...messages, ...taken] }))
    return { turn: turn && { ...turn, woken: null }, batches }
  },
  text_written: ({ turn }, { thought }) =>
    turn && !thought && !turn.hasSpoken ? { turn: { ...turn, hasSpoken: true } } : NO_CHANGE,
  activity_reported: unchanged,
  usage_reported(state, { stepId, usage, at }) {
    const found = findStep(state, stepId)
    if (!found) return NO_CHANGE
    // Each report has the step's whole usage so far.
    const spent = spentOn(usage)
    const more = minus(spent, found.step.spent)
    const turn = changeRound(found.turn, found.round.id, () => ({ step: { ...found.step, spent } }))
    return {
      turn: { ...turn, spent: plus(turn.spent, more) },
      spending: withSpent(state.spending, turn.startedBy, more, at),
    }
  },
  second_opinion_used: ({ turn, spending }, { author, usage, at }) => ({
    turn: turn && { ...turn, spent: plus(turn.spent, spentOn(usage)) },
    spending: withSpent(spending, author, spentOn(usage), at),
  }),
  step_ended(state, event) {
    const found = findStep(state, event.stepId)
    if (!found) return NO_CHANGE
    const turn = changeRound(found.turn, found.round.id, (round) => afterStep(round, found.step, event))
    if (event.state !== 'discarded') return { turn }
    const restarts = turn.restarts + (event.reason === 'restart' ? 1 : 0)
    return { turn: { ...turn, restarts, stepCount: Math.max(0, turn.stepCount - 1) } }
  },
  round_failed({ turn }, { roundId, cause }) {
    if (!turn) return NO_CHANGE
    if (roundId === turn.id) return { turn: { ...turn, failure: cause } }
    return { turn: { ...turn, rounds: turn.rounds.filter(({ id }) => id !== roundId) } }
  },
  turn_ended: ({ turn, wakes }, { state, cause = null }) => ({
    turn: null,
    wakes: turn ? afterTurn(wakes, turn, state) : wakes,
    unfinishedTurn: turn && state !== 'done' ? { ...turn, failure: state === 'failed' ? cause : null } : null,
  }),
}
