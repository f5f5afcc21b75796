const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const LONGEST_MS = 3650 * 86_400_000
/** Millions of parts would overflow the stack of the pattern below. */
const MOST_CHARS = 100

export const EXPECTED_DURATION = 'expected a duration with a unit, such as "500ms", "10s", "2m" or "1h"'

/** The milliseconds in `500ms`, `1.5s`, `2m`, `1h30m` or `7d`; undefined for anything else. */
export function parseDuration(text: unknown): number | undefined {
  if (typeof text !== 'string' || text.length > MOST_CHARS) return undefined
  if (!/^\s*(?:\d+(?:\.\d+)?\s?(?:ms|s|m|h|d)\s*)+$/.test(text)) return undefined
  let ms = 0
  for (const [, amount, unit = ''] of text.matchAll(/([\d.]+)\s?(ms|s|m|h|d)/g))
    ms += Number(amount) * (UNIT_MS[unit] ?? 0)
  return ms <= LONGEST_MS ? Math.round(ms) : undefined
}

/** The shortest way to write a duration exactly. */
export function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(UNIT_MS).findLast(([, size]) => ms >= size && ms % size === 0) ?? ['ms', 1]
  return `${ms / size}${unit}`
}
