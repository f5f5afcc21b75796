import { deedOf, type Ending } from '../language/endings.ts'
import { likeness } from '../language/subject.ts'
import { PEOPLE } from '../language/vocabulary.ts'
import { DAY_MS, HOUR_MS } from '../time.ts'
import type { Mention, Topic } from './topic.ts'

/** For this many turns, "it" may still mean a topic. */
const NEAR_TURNS = 2

const lastTurnOf = ({ touched, shown }: Topic): number => Math.max(touched.turn, shown?.turn ?? 0)
const isNear = (topic: Topic, turn: number): boolean => lastTurnOf(topic) > 0 && turn - lastTurnOf(topic) <= NEAR_TURNS

/** "Dad is much better" ends Dad's illness, whatever it was, and "I feel fine" the speaker's own. */
function recovered(topics: Topic[], { terms }: Ending, turn: number): Topic[] {
  const troubles = topics.filter(({ kind }) => kind === 'health' || kind === 'feeling' || kind === 'problem')
  if (terms.length > 0) return troubles.filter((topic) => topic.terms.some((term) => terms.includes(term)))
  const isOwnIllness = (topic: Topic): boolean =>
    topic.kind === 'health' && !topic.terms.some((term) => PEOPLE.has(term))
  const near = troubles.filter((topic) => isNear(topic, turn))
  return (near.length > 0 ? near : troubles.filter(isOwnIllness)).slice(-1)
}

/** The topics that these words say are over. */
export function endedBy(topics: readonly Topic[], ending: Ending, { by, turn, atMs, source }: Mention): Topic[] {
  // What an agent says is done is mostly somebody else's news, or general advice.
  const isOwnDeed = /\bI(?:['’]ve| have)? \w/.test(source.quote) || /^(?:\w+ed|sent) (?:the|your)\b/i.test(source.quote)
  const mayEnd = ({ lead, isDone }: Topic): boolean =>
    !isDone && lead.atMs <= atMs && (by === 'person' || lead.by === 'agent' || isOwnDeed)
  const hasVerb = ({ verb }: Topic): boolean => ending.verb !== undefined && deedOf(verb) === deedOf(ending.verb)
  const hasHappened = ({ kind, due }: Topic): boolean => kind === 'occasion' && atMs > (due?.ms ?? 0) - DAY_MS
  const fits = (topic: Topic): boolean => {
    if (topic.kind === 'occasion' && !hasHappened(topic)) return ending.kind === 'settled' && !ending.verb
    // Any news of what was awaited, or of what was about to be done, is taken as its outcome.
    const isNews = topic.lead.turn < turn && (topic.kind === 'waiting' || topic.span === 'passing')
    return ending.kind !== 'deed' || hasVerb(topic) || hasHappened(topic) || isNews
  }
  const open = topics.filter((topic) => mayEnd(topic) && fits(topic))
  const named = open.filter(
    (topic) => likeness(topic, { ...ending, verb: hasVerb(topic) ? topic.verb : undefined }) > 0,
  )

  if (ending.kind === 'recovered') return [...named, ...recovered(open, ending, turn)]
  if (ending.kind === 'solved') {
    const isAtHand = (topic: Topic): boolean =>
      !topic.due &&
      atMs - topic.touched.atMs < HOUR_MS &&
      (topic.kind === 'problem' || topic.span === 'passing' || isNear(topic, turn))
    return [...named, ...open.filter(isAtHand)]
  }
  if (ending.terms.length > 0) return named
  const meant = open.filter(
    (topic) =>
      (hasVerb(topic) && topic.verb !== 'do') ||
      ((by === 'person' || topic.lead.by === 'agent') && ending.kind === 'settled' && isNear(topic, turn)),
  )
  return meant.sort((a, b) => Number(hasVerb(a)) - Number(hasVerb(b)) || lastTurnOf(a) - lastTurnOf(b)).slice(-1)
}
