let lastMs = Number.NaN
let lastIso = ''

/** The events of one commit share an instant, so the last one is remembered. */
export function toIso(ms: number): string {
  if (ms !== lastMs) {
    lastIso = new Date(ms).toISOString()
    lastMs = ms
  }
  return lastIso
}

export function toMs(iso: string): number {
  return iso === lastIso ? lastMs : Date.parse(iso)
}
