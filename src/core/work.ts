import { actionsHeldBy } from './actions/holds.ts'
import { idsOf } from './ids.ts'
import { isTimed, isUnfinished } from './messages/batching.ts'
import type { Action, Run } from './state/actions.ts'
import type { SessionState } from './state/index.ts'
import type { Batch } from './state/messages.ts'
import type { Round, Step, Turn } from './state/turns.ts'
import { toMs } from './time.ts'
import type { FinishedReply } from './turns/finishing.ts'
import { lastSummarizedTurn, summaryIsDue } from './turns/summary.ts'
import { isFinished } from './turns/turns.ts'
import type { Message } from './vocabulary.ts'
import { nextWakeMs } from './wakes/waking.ts'

/** Something that should be running. Its `key` stays the same for as long as it should. */
export type Work =
  | { kind: 'step'; key: string; turn: Turn; round: Round; step: Step }
  | { kind: 'tool'; key: string; action: Action; run: Run }
  | { kind: 'screening'; key: string; message: Message }
  | { kind: 'judging'; key: string; batch: Batch; actions: Action[] }
  | { kind: 'finishing'; key: string; reply: FinishedReply }
  | { kind: 'summary'; key: string; throughTurn: number }

export const runKey = (actionId: string, run: number): string => `${actionId}/${run}`

/** The runtime starts what is listed here and aborts what is not, after a command and after a crash alike. */
export function workOf(state: SessionState): Work[] {
  const work: Work[] = []
  const { turn, actions, batches, counts, summary } = state
  if (summary.request && summaryIsDue(state)) {
    const { throughTurn, inTurn } = summary.request
    work.push({ kind: 'summary', key: `summary/${inTurn}/${lastSummarizedTurn(state)}`, throughTurn })
  }
  if (!turn && actions.length === 0 && batches.length === 0) return work
  for (const round of turn?.rounds ?? []) {
    if (turn && round.step) work.push({ kind: 'step', key: round.step.id, turn, round, step: round.step })
  }
  for (const action of actions) {
    for (const run of action.runs) {
      if (!run.outcome && !action.permit) work.push({ kind: 'tool', key: runKey(action.id, run.number), action, run })
    }
  }
  for (const batch of batches) {
    for (const message of batch.unscreened.length > 0 ? batch.messages : []) {
      if (batch.unscreened.includes(message.id)) work.push({ kind: 'screening', key: `screen/${message.id}`, message })
    }
    const held = isUnfinished(batch) ? [] : actionsHeldBy(state, batch)
    if (held.length > 0)
      work.push({ kind: 'judging', key: `${batch.id}/${batch.revision}/${idsOf(held)}`, batch, actions: held })
  }
  if (turn && !state.paused && isFinished(state))
    work.push({
      kind: 'finishing',
      key: `finishing/${counts.steps}`,
      reply: { turnId: turn.id, stepCount: counts.steps },
    })
  return work
}

/** When time alone next changes something; null if it never will. */
export function nextTickMs(state: SessionState): number | null {
  const { batches, actions, questions, paused } = state
  let soonest = Math.min(nextWakeMs(state), paused?.untilAt ? toMs(paused.untilAt) : Number.POSITIVE_INFINITY)
  for (const batch of batches) {
    if (isTimed(batch)) soonest = Math.min(soonest, batch.dueMs)
    for (const { untilMs } of batch.editing) soonest = Math.min(soonest, untilMs)
  }
  for (const { window } of actions) if (window?.waitsFor === 'time') soonest = Math.min(soonest, window.dueMs)
  for (const { expired, deadlineAt } of questions)
    if (!expired && deadlineAt) soonest = Math.min(soonest, toMs(deadlineAt))
  return soonest === Number.POSITIVE_INFINITY ? null : soonest
}

/** Whether the session only waits for a person, so that no process needs to keep it in memory. */
export function isResting(state: SessionState): boolean {
  if (state.status === 'working' || state.batches.some(isUnfinished)) return false
  if (state.actions.some(({ window }) => window && window.waitsFor !== 'button')) return false
  return (
    workOf(state).length === 0 && (state.paused !== null || !state.actions.some((action) => action.state === 'held'))
  )
}

export type WorkOf<Kind extends Work['kind']> = Extract<Work, { kind: Kind }>
