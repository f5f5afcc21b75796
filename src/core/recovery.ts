import type { Decision, Handlers } from './decision.ts'
import { MAY_HAVE_TAKEN_EFFECT, settleInOrder } from './results.ts'
import type { Action, Round, Turn } from './state.ts'
import { discardStep, failStep, hasOwnEffects } from './steps.ts'
import { idsOf } from './undo-window.ts'
import { runKey } from './work.ts'

export interface RecoveryCommands {
  /**
   * Nobody was acting for the session for a while: the process was down, or its store was.
   * `alive` holds the keys of the work that came through.
   */
  recover: { alive: readonly string[] }
}

export const recoveryHandlers: Handlers<RecoveryCommands> = {
  recover(decision, { alive }) {
    const { turn, actions } = decision.state
    for (const round of turn?.rounds ?? []) {
      if (turn && round.step && !alive.includes(round.step.id)) recoverStep(decision, turn, round)
    }
    for (const action of actions) {
      const wasCutOff = action.runs.some(
        ({ number, outcome }) => !outcome && !alive.includes(runKey(action.id, number)),
      )
      if (wasCutOff && !action.permit) recoverAction(decision, action)
    }
    const announced = decision.state.actions.filter(
      ({ window, heldFromWindow }) => heldFromWindow || (window && window.waitsFor !== 'button'),
    )
    if (announced.length > 0) decision.emit('undo_window_voided', { actionIds: idsOf(announced) })
  },
}

function recoverStep(decision: Decision, turn: Turn, round: Round): void {
  const attempts = round.cutOffs + 1
  if (hasOwnEffects(decision, round)) {
    failStep(decision, turn, round, 'It was cut off while running its own tools, so its work may have taken effect.')
  } else if (attempts >= decision.rules.recoveryAttempts) {
    failStep(decision, turn, round, `The same step was cut off ${attempts} times in a row.`)
  } else if (round.step) discardStep(decision, round.step.id, 'cut_off')
}

function recoverAction(decision: Decision, action: Action): void {
  const turnIsLive = decision.state.turn?.id === action.turnId
  const runsAgain = action.idempotent && turnIsLive && action.cutOffs + 1 < decision.rules.recoveryAttempts
  if (runsAgain) decision.emit('action_cut_off', { actionId: action.id })
  else settleInOrder(decision, [action], { state: 'interrupted', reason: `It was cut off. ${MAY_HAVE_TAKEN_EFFECT}` })
}
