/** The server lets a typing signal lapse after 5 s. */
const RENEW_MS = 2000

/** Turns keystrokes into few signals: one every two seconds at most, and one to end them. */
export class TypingReporter {
  readonly #report: (active: boolean) => Promise<void>
  #reportedMs: number | undefined
  /** Whether this front end reports typing at all, which earns its messages a shorter batch window. */
  isUsed = false

  constructor(report: (active: boolean) => Promise<void>) {
    this.#report = report
  }

  set(active: boolean): void {
    this.isUsed = true
    const isNews = active ? Date.now() - (this.#reportedMs ?? 0) >= RENEW_MS : this.#reportedMs !== undefined
    if (!isNews) return
    this.#reportedMs = active ? Date.now() : undefined
    // A lost signal only lets a batch close sooner, which is no reason to trouble the person.
    this.#report(active).catch(() => {})
  }

  /** A message ends the signal on the server. */
  sent(): void {
    this.#reportedMs = undefined
  }
}
