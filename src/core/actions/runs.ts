import type { Decision, Handlers } from '../decision.ts'
import { refuse } from '../errors.ts'
import type { Action, RunOutcome } from '../state/actions.ts'
import type { SessionState } from '../state/index.ts'
import { owesStepMeanwhile } from '../turns/meanwhile.ts'
import type { Progress } from '../vocabulary.ts'
import { announce } from './announcements.ts'
import { settle, settleInOrder } from './results.ts'

/** One call of an action's tool. */
export interface RunRef {
  actionId: string
  run: number
}

/** What a running tool tells the runtime. Once the run is no longer current, only its return is still recorded. */
export interface RunCommands {
  tool_wrote: RunRef & { offset: number; text: string }
  tool_progressed: RunRef & { progress: Progress }
  tool_took_input: RunRef & { messageIds: string[] }
  tool_returned: RunRef & { outcome: RunOutcome }
}

export const runHandlers: Handlers<RunCommands> = {
  tool_wrote(decision, command) {
    const { actionId, offset, text } = command
    if (findRunning(decision.state, command)) decision.emit('output_written', { actionId, offset, text })
  },

  tool_progressed(decision, command) {
    const { actionId, progress } = command
    if (findRunning(decision.state, command)) decision.emit('progress_reported', { actionId, progress })
  },

  tool_took_input(decision, command) {
    const { actionId, run, messageIds } = command
    if (!findRunning(decision.state, command)) refuse('wrong_state', 'The action is no longer running.')
    decision.emit('action_took_input', { actionId, run, messageIds })
  },

  tool_returned(decision, command) {
    const { actionId, run, outcome } = command
    const action = findRunning(decision.state, command)
    if (!action) {
      if (outcome.state === 'done') decision.emit('action_returned_late', { actionId, output: outcome.output })
      return
    }
    const outcomes = action.runs.map((other) => (other.number === run ? outcome : other.outcome))
    if (!outcomes.every((each) => each !== null)) return decision.emit('run_ended', { actionId, run, outcome })
    const { othersGoOn, ...result } = { othersGoOn: false, ...combine(outcomes) }
    if (othersGoOn) settle(decision, actionId, result)
    else settleInOrder(decision, [action], result)
  },
}

export function findRunning({ actions }: SessionState, { actionId, run }: RunRef): Action | undefined {
  return actions.find(
    ({ id, runs }) => id === actionId && runs.some(({ number, outcome }) => number === run && !outcome),
  )
}

/** The outputs of parallel runs form one result: one text if they are all text, else a list. */
function combine(outcomes: readonly RunOutcome[]): RunOutcome {
  const outputs = outcomes.flatMap(({ output }) => (output === undefined ? [] : [output]))
  const joined = outputs.every((each) => typeof each === 'string') ? outputs.join('\n\n') : outputs
  const output = outputs.length > 1 ? joined : outputs[0]
  // One run that may have taken effect makes the whole unknown.
  const failure =
    outcomes.find(({ state }) => state === 'interrupted') ?? outcomes.find(({ state }) => state !== 'done')
  return { ...(failure ?? { state: 'done' }), output }
}

/** Starts each step's next action. Permits don't wait in line: their agent decides the order. */
export function startActions(decision: Decision): void {
  const busySteps = new Set<string>()
  // Even a message that holds nothing may yet prove to be a stop.
  const isScreening = decision.state.batches.some(({ unscreened }) => unscreened.length > 0)
  for (const action of decision.state.actions) {
    const isNext = action.permit || !busySteps.has(action.stepId)
    busySteps.add(action.stepId)
    if (!isNext || action.state !== 'ready') continue
    if (action.gate !== 'none') {
      if (isScreening || mayYetBeReplaced(decision, action)) continue
      announce(decision, 'running', decision.settings.sentences.running, [action])
    }
    decision.emit('action_started', { actionId: action.id, run: action.runCount + 1 })
  }
}

/** What a participant said before an approval is read before the action starts, since it may call for another. */
function mayYetBeReplaced(decision: Decision, { wasPutToOperators, permit }: Action): boolean {
  return wasPutToOperators && !permit && (Boolean(decision.state.turn?.rounds[0]?.step) || owesStepMeanwhile(decision))
}
