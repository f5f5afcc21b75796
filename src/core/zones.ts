const known = new Map<string, string>()

/** `Intl` takes abbreviations such as "PST" for zones, and so does Turnwise. `Temporal` needs the IANA name for them. */
export function ianaZone(timeZone: string): string {
  if (timeZone.length > 'PST'.length) return timeZone
  const name = known.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone
  known.set(timeZone, name)
  return name
}
