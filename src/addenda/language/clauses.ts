import { classify, LIKELY, type Verdict } from './classifier.ts'
import { featuresOf } from './features.ts'
import { isAsked, overrule } from './overrule.ts'
import learnt from './sentences.weights.json' with { type: 'json' }
import { termsOf } from './subject.ts'
import { tag, type Word } from './tagger.ts'

/** A sentence, or a part of one, with the classifier's verdict on it. */
export interface Clause extends Verdict {
  text: string
  words: Word[]
  /** The words in lower case, with one space between them. */
  plain: string
  terms: string[]
  isQuestion: boolean
  isEnglish: boolean
}

export const MOST_QUOTE_CHARS = 220
const MOST_CLAUSE_CHARS = 400

const CLAUSE_BREAK =
  /; | [-–—] |\.{2,} ?|,? but |(?:,? (?:and(?! I (?:are|were|have been)\b)|so|because|then)|,) (?=(?:i|we|my|it|now|they|he|she|our|his|her)\b)/i
const QUESTION_AT_THE_END =
  /(?:[,;:]| [-–—]|,? so|,? and) (?=(?:(?:can|could|would|do) you|(?:can|should|do) (?:i|we)|is (?:it|that|there)|what'?s?|how|any|which)\b[^,]*$)/i
const ONLY_A_DATE =
  /^(?:it|that)(?:['’]?s| is| starts| will be) (?:due\b|tomorrow|next |(?:on |this )?(?:\w+day|the \d|\d))[^?]{0,30}$/i

/** Hurried English has up to a third of words that the language model does not know, and other languages over half. */
const LEAST_SHARE_OF_ENGLISH = 0.6
const NO_VERDICT: Verdict = { open: 0, over: 0, kind: 'task', kindShare: 0 }

/** Below this, a verdict is not worth a closer look. */
const FAINT = 0.15

function areEnglish(words: readonly Word[]): boolean {
  const spelt = words.filter(({ text }) => /^\p{L}+$/u.test(text))
  return spelt.filter((word) => word.isEnglish).length >= spelt.length * LEAST_SHARE_OF_ENGLISH
}

function clauseOf(text: string): Clause {
  const tokens = tag(text)
  const words = tokens.filter((word) => !/^[.,!\s]+$/.test(word.text))
  const plain = words.map((word) => word.text).join(' ')
  const isEnglish = areEnglish(words)
  const verdict = isEnglish ? overrule(classify(learnt.weights, featuresOf(tokens)), words, plain) : NO_VERDICT
  return {
    ...verdict,
    text,
    words,
    plain,
    isEnglish,
    terms: termsOf(words),
    isQuestion: text.includes('?') || isAsked(plain),
  }
}

export const partsOf = (sentence: string): string[] =>
  sentence.split(CLAUSE_BREAK).filter((text) => text.trim() !== '' && text.length <= MOST_CLAUSE_CHARS)

const isMatter = ({ open, over, terms, plain }: Clause): boolean =>
  Math.max(open, over) >= LIKELY && terms.length > 0 && !/\b(?:it|them|they|he|she|his|her)\b/.test(plain)

/** Two matters in one sentence are kept apart, so that one that is done is not brought up with the other. */
function mattersIn(statement: string): Clause[] {
  const parts = partsOf(statement)
  if (statement.length > MOST_QUOTE_CHARS) return parts.map(clauseOf)
  const whole = clauseOf(statement)
  if (parts.length < 2 || Math.max(whole.open, whole.over) < FAINT) return [whole]
  const clauses = parts.map(clauseOf)
  const matters = clauses.filter(isMatter)
  const open = matters.filter((matter) => matter.open > matter.over)
  const isMixed = open.length > 0 && open.length < matters.length
  return isMixed || open.filter(({ kind }) => kind === 'task').length > 1 ? clauses : [whole]
}

/** What a sentence states, apart from what it goes on to ask. */
function clausesOfOne(sentence: string): Clause[] {
  const tail = QUESTION_AT_THE_END.exec(sentence)
  if (!tail) return mattersIn(sentence)
  return [sentence.slice(0, tail.index), sentence.slice(tail.index + tail[0].length)].flatMap(mattersIn)
}

/** A sentence that only gives the date of the one before it is read as part of that one. */
export function clausesOf(sentences: readonly string[]): Clause[] {
  const joined: string[] = []
  for (const sentence of sentences) {
    const isItsDate = ONLY_A_DATE.test(sentence) && /[.!]$/.test(joined.at(-1) ?? '')
    joined.push(isItsDate ? `${joined.pop()} ${sentence}` : sentence)
  }
  return joined.flatMap(clausesOfOne)
}
