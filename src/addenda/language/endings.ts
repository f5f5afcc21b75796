import { CALLED_OFF, NOT_YET, SETTLED, SOLVED } from './cues.ts'
import type { Clause } from './openings.ts'
import { type Subject, termsOf } from './subject.ts'
import type { Word } from './tagger.ts'
import { setOf } from './vocabulary.ts'

/** Words that may say that something is over. Without terms, they point at what was last spoken of. */
export interface Ending extends Subject {
  /** `deed` ends only a topic with the same verb: "I printed the draft" doesn't send it. */
  kind: 'settled' | 'solved' | 'deed'
}

const FINISHING_VERBS = setOf(`
  finish complete do send submit pay book file renew fix solve resolve sort merge deliver publish ship buy order mail
  email post return sign schedule handle receive pass repair replace`)
const TALKING_VERBS = setOf('call phone ring text talk speak see visit meet')

const isPast = ({ text, lemma, pos }: Word): boolean =>
  /^(?:VERB|AUX|ADJ)$/.test(pos) &&
  !/^(?:be|have)$/.test(lemma) &&
  (text.endsWith('ed') || (text !== lemma && !/(?:ing|s)$/.test(text)))

/** "Call Mum" is done by "I spoke to Mum". */
export const deedOf = (verb: string | undefined): string | undefined =>
  verb && TALKING_VERBS.has(verb) ? 'call' : verb

export function endingOf({ words, plain, isQuestion }: Clause): Ending | undefined {
  if (isQuestion) return undefined
  const terms = termsOf(words)
  if (CALLED_OFF.test(plain) && !/not (?:let me )?forget/.test(plain)) return { kind: 'settled', terms }
  if (NOT_YET.test(plain)) return undefined
  if (SOLVED.test(plain)) return { kind: 'solved', terms }
  const verb = words.find(isPast)?.lemma
  if (SETTLED.test(plain) || (verb && FINISHING_VERBS.has(verb))) return { kind: 'settled', terms, verb }
  return verb ? { kind: 'deed', terms, verb } : undefined
}
