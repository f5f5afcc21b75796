import type { Decision } from '../decision.ts'
import { fill } from '../language/sentences.ts'
import type { Action } from '../state/actions.ts'

export const descriptionForParticipants = ({ settings }: Decision, action: Action): string =>
  action.participantDescription ?? settings.sentences.undescribed

/** Says what these actions are: to operators in full, and to participants only in the words that are meant for them. */
export function announce(
  decision: Decision,
  kind: 'undo' | 'running',
  template: string,
  actions: readonly Action[],
): void {
  const worded = (describe: (action: Action) => string): string =>
    fill(template, {
      action_description: actions.map(describe).join(', then '),
      delay_seconds: decision.settings.undoWindowMs / 1000,
    })
  const text = worded(({ description }) => description)
  const theirs = worded((action) => descriptionForParticipants(decision, action))
  const actionIds = actions.map(({ id }) => id)
  decision.say({ kind, text, actionIds, shared: true, participantText: theirs === text ? undefined : theirs })
}
