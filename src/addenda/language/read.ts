import { dueIn } from './dates.ts'
import { type Ending, endingOf } from './endings.ts'
import { DEFERRED } from './lasting.ts'
import { type Clause, type Opening, openingOf } from './openings.ts'
import { proseOf } from './prose.ts'
import { contentOf, termsOf } from './subject.ts'
import { sentencesOf, tag } from './tagger.ts'
import { emotionOf } from './vocabulary.ts'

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
  /; | [-–—] |\.{2,} ?|,? but |(?:,? (?:and(?! I (?:are|were|have been)\b)|so|because|then)|,) (?=(?:i|we|my|it|now|can you|could you|they|he|she|our|his|her)\b)/i

/** "I sent the draft that was due on Friday" sets no deadline. */
const MAY_BE_OVER = new Set(['deadline', 'health', 'feeling'])
const AGENTS_KINDS = new Set(['task', 'project', 'idea', 'waiting', 'problem'])

/** An agent's worries and dates are not the person's, and its "I'll" is mostly a preface to the reply itself. */
function agentsOpeningOf(clause: Clause, isLast: boolean): Opening | undefined {
  const { plain } = clause
  const isOwn = /\b(?:i|we)\b|^(?:will|might|just) /.test(plain) && !plain.endsWith(':')
  const opening = isOwn ? openingOf(clause) : undefined
  if (!opening || !AGENTS_KINDS.has(opening.kind)) return undefined
  if (opening.due || DEFERRED.test(plain)) return opening
  if (!isLast || /\bi (?:need to|have to|am trying to)\b/.test(plain)) return undefined
  return opening.kind === 'project' && !opening.verb ? opening : { ...opening, span: 'passing' }
}

function clausesOf(
  sentence: string,
  writtenMs: number,
  timeZone: string,
): (Omit<Clause, 'earlierTerms'> & { text: string })[] {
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

function remarkOf(clause: Clause, by: Utterance['by'], isLast: boolean): Omit<Remark, 'quote'> {
  const opening = by === 'agent' ? agentsOpeningOf(clause, isLast) : openingOf(clause)
  const ending = !opening || MAY_BE_OVER.has(opening.kind) ? endingOf(clause) : undefined
  const emotion = emotionOf(clause.words)
  return opening && (!ending || ending.kind === 'deed')
    ? { terms: opening.terms, emotion, opening }
    : { terms: termsOf(clause.words), emotion, ending }
}

export function read({ by, text, atMs }: Pick<Utterance, 'by' | 'text' | 'atMs'>, timeZone: string): Reading {
  const sentences = proseOf(text).flatMap(sentencesOf).slice(0, MOST_SENTENCES)
  const reading: Reading = { remarks: [], content: [], hasCode: /^(?:```|~~~)/m.test(text) }
  let earlier = { sentence: '', terms: [] as string[] }
  for (const [index, sentence] of sentences.entries()) {
    const parts = clausesOf(sentence, atMs, timeZone).map((clause) => {
      const remark = remarkOf({ ...clause, earlierTerms: earlier.terms }, by, index >= sentences.length - 3)
      const before = remark.opening?.pointsBack && earlier.sentence !== sentence ? earlier.sentence : ''
      if (remark.terms.length > 0 && !remark.opening?.pointsBack) earlier = { sentence, terms: remark.terms }
      reading.content.push(...contentOf(clause.words))
      return { remark, before, text: clause.text }
    })
    // Two matters in one sentence are quoted apart, so that one that is done is not brought up with the other.
    const matters = parts.filter(({ remark: { opening, ending, terms } }) =>
      opening ? !opening.pointsBack && terms.length > 0 : ending?.kind === 'settled' && terms.length > 0,
    )
    for (const { remark, before, text } of parts) {
      const isApart = sentence.length > MOST_QUOTE_CHARS || (matters.length > 1 && !remark.opening?.pointsBack)
      const quote = `${before} ${isApart ? text : sentence}`.trim()
      reading.remarks.push({ ...remark, quote, opening: quote.length > MOST_QUOTE_CHARS ? undefined : remark.opening })
    }
  }
  return reading
}
