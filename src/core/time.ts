export const MINUTE_MS = 60_000
export const HOUR_MS = 60 * MINUTE_MS
export const DAY_MS = 24 * HOUR_MS

const INSTANTS_KEPT = 64

/** Writing an instant is slow, and the events of one commit share a few: now, and when things are due. */
const recent = new Map<number, string>()

export function toIso(ms: number): string {
  const known = recent.get(ms)
  if (known !== undefined) return known
  if (recent.size >= INSTANTS_KEPT) recent.clear()
  const iso = new Date(ms).toISOString()
  recent.set(ms, iso)
  return iso
}

let lastRead = { iso: '', ms: Number.NaN }

export function toMs(iso: string): number {
  if (iso !== lastRead.iso) lastRead = { iso, ms: Date.parse(iso) }
  return lastRead.ms
}

const known = new Map<string, string>()

/** `Intl` takes abbreviations such as "PST" for zones, and so does Turnwise. `Temporal` needs the IANA name for them. */
export function ianaZone(timeZone: string): string {
  if (timeZone.length > 'PST'.length) return timeZone
  const name = known.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone
  known.set(timeZone, name)
  return name
}
