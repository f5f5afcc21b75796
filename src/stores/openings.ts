import { openingOf } from '../core/events/opening.ts'
import { emptyView, reduceView } from '../view/reduce.ts'
import { isAmendable, mayGiveOpening } from '../view/reducers/messages.ts'
import type { SessionSummary, SessionView } from '../view/types.ts'
import { searchTextOf } from './listing.ts'

// Before format 3, a session kept its first message as its opening after that was withdrawn or edited.

/** A stored row of events that may have changed an opening holds one of these. Inside a string its quotes would be escaped. */
export const AMENDMENT_MARKS = ['"type":"message_withdrawn"', '"type":"message_edited"']

/** Works out a session's opening from its rows of events, in their order. */
export class OpeningFinder {
  #view: SessionView = emptyView('')
  #isDamaged = false

  /** Whether no later row can change it. */
  get isDone(): boolean {
    const first = this.#view.messages.find(
      (message) => mayGiveOpening(message) && (isAmendable(message) || openingOf(message.text) !== null),
    )
    return this.#isDamaged || (first !== undefined && !isAmendable(first))
  }

  take(row: string): void {
    try {
      this.#view = reduceView(this.#view, JSON.parse(row))
    } catch {
      this.#isDamaged = true
    }
  }

  /** The session's columns with that opening; undefined if they have it, or are damaged. */
  correct(summary: string): { summary: string; searchText: string } | undefined {
    try {
      const stored: SessionSummary = JSON.parse(summary)
      if (stored.opening === this.#view.opening) return undefined
      const corrected = { ...stored, opening: this.#view.opening }
      return { summary: JSON.stringify(corrected), searchText: searchTextOf(corrected) }
    } catch {
      return undefined
    }
  }
}
