import { LIKELY } from '../language/classifier.ts'
import { deedOf, type Ending } from '../language/endings.ts'
import type { Remark } from '../language/read.ts'
import { likeness } from '../language/subject.ts'
import { PEOPLE } from '../language/vocabulary.ts'
import { DAY_MS } from '../time.ts'
import { kinshipWith } from './kinship.ts'
import { SAME_DAY_MS } from './timing.ts'
import type { Mention, Topic } from './topic.ts'

/** For this many turns, "it" may still mean a topic. */
const NEAR_TURNS = 2

/** What certainty times kinship must reach. It is low, since a stale addendum is worse than a missed one. */
const LEAST_EVIDENCE = 0.1
const LEAST_KINSHIP = 0.4
/** Two topics may be one matter in different words, so all that come this near to the best kinship are ended. */
const NEARLY_AS_KIN = 0.8
/** News that comes around a topic's date is likely to be about it, as if they had this much in common. */
const RIPENESS = 0.75
const RIPE_FOR_MS = 5 * DAY_MS

function isRipe({ due, kind }: Topic, { atMs }: Mention): boolean {
  const earlyMs = kind === 'occasion' ? SAME_DAY_MS : 0
  return due !== undefined && atMs > due.ms - earlyMs && atMs < due.ms + RIPE_FOR_MS
}

const lastTurnOf = ({ touched, shown }: Topic): number => Math.max(touched.turn, shown?.turn ?? 0)
const isNear = (topic: Topic, turn: number): boolean => lastTurnOf(topic) > 0 && turn - lastTurnOf(topic) <= NEAR_TURNS

const hasVerb = ({ verb }: Topic, ending: Ending): boolean =>
  ending.verb !== undefined && deedOf(verb) === deedOf(ending.verb)

/** An agent ends the person's topic only by a deed of its own, and making a note of it is none. */
function mayEnd({ lead, isDone }: Topic, { verb }: Ending, { by, atMs, source: { quote } }: Mention): boolean {
  const isOwnDeed = verb !== undefined && /^(?:I\b|\w+ (?:the|your)\b)/.test(quote) && !/remind|\bnote/i.test(quote)
  return !isDone && lead.atMs <= atMs && (by === 'person' || lead.by === 'agent' || isOwnDeed)
}

const isDuty = ({ kind }: Topic): boolean => kind === 'task' || kind === 'deadline' || kind === 'request'

function fits(topic: Topic, ending: Ending, terms: readonly string[], { turn, atMs, by }: Mention): boolean {
  const { kind, due, lead, kept } = topic
  // Booking a taxi for an operation does not end it.
  if (kind === 'occasion' && atMs < (due?.ms ?? 0) - DAY_MS) return ending.kind === 'called off'
  if (ending.kind !== 'deed' || hasVerb(topic, ending)) return true
  // Printing the draft does not send it, but any news of an occasion or of something awaited is its outcome.
  const isOtherDeed = topic.verb !== undefined && ending.verb !== undefined && terms.join() === topic.terms[0]
  if (isDuty(topic) && (ending.certainty < LIKELY || isOtherDeed)) return false
  return by === 'person' && lead.turn < turn && !kept
}

/** "Done" and "I feel fine" name nothing, so they end the latest topic that they could be about. */
function meantBy(topics: readonly Topic[], ending: Ending, { by, turn }: Mention): Topic[] {
  const isOwnIllness = ({ kind, terms }: Topic): boolean => kind === 'health' && !terms.some((term) => PEOPLE.has(term))
  const isAboutHowItIs = ending.kind === 'recovered' || ending.kind === 'solved'
  const isAtHand = (topic: Topic): boolean =>
    (by === 'person' || topic.lead.by === 'agent') &&
    ending.kind !== 'deed' &&
    !(isDuty(topic) && isAboutHowItIs) &&
    isNear(topic, turn)
  const rankOf = (topic: Topic): number => {
    if (hasVerb(topic, ending) && topic.verb !== 'do') return 3
    if (isAtHand(topic)) return 2
    return ending.kind === 'recovered' && by === 'person' && isOwnIllness(topic) ? 1 : 0
  }
  const meant = topics.filter((topic) => rankOf(topic) > 0)
  return meant.sort((a, b) => rankOf(a) - rankOf(b) || lastTurnOf(a) - lastTurnOf(b)).slice(-1)
}

/** "The sales report" ends that report, and not every report. */
function namedBy(topics: readonly Topic[], { terms }: Remark, ending: Ending): Topic[] {
  const likenessOf = (topic: Topic): number =>
    likeness(topic, { terms, verb: hasVerb(topic, ending) ? topic.verb : undefined })
  const likely = topics.filter((topic) => ending.certainty >= LEAST_EVIDENCE / 2 || hasVerb(topic, ending))
  const best = Math.max(1, ...likely.map(likenessOf))
  return likely.filter((topic) => likenessOf(topic) >= (topic.kept ? 1 : best))
}

/** People seldom name an illness, a fault or an occasion when they say that it is over. No guess ends a duty. */
function guessedFrom(topics: readonly Topic[], { terms }: Remark, ending: Ending, mention: Mention): Topic[] {
  const guessable = topics.filter((topic) => !isDuty(topic) && topic.lead.turn < mention.turn)
  const kinshipOf = kinshipWith(terms)
  const kinships = guessable.map((topic) => kinshipOf(topic) + (isRipe(topic, mention) ? RIPENESS : 0))
  const least = Math.max(LEAST_KINSHIP, LEAST_EVIDENCE / ending.certainty, Math.max(...kinships) * NEARLY_AS_KIN)
  return guessable.filter((_, index) => (kinships[index] ?? 0) >= least)
}

/** The topics that a remark says are over. */
export function endedBy(topics: readonly Topic[], remark: Remark, mention: Mention): Topic[] {
  const { ending, opening, terms } = remark
  if (!ending) return []
  // "I booked the dentist for March" leaves something open, and ends only the booking.
  const goesOn = (opening?.promise ?? 0) > Math.max(LIKELY, ending.certainty)
  const open = topics
    .filter((topic) => mayEnd(topic, ending, mention) && fits(topic, ending, terms, mention))
    .filter((topic) => !goesOn || hasVerb(topic, ending))
  const plainly = terms.length === 0 ? meantBy(open, ending, mention) : namedBy(open, remark, ending)
  return plainly.length > 0 || mention.by === 'agent' ? plainly : guessedFrom(open, remark, ending, mention)
}
