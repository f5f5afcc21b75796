import type { Config } from '../config/index.ts'
import { DAY_MS, HOUR_MS, toMs } from '../core/time.ts'
import type { LinkedNote } from './check-ins.ts'
import type { Addendum } from './extension/vocabulary.ts'
import type { Showing, Situation } from './situation.ts'
import { plainWords } from './words.ts'

type NaggingLimits = Pick<Config['addenda'], 'spacing' | 'showings'>
type Grounds = Pick<Addendum, 'topic' | 'sources'>

/** After this long the replies between two addenda are no longer counted. */
const SPACING_ENDS_MS = 8 * HOUR_MS
/** The rest after a first showing. Each further showing doubles it. */
const REST_MS = DAY_MS

export function isTooSoon({ shown, now }: Situation, { spacing }: NaggingLimits): boolean {
  const last = shown.at(-1)
  return last !== undefined && now.turn - last.turn <= spacing && now.atMs - last.atMs < SPACING_ENDS_MS
}

const hasRested = (showings: number, sinceMs: number, rules: NaggingLimits): boolean =>
  showings === 0 || (showings < rules.showings && sinceMs >= REST_MS * 2 ** (showings - 1))

/** A `due` note comes whatever its utility and the spacing, an `open` one if a model makes the case, and no other. */
export function standingOf(note: LinkedNote, situation: Situation, rules: NaggingLimits): 'due' | 'open' | 'resting' {
  const { showings, shownAt, checkInsMs } = note
  const nowMs = situation.now.atMs
  const shownMs = shownAt === null ? Number.NEGATIVE_INFINITY : toMs(shownAt)
  if (showings < rules.showings && checkInsMs.some((ms) => shownMs < ms && ms <= nowMs)) return 'due'
  const awaitsCheckIn = checkInsMs.some((ms) => ms > nowMs)
  if (awaitsCheckIn || isTooSoon(situation, rules) || !hasRested(showings, nowMs - shownMs, rules)) return 'resting'
  return checkInsMs.length > 0 ? 'due' : 'open'
}

const overlap = (a: string, b: string): boolean => a.includes(b) || b.includes(a)

/** A model may rename a topic, so the words that it rests on tell too. */
export function isSameTopic(a: Grounds, b: Grounds): boolean {
  const [one, other] = [a.sources[0], b.sources[0]]
  if (plainWords(a.topic.title) === plainWords(b.topic.title)) return true
  return !!one && one.id === other?.id && overlap(plainWords(one.quote), plainWords(other.quote))
}

const endsTopic = ({ closed, useful }: Showing): boolean => closed !== undefined || useful === false

/** Whether a topic from the talk may come up now. */
export function mayRaise(subject: Grounds, situation: Situation, rules: NaggingLimits): boolean {
  const { shown, muted, now } = situation
  const names = [subject.topic.title, ...subject.sources.map(({ quote }) => quote)].map(plainWords)
  if (isTooSoon(situation, rules) || muted.some(({ title }) => names.includes(plainWords(title)))) return false
  const earlier = shown.filter((showing) => isSameTopic(showing, subject))
  const lastUseful = earlier.findLastIndex(({ useful }) => useful)
  const showings = earlier.length - Math.max(0, lastUseful)
  return !earlier.some(endsTopic) && hasRested(showings, now.atMs - (earlier.at(-1)?.atMs ?? 0), rules)
}
