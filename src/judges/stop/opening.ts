import { after, startingWith } from '../words.ts'
import { LEAD_IN, REASON, STOP_VERB, THE_WORK, UNDO_VERB, WAIT_VERB } from './english.ts'
import { TAKES_FLOOR } from './floor.ts'
import { leadingPhrase } from './phrasebook.ts'

/** From the weakest to the strongest. `alone` is a stop only as the whole message. */
const VERBS = ['alone', 'wait', 'stop', 'undo'] as const
type Verb = (typeof VERBS)[number]

/** The words for stopping that a message opens with. */
export interface Opening {
  /** The strongest of them. */
  verb?: Verb
  isEnglish: boolean
  /** Whether one of them ended its clause, so that what follows is not its object. */
  isComplete: boolean
  /** The words that were read, and the first that say anything else. */
  read: string
  rest: string
}

interface Step {
  rest: string
  verb?: Verb
  isEnglish?: boolean
  isBreak?: boolean
}

const ENGLISH_VERBS = [
  ['stop', TAKES_FLOOR],
  ['stop', STOP_VERB],
  ['wait', WAIT_VERB],
  ['undo', UNDO_VERB],
] as const

const BREAK = startingWith('[.?,], and')
/** Fillers in Czech and French, but not in "to cancel" and "non stop". */
const ENGLISH_BEFORE_VERB = startingWith('to, non')
const PADDING = [REASON, LEAD_IN, /^\p{Extended_Pictographic} /u]

/** Reads from the start for as long as there are only words for stopping, and words that go with them. */
export function readOpening(words: string): Opening {
  const opening: Opening = { isEnglish: false, isComplete: false, read: '', rest: words }
  for (let step = nextStep(words); step; step = nextStep(step.rest)) {
    opening.rest = step.rest
    opening.isEnglish ||= step.isEnglish === true
    if (step.isBreak && opening.verb) opening.isComplete = true
    if (step.verb && VERBS.indexOf(step.verb) > VERBS.indexOf(opening.verb ?? 'alone')) opening.verb = step.verb
    opening.verb ??= step.verb
  }
  return { ...opening, read: words.slice(0, words.length - opening.rest.length) }
}

/** The longer reading wins: "no importa" is Spanish, though "no" is English too. */
function nextStep(words: string): Step | undefined {
  const english = englishStep(words)
  const phrase = leadingPhrase(words)
  if (!phrase || (english && english.rest.length <= phrase.rest.length)) return english
  if (ENGLISH_BEFORE_VERB.test(words) && englishStep(phrase.rest)?.verb) return english
  return { rest: phrase.rest, verb: phrase.kind === 'filler' || phrase.kind === 'work' ? undefined : phrase.kind }
}

function englishStep(words: string): Step | undefined {
  if (BREAK.test(words)) return { rest: words.replace(BREAK, ''), isBreak: true }
  for (const [verb, pattern] of ENGLISH_VERBS) {
    if (pattern.test(words)) return { rest: after(THE_WORK, words.replace(pattern, '')), verb, isEnglish: true }
  }
  const padding = PADDING.find((pattern) => pattern.test(words))
  return padding && { rest: words.replace(padding, '') }
}
