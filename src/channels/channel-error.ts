interface ChannelErrorOptions extends ErrorOptions {
  /** The service will never take this post, so it is not tried again. */
  permanent?: boolean
  /** How long the service asked us to wait. */
  retryAfterMs?: number
}

/** A failure of a channel. Operators read its message, so it says what to fix, and quotes no secret and nobody's text. */
export class ChannelError extends Error {
  override readonly name = 'ChannelError'
  readonly permanent: boolean
  readonly retryAfterMs: number

  constructor(message: string, { permanent = false, retryAfterMs = 0, ...options }: ChannelErrorOptions = {}) {
    super(message, options)
    this.permanent = permanent
    this.retryAfterMs = retryAfterMs
  }
}

export const isPermanent = (error: unknown): boolean => error instanceof ChannelError && error.permanent
