import { TurnwiseError } from '../core/errors.ts'

interface ChannelErrorOptions extends ErrorOptions {
  /** The service will never take this post, so it is not tried again. */
  permanent?: boolean
  /** How long the service asked us to wait. */
  retryAfterMs?: number
  /** The service surely did not take the post, as when it refused or could not be connected to. Both of the above imply it. */
  unsent?: boolean
}

/** A failure of a channel. Operators read its message, so it says what to fix, and quotes no secret and nobody's text. */
export class ChannelError extends Error {
  override readonly name = 'ChannelError'
  readonly permanent: boolean
  readonly retryAfterMs: number
  readonly unsent: boolean

  constructor(
    message: string,
    { permanent = false, retryAfterMs = 0, unsent = false, ...options }: ChannelErrorOptions = {},
  ) {
    super(message, options)
    this.permanent = permanent
    this.retryAfterMs = retryAfterMs
    this.unsent = unsent || permanent || retryAfterMs > 0
  }
}

export const isPermanent = (error: unknown): boolean => error instanceof ChannelError && error.permanent

export const isUnsent = (error: unknown): boolean => error instanceof ChannelError && error.unsent

/** For a `catch`, where what can never be done is as good as done. */
export function unlessPermanent(error: unknown): undefined {
  if (!isPermanent(error)) throw error
}

/** Whether a network's error with this code means that no connection was made, so that nothing was sent. */
export const isUnconnected = (code: unknown): boolean =>
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/.test(String(code))

/** Whether the runtime said no, so that trying again would change nothing. */
export const isRefusal = (error: unknown): error is TurnwiseError =>
  error instanceof TurnwiseError && !['store_failed', 'closed', 'overloaded'].includes(error.code)
