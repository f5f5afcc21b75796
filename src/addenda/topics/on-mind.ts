import { ASKED_FOR } from '../language/openings.ts'
import type { Reading, Utterance } from '../language/read.ts'
import { isMedical } from '../language/themes.ts'
import { kinshipWith } from './kinship.ts'
import type { Mood } from './mood.ts'
import { FOLLOW_UP_MS, SAME_DAY_MS } from './timing.ts'
import type { Topic } from './topic.ts'

/** An agent's reply has more words than a message, and so more in common with anything. */
const LEAST_KINSHIP = { person: 0.5, agent: 1 }

/** One drug or test has many names, so any talk of health may be about such a topic. */
const isMedicalNews = ({ kind, terms, promise }: Topic): boolean =>
  promise !== ASKED_FOR && (kind === 'health' || terms.some(isMedical))

/**
 * Tells which topics an utterance suggests are on the person's mind. People seldom name one again: "what do I bring
 * tomorrow?" is about tomorrow's medical. A wrong yes costs at most an addendum.
 */
export function onMindIn(utterance: Utterance, reading: Reading, mood: Mood): (topic: Topic) => boolean {
  const { by, turn, atMs } = utterance
  const kinshipOf = kinshipWith([...reading.remarks.flatMap(({ terms }) => terms), ...reading.content])
  return (topic) => {
    const { due, touched } = topic
    if (kinshipOf(topic) >= LEAST_KINSHIP[by]) return true
    if (mood.turnsToHealth(utterance) && isMedicalNews(topic)) return true
    if (by === 'agent') return false
    if (due && reading.due && Math.abs(due.ms - reading.due.ms) < SAME_DAY_MS) return true
    // Whatever they recount just after its date is likely to be how it went.
    if (due && reading.recounts && atMs > due.ms - SAME_DAY_MS) return true
    return reading.goesOn && turn - touched.turn === 1 && atMs - touched.atMs < FOLLOW_UP_MS
  }
}
