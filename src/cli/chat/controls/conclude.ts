import { type Citable, citing, evidenceId, NOTHING_CITABLE } from '../../../core/state/evidence.ts'
import { earlierNote } from '../../../view/wording/evidence.ts'
import { plural } from '../../terminal/layout.ts'
import type { Conversation } from '../conversation.ts'
import { evidenceLine } from '../display/cards.ts'
import { type Control, firstWord, oneOf } from './control.ts'

/** The ids that `/conclude` last listed, until it has recorded a verdict. */
const listings = new WeakMap<Conversation, string[]>()

/** Without a list, the cards on the screen are what the person has seen. */
function shownIds(conversation: Conversation): string[] {
  const { actions = [], questions = [] } = conversation.snapshot.view ?? {}
  const settled = [...actions.filter(({ endedAt }) => endedAt), ...questions.filter(({ answer }) => answer)]
  return listings.get(conversation) ?? settled.map(({ id }) => id)
}

function listOf({ latest, earlierCount }: Citable): string {
  const title = `The verdict will rest on ${plural(latest.length, 'result')}:`
  return [title, ...latest.map(evidenceLine), earlierNote(earlierCount)].filter(Boolean).join('\n')
}

function outcomeIn(argument: string, outcomes: readonly string[]): string {
  // A configured outcome may be several words.
  const named = outcomes.filter((each) => `${argument} `.startsWith(`${each} `))
  return named.sort().at(-1) ?? oneOf(outcomes, firstWord(argument)[0])
}

export const conclude: Control = {
  verb: 'conclude',
  usage: 'OUTCOME [RATIONALE]',
  summary: 'record your verdict',
  choices: (_, { info }) => info.outcomes,
  async run(argument, { conversation, offer, show }) {
    const { client, info, id } = conversation
    const view = conversation.exists ? await conversation.current() : undefined
    const citable = view?.citable ?? NOTHING_CITABLE
    const ids = citable.latest.map(evidenceId)
    const list = (): void => {
      listings.set(conversation, ids)
      if (ids.length > 0) show(listOf(citable))
    }
    if (!argument && offer) {
      const recommended = view?.recommendation
      list()
      return offer(`/conclude ${recommended ? `${recommended.outcome} ${recommended.rationale}` : ''}`)
    }
    const outcome = outcomeIn(argument, info.outcomes)
    const shown = shownIds(conversation)
    // A pipe has nobody to ask, and prints the list with the verdict.
    if (offer && ids.some((each) => !shown.includes(each))) {
      list()
      show('Nothing is recorded yet, since you had not been shown all of these. Press Enter to record it.')
      return offer(`/conclude ${argument}`)
    }
    await conversation.begin()
    await client.conclude(id, { outcome, rationale: argument.slice(outcome.length).trim(), ...citing(citable.latest) })
    listings.delete(conversation)
  },
}
