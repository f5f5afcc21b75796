import { hasCode, TurnwiseError } from '../../core/errors.ts'
import { isGentleStop } from '../../core/language/phrases.ts'
import type { Command, SessionEvent } from '../../extended-core.ts'
import { Unloadable } from './snapshots.ts'
import type { Submission } from './submission.ts'

// Whatever calls something off must not be undone by a store that fails. Its sender is told that it is not stored, and
// it is tried again until it is.

/** A refusal that says so. Whoever catches it need not try again. */
export class HeldUnstored extends TurnwiseError {
  /** With `isPart`, only the stop in the command holds. */
  constructor(failure: TurnwiseError, isPart = false) {
    const outlook = isPart
      ? 'It holds as a stop all the same. Send it again for the rest of it.'
      : 'It holds all the same, and is stored as soon as it can be.'
    const message = `${failure.message.replace(/ Try again.*$/, '')} ${outlook}`
    super('store_failed', message, { cause: failure.cause })
  }
}

/** Why a copy of a session was closed. The store may still fail to erase it, and then what was called off stays so. */
export class BeingErased extends TurnwiseError {
  constructor() {
    super('not_found', 'This session has been deleted.')
  }
}

/** Whether a command failed only because the store does, and nobody is trying it again yet. */
export function isOutage(error: unknown): boolean {
  if (error instanceof HeldUnstored || error instanceof Unloadable) return false
  return !(error instanceof TurnwiseError) || error.code === 'store_failed'
}

const CALLING_OFF = new Set<Command['type']>(['stop', 'reject', 'pause', 'take_over', 'withdraw', 'revoke_allowance'])

/** Whether the command is kept as it is. A mode other than `auto` may take consent back. */
export const callsOff = (command: Command): boolean =>
  CALLING_OFF.has(command.type) || (command.type === 'update' && (command.changes.mode ?? 'auto') !== 'auto')

/** The command that keeps this one's effect after its commit has failed; undefined if it called nothing off. */
export function whatHolds(command: Command, events: readonly SessionEvent[]): Command | undefined {
  if (callsOff(command)) return command
  if (command.type === 'end' || command.type === 'conclude' || command.type === 'restart')
    return { type: 'stop', by: command.by }
  if (command.type !== 'send') return undefined
  const finding = events.find((event) => event.type === 'message_received')?.screening?.finding
  // The message itself is its sender's to send again, under its id.
  return (
    finding && {
      type: 'stop',
      by: command.by,
      insteadOfId: command.id,
      gentle: finding === 'stop' && isGentleStop(command.text),
    }
  )
}

/** Tries it again with this copy of the session, and with the next if the outage costs the process its lease. */
export function heldSubmission(command: Command, keepTrying: (command: Command) => void): Submission {
  const reject = (error: unknown): void => {
    if (hasCode(error, 'store_failed') || error instanceof BeingErased) keepTrying(command)
  }
  return { command, persistent: true, resolve() {}, reject }
}
