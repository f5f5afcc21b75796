import type { Decision } from '../decision.ts'
import { refuse } from '../errors.ts'
import type { SessionEvents } from '../events/session.ts'
import type { Metadata } from '../vocabulary.ts'

/** Each entry of the session list carries it. */
const MOST_METADATA_CHARS = 4000

export type NewSession = SessionEvents['session_created']

export function createSession(decision: Decision, session: NewSession): void {
  const { salt, mode, title, goal, channel, predecessorId, owner, assignee, metadata } = session
  checkMetadata(metadata)
  decision.emit('session_created', { salt, mode, title, goal, channel, predecessorId, owner, assignee, metadata })
}

export function checkMetadata(metadata: Metadata = {}): void {
  if (JSON.stringify(metadata).length > MOST_METADATA_CHARS)
    refuse('too_large', `A session's metadata can have ${MOST_METADATA_CHARS} characters at most, as JSON.`)
}
