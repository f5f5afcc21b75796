import { ConnectionError } from '../../client/errors.ts'
import { TurnwiseError } from '../../core/errors.ts'
import { printable } from '../terminal/printable.ts'

/** Runs a client command, whose failures each become one safe sentence. */
export async function runClient(command: () => Promise<void>): Promise<void> {
  // A reader such as `head` may leave early, and that is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error
    process.exit()
  })
  try {
    await command()
  } catch (error) {
    throw explained(error)
  }
}

export function explained(error: unknown): unknown {
  if (error instanceof TurnwiseError) return new TurnwiseError(error.code, printable(error.message))
  if (!(error instanceof ConnectionError)) return error
  return new TurnwiseError('closed', `${printable(error.message)} Check the address, and that "turnwise serve" runs.`)
}
