import { fill } from '../../core/language/sentences.ts'
import type { Sentences } from '../../extended-core.ts'
import type { ActionView } from '../../view/types.ts'
import type { CardFacts } from './facts.ts'
import type { CardSubject } from './subjects.ts'

// An action may be put before people more than once, and a card stands for one of those showings.

export const isOtherShowing = ({ seq }: CardSubject, { announcedSeq, sentBack }: ActionView): boolean =>
  seq === undefined ? sentBack !== undefined : announcedSeq !== seq

const isVoidedByPause = ({ view }: CardFacts, { state, passed }: ActionView): boolean =>
  view.paused !== null && state === 'held' && !passed

export const isUndecided = ({ state, passed }: ActionView): boolean =>
  !passed && (state === 'awaiting_approval' || state === 'undo_window' || state === 'held')

/** The actions that can be approved from this subject's card. */
export const openActions = (subject: CardSubject, facts: CardFacts): ActionView[] =>
  facts.actions.filter(
    (action) => isUndecided(action) && !isOtherShowing(subject, action) && !isVoidedByPause(facts, action),
  )

export function actionsOutcome(words: Sentences, subject: CardSubject, facts: CardFacts): string {
  const outcomes = facts.actions.map((action) => {
    const { state, passed, settledBy } = action
    if (isOtherShowing(subject, action)) return action.sentBack ? words.cardSentBack : words.cardAnnouncedAgain
    if (isVoidedByPause(facts, action)) return words.cardPaused
    if (state === 'rejected') return settledBy ? fill(words.cardRejected, { by: settledBy }) : words.cardRejectedBriefly
    if (state === 'superseded') return words.cardSuperseded
    if (state === 'interrupted' && !passed) return words.cardUnknown
    if (state === 'cancelled' || !passed) return words.cardCancelled
    return passed.by ? fill(words.cardApproved, { by: passed.by }) : words.cardPassed
  })
  return [...new Set(outcomes)].join(' ')
}
