import { isOfLife } from './fields.ts'
import type { Clause, Opening } from './openings.ts'
import { words as pattern } from './pattern.ts'
import { termsOf } from './subject.ts'
import { isPast } from './tagger.ts'
import { emotionOf, OCCASIONS, setOf } from './vocabulary.ts'

const NOT_NEWS = pattern('not|no|never|if|who|you|your|would|could|every|usually|always|used to|ago|last year')
const OVER = pattern('done|finished|sent|submitted|sorted|cancell?ed|called off')
const OWN = pattern("i|we|me|us|my|our|his|her|he|she|(?<!let )'s")
const ONLY_A_DATE = /^(?:it|that) (?:is|starts|will be) (?:on|next|this|in|tomorrow|\w+day)\b/
const TODAY = pattern('today|tonight|this (?:morning|afternoon|evening)')
const WAS = pattern('was|were|had|did')
const AHEAD = pattern('coming up|upcoming|soon|in a few (?:days|weeks)|^WE(?:have|have got|got) an?')
const LIFE_CHANGE = pattern(
  '(?:am|is|are) ~(?:getting (?:married|divorced|a divorce)|moving (?:to|house|in|out)|retiring|buying an? (?:house|flat|home))',
)

/** "Her operation got moved to Friday" is told in the past, and is still to come. */
const ARRANGING_VERBS = setOf('get move postpone push schedule reschedule book set plan invite confirm')

/** Nobody names these in passing when they are their own, or their family's. */
const TREATMENTS = setOf(
  'surgery operation chemo chemotherapy biopsy mri diagnosis physio medication antibiotic dementia',
)

/** These are too common to be things, but with a date they are: "I go back to work on the 23rd". */
const errandIn = (plain: string): string[] =>
  /(?<=back to |start |(?:his|her|my) )(?:work|shot|result)|(?<=back to )school/.exec(plain)?.slice(0, 1) ?? []

const STRONG_FEELING = 0.8

/** "We close on the house on the 20th" has no cue, only something of the person's own and a date. */
function occasionIn(clause: Clause, named: string[]): Opening | undefined {
  const { words, plain } = clause
  const verb = words.find((word) => word.pos !== 'ADJ' && isPast(word))
  if (verb ? !ARRANGING_VERBS.has(verb.lemma) : WAS.test(plain)) return undefined
  const pointsBack = named.length === 0 && ONLY_A_DATE.test(plain)
  const isOwn = OWN.test(plain)
  const isNamed = named.some((term) => OCCASIONS.has(term))
  if (!pointsBack && !isNamed && (TODAY.test(plain) || !(isOwn || isOfLife(named)))) return undefined
  if (isNamed && !isOwn && !isOfLife(named) && !/ (?:is|are) /.test(plain)) return undefined

  const due = clause.due()
  const isAhead = isOwn && ((isNamed && isOfLife(named) && AHEAD.test(plain)) || LIFE_CHANGE.test(plain))
  if (!due && !isAhead) return undefined
  const terms = pointsBack ? clause.earlierTerms : named.length > 0 ? named : errandIn(plain)
  return { kind: 'occasion', span: 'lasting', promise: 0.7, action: 0.8, terms, pointsBack, due }
}

/** What a person tells of their life without any cue: something to come, a treatment, a strong feeling. */
export function newsOf(clause: Clause): Opening | undefined {
  const { words, plain, isQuestion } = clause
  if (isQuestion || NOT_NEWS.test(plain) || OVER.test(plain)) return undefined
  const terms = termsOf(words)
  const occasion = occasionIn(clause, terms)
  if (occasion || !OWN.test(plain) || WAS.test(plain)) return occasion
  if (terms.some((term) => TREATMENTS.has(term)))
    return { kind: 'health', span: 'lasting', promise: 0.6, action: 0.5, terms }
  const pointsBack = terms.length === 0
  const cause = pointsBack ? clause.earlierTerms : terms
  const isFelt = emotionOf(words) >= STRONG_FEELING && isOfLife(cause)
  return isFelt ? { kind: 'feeling', span: 'lasting', promise: 0.5, action: 0.2, terms: cause, pointsBack } : undefined
}
