import { MAY_HAVE_TAKEN_EFFECT, settle, settleInOrder } from '../actions/results.ts'
import { voidWindows } from '../actions/undo-window.ts'
import type { Decision, Handlers } from '../decision.ts'
import { pause } from '../floor/pausing.ts'
import { abortWork } from '../floor/stopping.ts'
import { isUnfinished } from '../messages/batching.ts'
import type { Action } from '../state/actions.ts'
import type { Round, Turn } from '../state/turns.ts'
import { discardStep, failStep, hasOwnEffects } from '../turns/broken-steps.ts'
import { runKey } from '../work.ts'

/** A longer jump ahead may have been the machine's sleep, after which a notice is no longer on anybody's mind. */
const SLEEP_MS = 60_000

export interface RecoveryCommands {
  /**
   * Nobody was acting for the session for a while: the process was down, or its store was.
   * `alive` holds the keys of the work that came through.
   */
  recover: { alive: readonly string[] }
  /** The clock has moved by this much more than the time that has passed. */
  clock_jumped: { byMs: number }
  /** The store is a backup, and whatever was open in it may have gone on since. Repeating it changes nothing. */
  restored: Record<never, never>
  /** Something has been heard that was said in the time which a restored store has lost. */
  lost_input_found: Record<never, never>
  /** A decision has broken an invariant, and was dropped. Nothing more starts until an operator has looked. */
  halt: Record<never, never>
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
    voidWindows(decision)
    noticeClockSetBack(decision)
  },

  clock_jumped(decision, { byMs }) {
    const { batches, actions, stops } = decision.state
    const isTimed = batches.some(isUnfinished) || actions.some(({ window }) => window?.waitsFor === 'time')
    if (!isTimed && !stops.some(({ sentMs }) => sentMs > decision.nowMs)) return
    decision.emit('clock_jumped', { byMs })
    if (byMs > SLEEP_MS) voidWindows(decision)
  },

  restored(decision) {
    const { turn, actions, paused } = decision.state
    noticeClockSetBack(decision)
    if (paused?.reason === 'restore') return
    const reason = 'It was waiting when this store was backed up, and may have taken effect since.'
    for (const { id } of actions) settle(decision, id, { state: 'interrupted', reason })
    for (const round of turn?.rounds ?? []) if (turn && round.step) recoverStep(decision, turn, round)
    pause(decision, { reason: 'restore' })
  },

  lost_input_found: pauseForLostInput,

  halt(decision) {
    abortWork(decision, { gentle: false, cause: 'Turnwise met a fault of its own.' })
    // A restore's pause holds back more, such as posts that may have gone out already, and it too needs an operator.
    if (decision.state.paused?.reason !== 'restore') pause(decision, { reason: 'fault' })
  },
}

/** The agent may have acted on such input already. While a person has the floor, it acts on nothing anyway. */
export function pauseForLostInput(decision: Decision): void {
  const { paused, takenOver } = decision.state
  if (paused?.reason !== 'restore' && !takenOver) pause(decision, { reason: 'restore' })
}

/** Only a clock that was set back while nobody was acting leaves a batch, an editing hold or a stop that lies in the future. */
function noticeClockSetBack(decision: Decision): void {
  const { batches, stops } = decision.state
  const latestMs = Math.max(
    ...batches.map(({ open, openedMs }) => (open ? openedMs : 0)),
    ...batches.flatMap(({ editing }) => editing.map(({ sinceMs }) => sinceMs)),
    ...stops.map(({ sentMs }) => sentMs),
  )
  const aheadMs = latestMs - decision.nowMs
  if (aheadMs > decision.settings.batch.maxWaitMs) decision.emit('clock_jumped', { byMs: -aheadMs })
}

function recoverStep(decision: Decision, turn: Turn, round: Round): void {
  const attempts = round.cutOffs + 1
  if (hasOwnEffects(decision, round)) {
    failStep(decision, turn, round, 'It was cut off while running its own tools, so its work may have taken effect.')
  } else if (attempts >= decision.settings.recoveryAttempts) {
    failStep(decision, turn, round, `The same step was cut off ${attempts} times in a row.`)
  } else if (round.step) discardStep(decision, round.step.id, 'cut_off')
}

function recoverAction(decision: Decision, action: Action): void {
  const turnIsLive = decision.state.turn?.id === action.turnId
  const runsAgain = action.idempotent && turnIsLive && action.cutOffs + 1 < decision.settings.recoveryAttempts
  if (runsAgain) decision.emit('action_cut_off', { actionId: action.id })
  else settleInOrder(decision, [action], { state: 'interrupted', reason: `It was cut off. ${MAY_HAVE_TAKEN_EFFECT}` })
}
