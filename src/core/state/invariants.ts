import { assert } from '../invariants.ts'
import type { Action } from './actions.ts'
import type { SessionState } from './index.ts'

/** What holds after every decision. The rules rely on these, so a decision that breaks one is never committed. */
export function assertInvariants(state: SessionState): void {
  const { turn, unfinishedTurn, stopped, takenOver, verdict, ended, batches, actions } = state
  if (turn) {
    assert(turn.rounds[0]?.id === turn.id, "a turn's first round is its main one")
    assert(!unfinishedTurn, 'no turn waits for Retry while another is live')
    assert(!stopped && !takenOver, 'no turn is live while the agent has lost the floor')
    assert(!verdict && !ended, 'no turn is live in a session that is closed')
  }
  for (const { messages } of batches) assert(messages.length > 0, 'every batch has a message')
  for (const action of actions) assertSound(action, state)
}

function assertSound({ state, passed, window, code, runs, turnId }: Action, { turn }: SessionState): void {
  const isRunning = state === 'running'
  assert(passed !== null || !(isRunning || state === 'ready'), 'no action starts before it has passed its gate')
  assert(isRunning === runs.length > 0, 'an action has runs exactly while it is running')
  assert(isRunning || turnId === turn?.id, 'only a running action outlives its turn')
  assert((state === 'undo_window') === (window !== null), 'an action has a window exactly while it is in one')
  assert(state !== 'awaiting_approval' || code !== null, 'an action that awaits approval has a code')
}
