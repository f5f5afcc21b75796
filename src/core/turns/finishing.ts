import type { Decision, Handlers } from '../decision.ts'
import type { SessionState } from '../state/index.ts'
import { readyWakes } from '../wakes/waking.ts'
import { handBack, hasAnswerForAgent, isFinished } from './turns.ts'

// A plugin can keep a turn live after the agent's last word, in order to add to the reply.

/** A reply as it stood when the agent had finished it. A later step makes it another. */
export interface FinishedReply {
  turnId: string
  stepCount: number
}

export interface FinishingCommands {
  /** The plugin had nothing to add, or failed, or ran out of time. */
  reply_left_as_is: FinishedReply
}

export const finishingHandlers: Handlers<FinishingCommands> = {
  reply_left_as_is(decision, reply) {
    if (isStillFinished(decision.state, reply)) handBack(decision)
  },
}

export const isStillFinished = (state: SessionState, { turnId, stepCount }: FinishedReply): boolean =>
  state.turn?.id === turnId && state.counts.steps === stepCount && isFinished(state)

/** Whether the next turn's input is there already. It waits for no addition, which it may have made stale anyway. */
export const isNextInputWaiting = (state: SessionState): boolean =>
  state.batches.length + readyWakes(state).length > 0 || hasAnswerForAgent(state)

/** A reply that only waits for a plugin is whole. So a message doesn't join its turn, and a stop doesn't cut it short. */
export function endFinishedTurn(decision: Decision): void {
  const { state, plugins } = decision
  if (state.turn?.failure === null && !state.paused && plugins.finishesReplies(state) && isFinished(state))
    handBack(decision)
}
