/** The server lets a typing signal lapse after 5 s. */
const RENEW_MS = 2000

/**
 * Keeps one person's burst in one batch, with few signals. None of them ends the typing: somebody who has erased a
 * word is about to write another, so the last signal is left to lapse.
 */
export class TypingReporter {
  readonly #signal: () => Promise<unknown>
  #signalledMs: number | undefined
  #hasTypedSinceSending = false
  #sessionExists = false

  constructor(signal: () => Promise<unknown>) {
    this.#signal = signal
  }

  /** `sessionExists` is false while nothing is known of the session, which a first message may have yet to make. */
  keystroke(sessionExists: boolean): void {
    this.#hasTypedSinceSending = true
    this.#sessionExists ||= sessionExists
    if (this.#signalledMs === undefined || Date.now() - this.#signalledMs >= RENEW_MS) this.#report()
  }

  /** A message on its way counts as typing, or the batch that it belongs in would close during a slow upload. */
  async whileSending(receipt: Promise<unknown>, hasFiles: boolean): Promise<void> {
    this.#signalledMs = undefined
    this.#hasTypedSinceSending = false
    if (hasFiles) this.#report()
    const renewing = setInterval(() => this.#report(), RENEW_MS)
    const isAccepted = await receipt.then(
      () => true,
      () => false,
    )
    clearInterval(renewing)
    if (!isAccepted) return
    this.#sessionExists = true
    // Its arrival has ended whatever signal came before it.
    this.#signalledMs = undefined
    if (this.#hasTypedSinceSending) this.#report()
  }

  #report(): void {
    if (!this.#sessionExists) return
    this.#signalledMs = Date.now()
    // A lost signal only lets a batch close sooner, which is no reason to trouble the person.
    this.#signal().catch(() => {})
  }
}
