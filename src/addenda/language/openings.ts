import { LEARNT_KINDS } from './classifier.ts'
import { type Clause, partsOf } from './clauses.ts'
import type { Due } from './dates.ts'
import { CLEAR_KIND_SHARE, liesAhead } from './overrule.ts'
import { words as pattern } from './pattern.ts'
import { contentOf, type Subject, termsOf } from './subject.ts'
import { tag } from './tagger.ts'
import { looksBack } from './tense.ts'
import { setOf, TIME_NOUNS } from './vocabulary.ts'

/** How a thing was left open. */
export const KINDS = [...LEARNT_KINDS, 'deadline', 'request', 'idea'] as const
export type Kind = (typeof KINDS)[number]

/** Words that leave something open. */
export interface Opening extends Subject {
  kind: Kind
  /** How surely they do, from 0 to 1. */
  promise: number
  due?: Due
  /** Whether it could well be of another kind. */
  isKindDoubtful?: boolean
}

/** The promise of a reminder that the person asked for. No guess reaches it. */
export const ASKED_FOR = 1

type FindDue = (text: string) => Due | undefined

const REMINDER = pattern(
  '(?:remind me|(?:do not let me|^do not|must not|can not) forget|(?:need|have) to remember|^remember) to',
  'remind me (?!how|what|where|when|who|which|why)(?:\\S+ ){1,4}to|^make sure (?:that )?i|help me remember (?:that|to)',
  '^(?:todo|to do|to-do|note to self|reminder) :',
)
/** Without a date, "remind me about the rules" asks for an answer now. */
const REMINDER_IF_DATED = pattern('remind me (?:about|of|that)')
const REQUEST = pattern('^~(?:(?:can|could|would|will) you|please)')
const FOR_LATER = pattern('later|(?:when|if) you (?:get|have) (?:the |a )?(?:time|chance)|when you can|at some point')
const IDEA = pattern('(?:later|someday|one day) we (?:could|can|should)|we (?:could|can|should) .* (?:later|someday)')
/** A baby that is due is an occasion. */
const DEADLINE = pattern(
  '(?<!baby .*)due(?! to)|overdue|deadline|expires?|runs? out|closes|(?:wants|needs|expects) .*\\bby',
)
const OWN_PROMISE = pattern('WE(?:will|shall|promise to)|i am ~going to|^will(?! (?:you|it|the|this|that|i|we) )')
const BANTER = pattern('i will (?:take (?:that|it|this) (?:as|in)|take your word|see myself|leave (?:that|it) to you)')
const OWN_WORK = pattern('i am ~(?:working on|building|writing)')

/** Unlike "on Friday", which may be the day on which somebody fell ill. */
const SURELY_AHEAD = pattern('tomorrow|next|(?:to|for|till|until) (?:\\w+ \\d\\w*|\\w+day|the \\d\\w+)')
const BEFORE_A_DEED = /^(?:to|will|shall|should|must|not|you|please)$/
const LIGHT_VERBS = setOf('be have need want go try remind forget remember let mean')

const SURE_ENOUGH_IF_PUT_OFF = 0.8
const SURE_ENOUGH_FOR_AN_IDEA = 0.6
/** Words that are less sure than this could reach no threshold worth setting. */
const LEAST_PROMISE = 0.1
/** With neither a date nor a clear kind, it is often only background. */
const WORTH_OF_THE_VAGUE = 0.6

function dueOf(text: string, kind: Kind, findDue: FindDue): Due | undefined {
  // An illness or a fault is not due on the day that is named with it.
  if (kind === 'health' || kind === 'problem') return undefined
  const dates = partsOf(text).flatMap((part) => {
    const due = findDue(part)
    return due && !looksBack(tag(part)) ? [due] : []
  })
  // With two dates, nobody could tell which of them "that is in 3 days" means.
  return dates[0] && { ...dates[0], exact: dates[0].exact && dates.length === 1 }
}

/** "I can't sleep" names no thing but is about one, and a reminder counts however common its noun is. */
function standInsFor({ words, kind, plain }: Clause): string[] {
  if (REMINDER.test(plain)) {
    return words.flatMap(({ pos, lemma }) => (pos === 'NOUN' && !TIME_NOUNS.has(lemma) ? [lemma] : []))
  }
  return (kind === 'health' || kind === 'feeling') && words[0]?.text === 'i' ? contentOf(words) : []
}

/** What is to be done, and the things that follow it first: "send the draft" is about the draft, whoever asked. */
function subjectOf(clause: Clause): Subject {
  const { words, terms } = clause
  const at = words.findIndex(
    ({ pos, lemma }, index) =>
      pos === 'VERB' && !LIGHT_VERBS.has(lemma) && BEFORE_A_DEED.test(words[index - 1]?.text ?? ''),
  )
  const objects = at < 0 ? [] : termsOf(words.slice(at + 1))
  const things = terms.length > 0 ? terms : standInsFor(clause)
  return { verb: words[at]?.lemma, terms: [...new Set([...objects, ...things])] }
}

/** The odds are squared and divided by this: a miss costs nothing that the person sees, and a stray addendum does. */
const CAUTION = 5
const MOST_GUESSED = 0.99

function promiseOf({ open, over }: Clause): number {
  const probability = open * (1 - over)
  return Math.min(MOST_GUESSED, probability ** 2 / (probability ** 2 + CAUTION * (1 - probability) ** 2))
}

type Finding = Pick<Opening, 'kind' | 'promise' | 'isKindDoubtful'> | undefined

function inPersonsWords(clause: Clause, findDue: FindDue): Finding {
  const { plain, text, kind, kindShare } = clause
  if (REMINDER.test(plain) || (REMINDER_IF_DATED.test(plain) && findDue(text)))
    return { kind: 'task', promise: ASKED_FOR }
  if (REQUEST.test(plain) && (FOR_LATER.test(plain) || (/\bby\b/.test(plain) && findDue(text)))) {
    return { kind: 'request', promise: SURE_ENOUGH_IF_PUT_OFF }
  }
  const promise = promiseOf(clause)
  if (kind === 'health' && SURELY_AHEAD.test(plain) && findDue(text)) return { kind: 'occasion', promise }
  const isDeadline = liesAhead(kind) && DEADLINE.test(plain)
  return isDeadline ? { kind: 'deadline', promise } : { kind, promise, isKindDoubtful: kindShare < CLEAR_KIND_SHARE }
}

/** An agent's worries and dates are not the person's. Only what it takes on itself is open. */
function inAgentsWords(clause: Clause, findDue: FindDue): Finding {
  const { plain, text, kind } = clause
  if (plain.endsWith(':') || BANTER.test(plain)) return undefined
  if (IDEA.test(plain)) return { kind: 'idea', promise: SURE_ENOUGH_FOR_AN_IDEA }
  if (OWN_PROMISE.test(plain)) {
    const isPutOff = !/\b(?:not|if)\b/.test(plain) && (FOR_LATER.test(plain) || findDue(text) !== undefined)
    return { kind: 'task', promise: Math.max(promiseOf(clause), isPutOff ? SURE_ENOUGH_IF_PUT_OFF : 0) }
  }
  return kind === 'project' && OWN_WORK.test(plain) ? { kind, promise: promiseOf(clause) } : undefined
}

export function openingOf(clause: Clause, by: 'person' | 'agent', findDue: FindDue): Opening | undefined {
  if (!clause.isEnglish) return undefined
  const found = by === 'person' ? inPersonsWords(clause, findDue) : inAgentsWords(clause, findDue)
  if (!found || found.promise < LEAST_PROMISE) return undefined
  const due = dueOf(clause.text, found.kind, findDue)
  const promise = found.promise * (found.isKindDoubtful && !due ? WORTH_OF_THE_VAGUE : 1)
  return { ...found, ...subjectOf(clause), promise, due }
}
