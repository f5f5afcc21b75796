import { ConnectionError } from '../../client/errors.ts'
import { hasCode, systemCodeOf, TurnwiseError } from '../../core/errors.ts'
import type { ServerFlags } from '../commands/options.ts'
import { printable } from '../terminal/printable.ts'
import { tokenSource } from './address.ts'

/** Runs a client command, whose failures each become one safe sentence. */
export async function runClient(options: ServerFlags, command: () => Promise<void>): Promise<void> {
  // A reader such as `head` may leave early, and that is no failure.
  process.stdout.on('error', (error: unknown) => {
    if (systemCodeOf(error) !== 'EPIPE') throw error
    process.exit()
  })
  try {
    await command()
  } catch (error) {
    throw explained(hasCode(error, 'unauthorized') ? withTokenSource(error, options) : error)
  }
}

/** A token can come from three places, and a stale variable is easy to forget. */
function withTokenSource({ code, message }: TurnwiseError, options: ServerFlags): TurnwiseError {
  const source = tokenSource(options)
  const advice = source
    ? `It came from ${source}.`
    : 'It came from the data folder. If it was revoked, restart the server, which then makes a new one.'
  return new TurnwiseError(code, `${message} ${advice}`)
}

export function explained(error: unknown): unknown {
  if (error instanceof TurnwiseError) return new TurnwiseError(error.code, printable(error.message))
  if (!(error instanceof ConnectionError)) return error
  return new TurnwiseError('closed', `${printable(error.message)} Check the address, and that "turnwise serve" runs.`)
}
