import type { Decision, Handlers } from './decision.ts'
import type { AddendaEvents } from './events/addenda.ts'
import type { Incoming, Use } from './intake.ts'
import type { Rules } from './rules.ts'
import type { SessionState } from './state.ts'
import { handBack, isFinished } from './turns.ts'

export type Appendix = Omit<AddendaEvents['addenda_added'], 'turnId'>

export interface AddendaCommands {
  /** `stepCount` says which state of the reply they were written for. Without `appendix` there are none. */
  addenda_written: { turnId: string; stepCount: number; appendix?: Appendix }
}

export const addendaHandlers: Handlers<AddendaCommands> = {
  addenda_written(decision, { turnId, stepCount, appendix }) {
    const { state } = decision
    if (state.turn?.id !== turnId || state.counts.steps !== stepCount || !isFinished(state)) return
    if (appendix) decision.emit('addenda_added', { turnId, ...appendix })
    handBack(decision)
  },
}

/** Whether a finished turn stays live until its addenda are written. */
export function addendaAreOn(state: SessionState, rules: Rules): boolean {
  return rules.addenda && (state.addenda.enabled ?? state.channel === null)
}

export function useAsNote(_decision: Decision, _message: Incoming): Use | undefined {
  return undefined
}
