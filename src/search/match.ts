import type { FoundPassage } from '../stores/search-index.ts'
import type { SessionSummary } from '../view/types.ts'
import { occurrencesIn, type WordOccurrence } from './words.ts'

const EXCERPT_CHARS = 160
/** Little comes before the first mark, so that a narrow list shows it. */
const LEAD_CHARS = 30
const LONGEST_CUT_WORD = 20

/** Who said what. */
export interface Said {
  kind: 'message' | 'reply' | 'question' | 'answer' | 'title' | 'goal'
  /** The id of the message, of the reply's step, or of the question. A title or goal has none. */
  id: string | null
  /** Only a message and an answer have one. */
  author: string | null
  text: string
}

/** The latest passage of a session that matches a search. Its `text` is an excerpt, with "…" where it was cut. */
export interface Match extends Said {
  /** The number of the turn with which a view shows it; null if the latest view does, as with a message that waits. */
  turn: number | null
  /** What to mark, in order and without overlaps: each is a `text.slice(start, end)`. */
  ranges: [start: number, end: number][]
}

export interface ListedSession extends SessionSummary {
  /** Only in a search, and not where that matched only part of the id, or the middle of a word in the title or goal. */
  match?: Match
}

export function matchOf({ turn, content }: FoundPassage, needles: readonly string[]): Match {
  const { text, ...said }: Said = JSON.parse(content)
  const occurrences = occurrencesIn(text, needles)
  const from = richest(occurrences)?.start ?? 0
  const start = text.length <= EXCERPT_CHARS ? 0 : cutNear(text, from - LEAD_CHARS, 1, from)
  const end = cutNear(text, start + EXCERPT_CHARS, -1, from + 1)
  const lead = start > 0 ? '…' : ''
  const ranges: Match['ranges'] = []
  for (const occurrence of occurrences) {
    if (occurrence.start < start || occurrence.start >= end) continue
    const shift = lead.length - start
    const range: [number, number] = [occurrence.start + shift, Math.min(occurrence.end, end) + shift]
    const last = ranges.at(-1)
    if (last && range[0] <= last[1]) last[1] = Math.max(last[1], range[1])
    else ranges.push(range)
  }
  return { ...said, turn, text: `${lead}${text.slice(start, end)}${end < text.length ? '…' : ''}`, ranges }
}

/** The first occurrence from which an excerpt shows the most different needles. */
function richest(occurrences: readonly WordOccurrence[]): WordOccurrence | undefined {
  const counts = new Map<string, number>()
  let best: { from?: WordOccurrence; needles: number } = { needles: 0 }
  let next = 0
  for (const from of occurrences) {
    const reach = from.start + EXCERPT_CHARS - LEAD_CHARS - LONGEST_CUT_WORD
    for (let added = occurrences[next]; added && added.start < reach; added = occurrences[++next])
      counts.set(added.needle, (counts.get(added.needle) ?? 0) + 1)
    if (counts.size > best.needles) best = { from, needles: counts.size }
    const left = (counts.get(from.needle) ?? 0) - 1
    if (left > 0) counts.set(from.needle, left)
    else counts.delete(from.needle)
  }
  return best.from
}

/** A place to cut, from `wanted` in that direction and short of `bound`: between words if one ends nearby, and never inside a character. */
function cutNear(text: string, wanted: number, direction: 1 | -1, bound: number): number {
  if (wanted <= 0 || wanted >= text.length) return Math.max(0, Math.min(wanted, text.length))
  for (let step = 0, at = wanted; step < LONGEST_CUT_WORD && at !== bound; step++, at += direction)
    if (/\s/.test(text.charAt(at))) return direction === 1 ? at + 1 : at
  return /[\udc00-\udfff]/.test(text.charAt(wanted)) ? wanted + direction : wanted
}
