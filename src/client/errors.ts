import { ERROR_STATUS, type ErrorCode, hasCode, TurnwiseError } from '../core/errors.ts'

/** No answer came from Turnwise, so a command may or may not have been committed. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError'
}

/** Whether the same request may succeed later. */
export const isTransient = (error: unknown): boolean =>
  error instanceof ConnectionError || hasCode(error, 'closed', 'overloaded')

/** The refusal in a response. One without our error body comes from something in between, such as a proxy. */
export async function errorOf(response: Response): Promise<Error> {
  const body = (await response.json().catch(() => null)) as { error?: { code?: ErrorCode; message?: string } } | null
  const { code, message } = body?.error ?? {}
  if (code && message) return new TurnwiseError(code, message)
  const cause = `The server answered ${`${response.status} ${response.statusText}`.trim()}.`
  if (response.status >= 500) return new ConnectionError(cause)
  const codes = Object.keys(ERROR_STATUS) as ErrorCode[]
  return new TurnwiseError(codes.find((known) => ERROR_STATUS[known] === response.status) ?? 'invalid_input', cause)
}
