import { type Clause, clausesOf, MOST_QUOTE_CHARS } from './clauses.ts'
import { type Due, dueIn } from './dates.ts'
import { type Ending, endingOf } from './endings.ts'
import { type Opening, openingOf } from './openings.ts'
import { words as pattern } from './pattern.ts'
import { proseOf } from './prose.ts'
import { contentOf } from './subject.ts'
import { isPast, sentencesOf } from './tagger.ts'
import { isMedical } from './themes.ts'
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
  /** The base forms of its words, but for the commonest. */
  content: string[]
  emotion: number
  opening?: Opening
  ending?: Ending
}

export interface Reading {
  remarks: Remark[]
  /** The base forms of its words, but for the commonest. */
  content: string[]
  /** Whether it leaves nothing of the message that it answers: it has the code, or exposes a scam. */
  settles: boolean
  /** A time to come that the person names. */
  due?: Due
  /** Whether it leans on the exchange before it, as "Is that normal?" does. */
  goesOn: boolean
  /** Whether it asks for anything. */
  asks: boolean
  /** Whether it tells of anything that has happened. */
  recounts: boolean
  /** Whether it asks for words that the person will send or say as their own. */
  wantsWording: boolean
  isAboutHealth: boolean
  /** Whether the agent consoles or raises the alarm, which tells of distress that the person put calmly. */
  showsConcern: boolean
}

const MOST_SENTENCES = 60

const POINTS_BACK = pattern(
  '^(?:(?:and|but|so|now) )?(?:it|its|that|they|he|she|his|her|their)',
  '^(?:i|we) (?:(?!(?:the|my|our|an?) )\\w+ ){1,5}(?:it|them|him)',
)

const RECOUNTS = pattern('was|were|had|yesterday|now|after|finally|at last|phew|thank (?:god|goodness)|(?:is|are) in$')
const GOES_ON = pattern(
  'it|its|that|this|they|them|he|she|him|his|her|there|those|then|^(?:and|but|so|also|ok|okay|yes|no|what (?:if|about))',
)
const WANTS_WORDING = pattern(
  '(?:^(?:(?:please|now|ok|and) )?|(?:you|me|please) )(?:draft|word|reword|rephrase|compose|reply to)(?! (?:is|due|by))',
  'write (?:\\S+ ){0,3}(?:text|e-?mail|message|msg|note|notice|letter|card|reply|demand|request|apology|complaint)',
  '(?:how|what) (?:(?:do|can|should) )?i (?:say|tell|word|reply|answer|write|put)',
  '(?:^|need to |help me )(?:an? )?(?:text|e-?mail|message) (?:to|for|my)',
)

const EXPOSES = pattern('(?:is|like) ~(?:(?!not |no |unlikely )\\S+ ){0,4}(?:scam|phishing)')
const CONCERN = pattern(
  '^(?:oh )?i am (?:(?:so|very|really) sorry|sorry(?:$| (?:to hear|that|you|he|she|they|this|it|for your|about your)))',
  '^(?:that|it) (?:must|sounds) (?:\\S+ ){0,3}(?:hard|hurt|stung|awful|painful|frightening|scary|upsetting|exhausting)',
  '(?:call|ring) (?:911|999|112|000|111|an ambulance|emergency)',
)

/** A share, since a long text about anything may "keep an eye" on a "pain point". */
const MEDICAL_SHARE = 0.08

/** "It is due on Friday" is of little use later if nothing says what "it" is. */
const WORTH_OF_THE_UNCLEAR = 0.6

/** An opening that leans on the clause before it is quoted with that clause. */
function inContext(opening: Opening, clause: Clause, earlier?: Clause): Pick<Remark, 'quote' | 'terms' | 'opening'> {
  const { text, plain } = clause
  const { terms } = opening
  if (terms.length > 0 && !POINTS_BACK.test(plain)) return { quote: text, terms, opening }
  const quote = `${earlier?.text}${/[.!?…]$/.test(earlier?.text ?? '') ? '' : '.'} ${text}`
  if (!earlier || quote.length > MOST_QUOTE_CHARS) {
    return { quote: text, terms, opening: { ...opening, promise: opening.promise * WORTH_OF_THE_UNCLEAR } }
  }
  const both = [...new Set([...earlier.terms, ...terms])]
  return { quote, terms: both, opening: { ...opening, terms: both } }
}

/** Parsing dates is the dearest part of reading, and several rules ask about the same words. */
function dueFinder(writtenMs: number, timeZone: string): (words: string) => Due | undefined {
  const found = new Map<string, Due | undefined>()
  return (words) => {
    if (!found.has(words)) found.set(words, dueIn(words, writtenMs, timeZone))
    return found.get(words)
  }
}

export function read({ by, text, atMs }: Pick<Utterance, 'by' | 'text' | 'atMs'>, timeZone: string): Reading {
  const clauses = clausesOf(proseOf(text).flatMap(sentencesOf).slice(0, MOST_SENTENCES))
  const findDue = dueFinder(atMs, timeZone)
  const remarks = clauses.map((clause, index): Remark => {
    const remark = {
      quote: clause.text,
      terms: clause.terms,
      content: contentOf(clause.words),
      emotion: emotionOf(clause.words),
      ending: endingOf(clause),
    }
    const isQuotable = clause.text.length <= MOST_QUOTE_CHARS
    const opening = isQuotable ? openingOf(clause, by, findDue) : undefined
    if (!opening) return remark
    const earlier = clauses.slice(Math.max(0, index - 2), index).findLast(({ terms }) => terms.length > 0)
    return { ...remark, ...inContext(opening, clause, earlier) }
  })
  const says = (phrase: RegExp): boolean => clauses.some(({ plain }) => phrase.test(plain))
  const content = remarks.flatMap((remark) => remark.content)
  return {
    remarks,
    content,
    settles: by === 'agent' && (/^(?:```|~~~)/m.test(text) || says(EXPOSES)),
    due:
      by === 'person'
        ? clauses
            .values()
            .map((clause) => findDue(clause.text))
            .find(Boolean)
        : undefined,
    asks: clauses.some(({ isQuestion }) => isQuestion),
    recounts: clauses.some(({ words, plain }) => words.some(isPast) || RECOUNTS.test(plain)),
    goesOn: says(GOES_ON),
    wantsWording: by === 'person' && says(WANTS_WORDING),
    showsConcern: by === 'agent' && says(CONCERN),
    isAboutHealth: content.filter(isMedical).length > content.length * MEDICAL_SHARE,
  }
}
