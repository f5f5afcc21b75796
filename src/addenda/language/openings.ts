import { COMPLAINT, CUES, type Cue, type Kind } from './cues.ts'
import type { Due } from './dates.ts'
import { isOfLife } from './fields.ts'
import { DEFERRED, type Span, spanOf } from './lasting.ts'
import { newsOf } from './news.ts'
import { words as pattern } from './pattern.ts'
import { type Subject, termsOf } from './subject.ts'
import type { Word } from './tagger.ts'
import { IDLE_VERBS, OCCASIONS } from './vocabulary.ts'

/** Words that leave something open. */
export interface Opening extends Subject {
  kind: Kind
  span: Span
  promise: number
  /** How clear the next step is. */
  action: number
  due?: Due
  /** Whether it is about what was named before it, as in "I will send it". */
  pointsBack?: boolean
}

export interface Clause {
  words: Word[]
  /** The words in lower case, with one space between them. */
  plain: string
  isQuestion: boolean
  /** The things that the message named last before it. */
  earlierTerms: string[]
  /** Found on demand, since parsing dates is the dearest part. */
  due(): Due | undefined
}

/** Before a cue, these make it something that may never be, or somebody else's words. */
const UNREAL = pattern(
  'if|unless|whether|suppose|imagine|pretend|not|never|whenever|how|what|why|where|which|who|when|case|thought|mean|means|let us say',
)
const CONDITIONAL = pattern('^if|brb|unless|otherwise|in case|every time|always|usually|manually|then (?:i|we) have to')
const FOR_LATER = pattern('later|(?:when|if) you (?:get|have) (?:the |a )?(?:time|chance)|when you can|at some point')
const LONG_AGO = pattern('used to|(?:years?|months) ago|last year|as a (?:child|kid)|no|you|your|people')
const POINTS_BACK = /^(?:it|them|that|this|those|these|one|so)$/

const LASTING_PROBLEM_PROMISE = 0.7

function isMeant({ kind, promise }: Cue, before: string, clause: Clause): boolean {
  const { plain, isQuestion } = clause
  const isReminder = promise === 1
  if (isQuestion && !isReminder && kind !== 'request') return false
  if (UNREAL.test(before) || (!isReminder && CONDITIONAL.test(plain))) return false
  if (kind === 'health') return !LONG_AGO.test(plain)
  if (kind === 'deadline') return /deadline|due soon|overdue/.test(plain) || clause.due() !== undefined
  return kind !== 'request' || FOR_LATER.test(plain) || (/\bby\b/.test(plain) && clause.due() !== undefined)
}

/** "I can't sleep" names no thing, but is about one. */
function ailmentIn(plain: string): string[] {
  const name = COMPLAINT.exec(plain)?.[0].trim().split(' ').at(-1)
  return name ? [name.replace(/^sle.*/, 'sleep').replace(/(?<!s)s$/, '')] : []
}

function byCue(cue: Cue, match: RegExpExecArray, clause: Clause): Opening | undefined {
  const { words, plain } = clause
  const { kind, about } = cue
  if (!isMeant(cue, plain.slice(0, match.index), clause)) return undefined

  const upToNext = plain.slice(0, match.index + match[0].length)
  const next = upToNext.trim().split(' ').length
  const verb = about === 'verb' ? words[next] : undefined
  if (about === 'verb' && !/^(?:VERB|NOUN|AUX|ADJ|PROPN)$/.test(verb?.pos ?? '')) return undefined

  const rest = about === 'clause' ? words : words.slice(next + (verb ? 1 : 0))
  const named = kind === 'health' ? [...new Set([...ailmentIn(plain), ...termsOf(rest)])] : termsOf(rest)
  // "Send it to the printer" is about whatever "it" is.
  const startsWithIt = POINTS_BACK.test(rest[0]?.text ?? '') && !/^(?:NOUN|PROPN|ADJ)$/.test(rest[1]?.pos ?? '')
  const goesOn = !verb || isOfLife(clause.earlierTerms) || rest.some(({ text }) => POINTS_BACK.test(text))
  const pointsBack = startsWithIt || (named.length === 0 && goesOn)
  const terms = pointsBack ? clause.earlierTerms : named
  if (terms.length === 0 && about === 'clause' && (kind === 'health' || kind === 'feeling') && /\bi\b/.test(plain)) {
    return { kind, span: 'lasting', promise: cue.promise, action: 0.5, terms: [kind === 'health' ? kind : 'mood'] }
  }

  // An illness is not due on the day that is named with it.
  const due = kind === 'health' ? undefined : clause.due()
  const isTrip = kind === 'project' && rest[0]?.text === 'to' && rest[1]?.pos === 'PROPN'
  const isOuting = /^(?:go|see|run|leave|stop)$/.test(verb?.lemma ?? '') && (isTrip || isOfLife(terms))
  const isErrand = due !== undefined || isOuting || terms.some((term) => OCCASIONS.has(term))
  if (verb && IDLE_VERBS.has(verb.lemma) && cue.promise < 1 && !isErrand) return undefined

  const span =
    isTrip && isOuting
      ? 'lasting'
      : spanOf({
          cue,
          plain,
          terms: /^(?:he|she) /.test(plain) ? [...terms, ...clause.earlierTerms] : terms,
          verb: verb?.lemma,
          isDated: due !== undefined,
        })
  const least = kind === 'problem' && span === 'lasting' ? LASTING_PROBLEM_PROMISE : 0
  const promise = Math.min(1, Math.max(least, cue.promise) + (due ? 0.1 : DEFERRED.test(plain) ? 0.05 : 0))
  const action = due ? 1 : verb ? 0.8 : kind === 'feeling' ? 0.2 : 0.5
  return span && { kind, span, promise, action, terms, pointsBack, verb: verb?.lemma, due }
}

export function openingOf(clause: Clause): Opening | undefined {
  for (const cue of CUES) {
    const match = cue.pattern.exec(clause.plain)
    const opening = match && byCue(cue, match, clause)
    if (opening) return opening
  }
  return newsOf(clause)
}
