import { inspect } from 'node:util'
import type { SessionView } from '../../../src/index.ts'
import { demand, type Outcome } from './outcome.ts'

/** Once faults stop, everything comes to rest with nobody prompting it. */
export function checkSettled({ world, ledger }: Outcome): void {
  if (world.errors.length > 0) demand(false, `the runtime raised ${inspect(world.errors[0])}`)
  const unrest = unrestOf(ledger.view)
  demand(!unrest, `${unrest}, long after the last fault`)
  demand(!ledger.view.paused, 'it is still paused, though an operator resumed it')
}

/** What is still under way, if anything is, other than waiting for a person. */
export function unrestOf({ status, batches, actions, turns, messages, paused }: SessionView): string | undefined {
  const open = actions.filter(({ endedAt }) => !endedAt)
  if (status === 'working') return 'the session is working'
  if (messages.some(({ editingUntilAt }) => editingUntilAt)) return 'a message is being edited'
  if (paused)
    return turns.some(({ steps }) => steps.some(({ state }) => state === 'live')) && !open.some(({ permit }) => permit)
      ? 'a step is live'
      : undefined
  if (batches.length > 0) return 'a batch is open'
  if (open.some(({ state, permit, dueAt }) => (state === 'running' && !permit) || state === 'held' || dueAt))
    return 'an action is under way'
  const liveSteps = turns.flatMap(({ steps }) => steps.filter(({ state }) => state === 'live'))
  if (liveSteps.some(({ id }) => !open.some(({ stepId, state }) => stepId === id && state !== 'running')))
    return 'a step is live'
  if (status === 'awaiting_command') return undefined
  if (open.length > 0) return 'an action has no result'
  if (turns.some(({ state }) => state === 'live')) return 'a turn is live'
  return messages.some(({ state }) => state === 'queued') ? 'a message is queued' : undefined
}
