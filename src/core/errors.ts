/** Each error code, with the HTTP status that it is served as. */
export const ERROR_STATUS = {
  invalid_input: 400,
  invalid_config: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  wrong_state: 409,
  already_exists: 409,
  id_reused: 409,
  too_large: 413,
  too_many_messages: 429,
  overloaded: 429,
  internal: 500,
  store_failed: 503,
  closed: 503,
} as const

export type ErrorCode = keyof typeof ERROR_STATUS

/** A refusal or failure whose message says what was wrong and is safe to show. */
export class TurnwiseError extends Error {
  override readonly name = 'TurnwiseError'
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

export function refuse(code: ErrorCode, message: string): never {
  throw new TurnwiseError(code, message)
}

export const hasCode = (error: unknown, ...codes: ErrorCode[]): error is TurnwiseError =>
  error instanceof TurnwiseError && codes.includes(error.code)

/** The code that the system or a driver gave an error, such as `ENOENT`. */
export const systemCodeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined

/** A readable cause for anything that can be thrown. */
export function causeOf(error: unknown): string {
  if (error instanceof Error) return error.message || error.name
  if (typeof error === 'string') return error
  try {
    return JSON.stringify(error) ?? String(error)
  } catch {
    return 'an error that cannot be printed'
  }
}

export function storeFailed(cause: unknown): never {
  throw new TurnwiseError('store_failed', `The store failed (${causeOf(cause)}). Try again once that is mended.`, {
    cause,
  })
}
