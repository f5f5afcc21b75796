import type { TimedText } from '../../runtime/agent/judges.ts'

/** One author's messages with no more than this between them, and nobody else's, are a burst. */
export const LONGEST_GAP_MS = 30_000

const MESSAGES_READ = 60
/** A habit counts for little until it has been seen about this often. */
const PRIOR_MESSAGES = 4
const USUAL = {
  followUpShare: 0.3,
  gapMs: 9000,
  turnMs: 25_000,
  msPerCharacter: 300,
  characters: 40,
  closedShare: 0.35,
}
/** After this the person was away, which says nothing of their pace. */
const AWAY_MS = 60_000

/** A message and the one after it, as the judge of one author sees them. */
interface Pair {
  first: TimedText
  second: TimedText
  elapsedMs: number
  inBurst: boolean
  wroteFirst: boolean
  wroteSecond: boolean
}

/** How far a pair is from the usual, in each habit that it shows. */
const HABITS: Record<string, (pair: Pair) => number | false> = {
  'follows up': ({ wroteFirst, inBurst }) => wroteFirst && Number(inBurst) - USUAL.followUpShare,
  'others follow up': ({ wroteFirst, inBurst }) => !wroteFirst && Number(inBurst) - USUAL.followUpShare,
  'follows up slowly': ({ wroteFirst, inBurst, elapsedMs }) =>
    wroteFirst && inBurst && logRatio(elapsedMs, USUAL.gapMs, 1000),
  'slow conversation': ({ elapsedMs }) => logRatio(Math.min(elapsedMs, 2 * AWAY_MS), USUAL.turnMs, 1000),
  'others reply slowly': ({ wroteFirst, wroteSecond, elapsedMs }) =>
    wroteFirst && !wroteSecond && logRatio(Math.min(elapsedMs, AWAY_MS), USUAL.turnMs, 1000),
  'types slowly': ({ wroteSecond, elapsedMs, second }) =>
    wroteSecond &&
    elapsedMs < AWAY_MS &&
    logRatio(elapsedMs / (10 + Math.min(second.text.length, 200)), USUAL.msPerCharacter, 20),
  'writes at length': ({ wroteFirst, first }) =>
    wroteFirst && logRatio(Math.min(first.text.length, 400), USUAL.characters, 1),
  'closes sentences': ({ wroteFirst, first }) =>
    wroteFirst && Number(/[.!?]/.test(first.text.slice(-2))) - USUAL.closedShare,
}

const HABIT_ENTRIES = Object.entries(HABITS)

/** What the conversation so far shows of how one person writes. Each habit starts at 0 and moves as evidence comes. */
export function habitsOf(author: string, conversation: readonly TimedText[]): Map<string, number> {
  const pairs = pairsOf(author, conversation.slice(-MESSAGES_READ))
  const habits = new Map<string, number>()
  for (const [name, read] of HABIT_ENTRIES) {
    let [sum, count] = [0, PRIOR_MESSAGES]
    for (const pair of pairs) {
      const value = read(pair)
      if (value === false) continue
      sum += value
      count++
    }
    habits.set(name, sum / count)
  }
  return habits
}

function pairsOf(author: string, messages: readonly TimedText[]): Pair[] {
  return messages.slice(1).map((second, index) => {
    const first = messages[index] ?? second
    const inBurst = gapInBurst(first, second) !== undefined
    const elapsedMs = second.at - first.at
    return {
      first,
      second,
      elapsedMs,
      inBurst,
      wroteFirst: first.author === author,
      wroteSecond: second.author === author,
    }
  })
}

export function gapInBurst(message: TimedText, next: TimedText | undefined): number | undefined {
  if (next?.author !== message.author) return undefined
  const gapMs = next.at - message.at
  return gapMs <= LONGEST_GAP_MS ? Math.max(0, gapMs) : undefined
}

/** A value below `least`, or one that is not a number, counts as `least`. */
export const logRatio = (value: number, usual: number, least: number): number =>
  Math.log(Math.max(value || 0, least) / usual)
