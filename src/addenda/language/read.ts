import { dueIn } from './dates.ts'
import { type Ending, endingOf } from './endings.ts'
import { type Clause, type Opening, openingOf } from './openings.ts'
import { proseOf } from './prose.ts'
import { contentOf, termsOf } from './subject.ts'
import { sentencesOf, tag } from './tagger.ts'
import { FEELINGS } from './vocabulary.ts'

/** A message, or a reply of the agent. */
export interface Utterance {
  by: 'person' | 'agent'
  /** The id of the message or the turn. */
  id: string
  turn: number
  atMs: number
  text: string
}

/** What one clause says. */
export interface Remark {
  /** The writer's own words, enough of them to be understood later. */
  quote: string
  terms: string[]
  emotion: number
  opening?: Opening
  ending?: Ending
}

export interface Reading {
  remarks: Remark[]
  /** The base forms of its words, but for the commonest. */
  content: string[]
  hasCode: boolean
}

const MOST_SENTENCES = 60
const MOST_QUOTE_CHARS = 220
const MOST_CLAUSE_CHARS = 400
const CLAUSE_BREAK =
  /; | [-–—] |\.{2,} ?|,? but |(?:,? (?:and|so|because|then)|,) (?=(?:i|we|my|it|now|can you|could you)\b)/i

/** An agent's worries and dates are not the person's, and its "I'll" is mostly a preface to the reply itself. */
function isAgentsOwn({ kind, due }: Opening, clause: Clause, isLast: boolean): boolean {
  if (kind !== 'task' && kind !== 'idea' && kind !== 'waiting' && kind !== 'problem') return false
  if (!/\b(?:i|we)\b|^(?:will|might|just) /.test(clause.plain) || clause.plain.endsWith(':')) return false
  if (due !== undefined || /\b(?:later|still|yet|get back)\b/.test(clause.plain)) return true
  return isLast && !/\bi (?:need to|have to|am trying to)\b/.test(clause.plain)
}

function clausesOf(sentence: string, writtenMs: number, timeZone: string): (Clause & { text: string })[] {
  const parts = sentence.split(CLAUSE_BREAK).filter((text) => text.trim() !== '' && text.length <= MOST_CLAUSE_CHARS)
  return parts.map((text) => {
    const words = tag(text).filter((word) => !/^[.,!\s]+$/.test(word.text))
    const plain = words.map((word) => word.text).join(' ')
    const isQuestion =
      text.includes('?') ||
      /^(?:how|what|why|where|(?:do|did|is|are|should|can|have) (?:i|you|we|it|there)) /.test(plain)
    return { text, words, plain, isQuestion, due: () => dueIn(text, writtenMs, timeZone) }
  })
}

const emotionOf = ({ words }: Clause): number =>
  Math.max(0, ...words.map(({ text }) => (Object.hasOwn(FEELINGS, text) ? (FEELINGS[text] ?? 0) : 0)))

export function read({ by, text, atMs }: Pick<Utterance, 'by' | 'text' | 'atMs'>, timeZone: string): Reading {
  const sentences = proseOf(text).flatMap(sentencesOf).slice(0, MOST_SENTENCES)
  const reading: Reading = { remarks: [], content: [], hasCode: /^(?:```|~~~)/m.test(text) }
  let earlier: { sentence: string; terms: string[] } | undefined
  for (const [index, sentence] of sentences.entries()) {
    for (const clause of clausesOf(sentence, atMs, timeZone)) {
      const terms = termsOf(clause.words)
      let quote = sentence.length <= MOST_QUOTE_CHARS ? sentence : clause.text
      let opening = openingOf(clause)
      if (opening && by === 'agent' && !isAgentsOwn(opening, clause, index >= sentences.length - 3)) opening = undefined
      const ending = opening ? undefined : endingOf(clause)
      if (opening?.pointsBack && earlier) {
        opening = { ...opening, terms: earlier.terms }
        if (earlier.sentence !== sentence) quote = `${earlier.sentence} ${sentence}`
      }
      if (quote.length > MOST_QUOTE_CHARS) opening = undefined
      reading.remarks.push({ quote, terms: opening?.terms ?? terms, emotion: emotionOf(clause), opening, ending })
      reading.content.push(...contentOf(clause.words))
      if (terms.length > 0) earlier = { sentence, terms }
    }
  }
  return reading
}
