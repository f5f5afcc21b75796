import { isAskId } from '../asks/local.ts'
import { hasCode, refuse } from '../core/errors.ts'
import { owns } from '../core/people/people.ts'
import { may } from '../core/people/rights.ts'
import { initialState } from '../core/state/index.ts'
import type { RuntimeHost } from '../runtime/plugins/host.ts'
import type { Belonging } from '../view/types.ts'
import type { Credential } from './credentials.ts'

// Who may enter which session. What they may do there is for the table of rights to say.

const isUnbounded = ({ actor, mayEnter }: Credential): boolean => !mayEnter && may(actor, 'list')

export async function mayEnter(
  credential: Credential,
  { id, owner, assignee, metadata }: Belonging & { id: string },
  isNew = false,
): Promise<boolean> {
  const { by, actor, session } = credential
  if (session) return session.id === id
  if (isNew && isAskId(id) && !may(actor, 'ask')) return false
  if (!credential.mayEnter) return may(actor, 'list', isNew || owns(by, owner))
  return (await credential.mayEnter(structuredClone({ id, owner, assignee, metadata, isNew }))) === true
}

/**
 * Refuses a caller who may not enter. A participant is never let in to a session that doesn't exist, since somebody else
 * could open it a moment later. With `opens` it is first made theirs, and otherwise it is not found.
 */
export async function requireMayEnter(
  host: RuntimeHost,
  credential: Credential,
  sessionId: string,
  opens = false,
): Promise<void> {
  if (isUnbounded(credential) || credential.session?.id === sessionId) return
  if (credential.session) refuse('forbidden', 'That token is for another session.')
  const state = await host.state(sessionId)
  if (!(await mayEnter(credential, state ?? initialState(sessionId), !state)))
    refuse('forbidden', 'You may not enter this session.')
  if (state || may(credential.actor, 'list')) return
  if (!opens) refuse('not_found', `There is no session "${sessionId}".`)
  await host.runtime.create({ id: sessionId }, credential.by).catch((error: unknown) => {
    if (!hasCode(error, 'already_exists')) throw error
    return requireMayEnter(host, credential, sessionId)
  })
}
