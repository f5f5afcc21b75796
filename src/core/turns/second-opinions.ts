import type { Handlers } from '../decision.ts'
import type { Usage } from '../vocabulary.ts'

export interface SecondOpinionCommands {
  /** `author` wrote what the model was asked about. It counts even if the finding came too late to be used. */
  second_opinion_used: { author: string; usage: Usage }
}

export const secondOpinionHandlers: Handlers<SecondOpinionCommands> = {
  second_opinion_used(decision, { author, usage }) {
    const { steps } = decision.state.counts
    decision.emit('second_opinion_used', { author, usage, stepId: steps > 0 ? `s${steps}` : undefined })
  },
}
