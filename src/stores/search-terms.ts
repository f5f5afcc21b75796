import { isRun } from '../search/words.ts'

// What both databases put in their full-text index: a short hash of every beginning of a word, and of every character and
// pair in a run. So a prefix is one exact look-up, however many words share it, and nobody's text reaches a query parser.
// The index only proposes. A passage's `words` decide, so two that share a hash cost time and nothing else.
// SQLite deletes a passage by its terms, so they are part of the stored format.

const LONGEST_BEGINNING = 32
const TERM_COUNT = 36 ** 5
const FNV_START = 0x811c9dc5
const FNV_PRIME = 0x01000193

/** In a session's latest events a passage is found sooner by reading them all than by asking the index. */
export const RECENT_EVENTS = 1000

const mix = (hash: number, code: number): number => Math.imul(hash ^ code, FNV_PRIME)

const termOf = (hash: number): string => ((hash >>> 0) % TERM_COUNT).toString(36)

/** The terms of a passage's `words`, with spaces between them. */
export function termsOf(words: string): string {
  const hashes = new Set<number>()
  for (const word of words.split(' ')) {
    if (isRun(word)) {
      for (let index = 0; index < word.length; index++) hashes.add(mix(FNV_START, word.charCodeAt(index)))
      for (const pair of pairsIn(word)) hashes.add(pair)
    } else for (const beginning of beginningsOf(word)) hashes.add(beginning)
  }
  return Array.from(hashes, termOf).join(' ')
}

/** Terms that every passage with these needles has. */
export function termsWanted(needles: readonly string[]): string[] {
  const hashes = needles.flatMap((needle) =>
    isRun(needle) && needle.length > 1 ? pairsIn(needle) : beginningsOf(needle.trimStart()).slice(-1),
  )
  return [...new Set(hashes.map(termOf))]
}

function beginningsOf(word: string): number[] {
  const hashes: number[] = []
  for (let index = 0, hash = FNV_START; index < Math.min(word.length, LONGEST_BEGINNING); index++) {
    hash = mix(hash, word.charCodeAt(index))
    hashes.push(hash)
  }
  return hashes
}

const pairsIn = (run: string): number[] =>
  Array.from({ length: run.length - 1 }, (_, index) =>
    mix(mix(FNV_START, run.charCodeAt(index)), run.charCodeAt(index + 1)),
  )
