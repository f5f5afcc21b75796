import { after, startingWith } from '../words.ts'
import { LEAD_IN, REASON, STOP_VERB, THE_WORK, UNDO_VERB, WAIT_VERB } from './english.ts'
import { leadingPhrase } from './phrasebook.ts'

/** The words for stopping that a message opens with. */
export interface Opening {
  /** The strongest of them. */
  verb?: Verb
  /** Whether one of them ended its clause, so that what follows is not its object. */
  isComplete: boolean
  /** The first words that say anything else. */
  rest: string
}

/** From the weakest to the strongest. */
const VERBS = ['alone', 'wait', 'stop', 'undo'] as const
type Verb = (typeof VERBS)[number]

const ENGLISH_VERBS = [
  ['stop', STOP_VERB],
  ['wait', WAIT_VERB],
  ['undo', UNDO_VERB],
] as const

const BREAK = startingWith('[.?,], and')
const EMOJI = /^\p{Extended_Pictographic} /u

/** Reads from the start for as long as there are only words for stopping, and words that go with them. */
export function readOpening(words: string): Opening {
  const opening: Opening = { isComplete: false, rest: words }
  while (opening.rest !== '' && advance(opening));
  return opening
}

function advance(opening: Opening): boolean {
  const { rest } = opening
  const pass = (pattern: RegExp): boolean => {
    const match = pattern.exec(rest)
    if (match) opening.rest = rest.slice(match[0].length)
    return match !== null
  }
  for (const [verb, pattern] of ENGLISH_VERBS) {
    if (!pass(pattern)) continue
    opening.rest = after(THE_WORK, opening.rest)
    return note(opening, verb)
  }
  if (pass(BREAK)) {
    opening.isComplete = opening.verb !== undefined
    return true
  }
  if (pass(REASON) || pass(LEAD_IN) || pass(EMOJI)) return true
  const phrase = leadingPhrase(rest)
  if (!phrase) return false
  opening.rest = phrase.rest
  return phrase.kind === 'filler' || note(opening, phrase.kind)
}

function note(opening: Opening, verb: Verb): true {
  if (!opening.verb || VERBS.indexOf(verb) > VERBS.indexOf(opening.verb)) opening.verb = verb
  return true
}
