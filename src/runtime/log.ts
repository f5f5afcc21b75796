/** A structured logger, such as pino. It is never given a secret or anybody's text. */
export interface Logger {
  info(fields: object, message: string): void
  warn(fields: object, message: string): void
  error(fields: object, message: string): void
}

export const silentLogger: Logger = { info() {}, warn() {}, error() {} }

/** An error's kind and origin, without its message, which may quote what somebody wrote. */
export function traceOf(error: unknown): { error: string; code?: unknown; stack?: string[] } {
  if (!(error instanceof Error)) return { error: typeof error }
  const frames = error.stack?.split('\n').slice(error.message.split('\n').length)
  return {
    error: error.name,
    code: 'code' in error ? error.code : undefined,
    stack: frames?.map((frame) => frame.trim()),
  }
}
