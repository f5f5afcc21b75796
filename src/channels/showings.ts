import { fill } from '../core/language/sentences.ts'
import type { Sentences } from '../extended-core.ts'
import type { ActionView } from '../view/types.ts'
import type { Standing } from './lookup.ts'
import type { Subject } from './subjects.ts'

// An action may be put before people more than once, and a card stands for one of those showings.

export const isOtherShowing = ({ seq }: Subject, { announcedSeq, sentBack }: ActionView): boolean =>
  seq === undefined ? sentBack !== undefined : announcedSeq !== seq

const isVoidedByPause = ({ view }: Standing, { state, passed }: ActionView): boolean =>
  view.paused !== null && state === 'held' && !passed

export const isUndecided = ({ state, passed }: ActionView): boolean =>
  !passed && (state === 'awaiting_approval' || state === 'undo_window' || state === 'held')

/** The actions that can be approved from this subject's card. */
export const openActions = (subject: Subject, standing: Standing): ActionView[] =>
  standing.actions.filter(
    (action) => isUndecided(action) && !isOtherShowing(subject, action) && !isVoidedByPause(standing, action),
  )

export function actionsOutcome(words: Sentences, subject: Subject, standing: Standing): string {
  const outcomes = standing.actions.map((action) => {
    const { state, passed, settledBy } = action
    if (isOtherShowing(subject, action)) return action.sentBack ? words.cardSentBack : words.cardAnnouncedAgain
    if (isVoidedByPause(standing, action)) return words.cardPaused
    if (state === 'rejected') return settledBy ? fill(words.cardRejected, { by: settledBy }) : words.cardRejectedBriefly
    if (state === 'superseded') return words.cardSuperseded
    if (state === 'interrupted' && !passed) return words.cardUnknown
    if (state === 'cancelled' || !passed) return words.cardCancelled
    return passed.by ? fill(words.cardApproved, { by: passed.by }) : words.cardPassed
  })
  return [...new Set(outcomes)].join(' ')
}
