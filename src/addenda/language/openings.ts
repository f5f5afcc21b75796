import { AT_ONCE, CONDITIONAL, CUES, type Cue, DEFERRED, type Kind, UNREAL } from './cues.ts'
import type { Due } from './dates.ts'
import { type Subject, termsOf } from './subject.ts'
import type { Word } from './tagger.ts'
import { IDLE_VERBS, OCCASIONS } from './vocabulary.ts'

/** Words that leave something open. */
export interface Opening extends Subject {
  kind: Kind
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
  /** Found on demand, since parsing dates is the dearest part. */
  due(): Due | undefined
}

const POINTS_BACK = /^(?:it|them|that|this|those|these|one|so)$/
const PAST = / (?:was|were|had|did|went) /
const OWN = /\b(?:i|we|my|our)\b|'s/
const PLANNED =
  /\b(?:i am|we are|(?:my|our) \w+ (?:is|are)) (?:flying|moving|leaving|starting|visiting|seeing|meeting|hosting|coming|getting|having|travell?ing|presenting|taking|driving|going)\b|\b(?:i|we) (?:fly|move|leave|start)\b/

function byCue(cue: Cue, match: RegExpExecArray, clause: Clause): Opening | undefined {
  const { words, plain, isQuestion } = clause
  const before = plain.slice(0, match.index)
  const next = plain
    .slice(0, match.index + match[0].length)
    .trim()
    .split(' ').length
  const isReminder = cue.promise === 1
  const mayAsk = isReminder || cue.kind === 'request'
  if ((isQuestion && !mayAsk) || UNREAL.test(before) || (!isReminder && CONDITIONAL.test(plain))) return undefined

  const due = clause.due()
  const isPutOff = due !== undefined || DEFERRED.test(plain)
  if (!isPutOff && cue.verb && !isReminder && AT_ONCE.test(plain)) return undefined
  if (cue.kind === 'deadline' && !due && !/deadline|due soon/.test(plain)) return undefined
  if (
    cue.kind === 'request' &&
    !/\b(?:later|(?:when|if) you (?:get|have) (?:the |a )?(?:time|chance)|when you can|at some point)\b/.test(plain) &&
    !(due && /\bby\b/.test(plain))
  )
    return undefined

  const verb = cue.verb ? words[next] : undefined
  if (cue.verb && (!verb || /^(?:not|never|no)$/.test(verb.text) || !/^(?:VERB|NOUN|AUX|ADJ|PROPN)$/.test(verb.pos)))
    return undefined
  const rest = cue.subjectFirst ? words : words.slice(next + (verb ? 1 : 0))
  const terms = termsOf(rest)
  const isErrand = due !== undefined || terms.some((term) => OCCASIONS.has(term))
  if (verb && IDLE_VERBS.has(verb.lemma) && !isReminder && !isErrand) return undefined
  // "Send it to the printer" is about whatever "it" is.
  const pointsBack = POINTS_BACK.test(rest[0]?.text ?? '') && !/^(?:NOUN|PROPN|ADJ)$/.test(rest[1]?.pos ?? '')
  return {
    kind: cue.kind,
    promise: Math.min(1, cue.promise + (isPutOff ? 0.1 : 0)),
    action: due ? 1 : verb ? 0.8 : cue.kind === 'feeling' ? 0.2 : 0.5,
    terms: pointsBack ? [] : terms,
    pointsBack: pointsBack || (terms.length === 0 && (!verb || rest.some(({ text }) => POINTS_BACK.test(text)))),
    verb: verb?.lemma,
    due,
  }
}

/** "My interview is on Friday" has no cue, only an occasion and its date. */
function byOccasion(clause: Clause): Opening | undefined {
  const { words, plain, isQuestion } = clause
  const terms = termsOf(words)
  const isOccasion = terms.some((term) => OCCASIONS.has(term)) || PLANNED.test(plain)
  if (!isOccasion || isQuestion || PAST.test(plain) || /\b(?:not|no|if|you|your)\b/.test(plain)) return undefined
  const due = OWN.test(plain) || / (?:is|are) /.test(plain) ? clause.due() : undefined
  return due && { kind: 'occasion', promise: 0.7, action: 0.8, terms, due }
}

export function openingOf(clause: Clause): Opening | undefined {
  for (const cue of CUES) {
    const match = cue.pattern.exec(clause.plain)
    const opening = match && byCue(cue, match, clause)
    if (opening) return opening
  }
  return byOccasion(clause)
}
