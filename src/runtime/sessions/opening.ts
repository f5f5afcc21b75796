import { hasCode } from '../../core/errors.ts'
import { personNamed } from '../../core/people/people.ts'
import { requireRight } from '../../core/people/rights.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { Engine } from '../engine.ts'
import { randomId } from '../environment.ts'
import { parseInput, type SessionInput, sessionInput } from '../inputs.ts'
import { newSession, ownerFor } from './new-session.ts'

/** Gives the new session's id. */
export async function openSession(engine: Engine, input: SessionInput, person: Person): Promise<string> {
  const { env } = engine
  const { id = randomId(env, 2), title, ...settings } = parseInput(sessionInput, input)
  requireRight(
    person,
    'create',
    Object.values(settings).every((value) => value === undefined),
  )
  const owner = settings.owner ?? ownerFor(person)
  const reserving = env.quotas.reserveSession(person)
  const releaseReserved = reserving && (await reserving)
  await engine
    .dispatch(id, { type: 'create', ...newSession(env, { ...settings, title, owner }) })
    .finally(releaseReserved)
  return id
}

/** Gives the successor's id. A restart that was cut off between its two commits is finished by the next. */
export async function restartSession(engine: Engine, sessionId: string, by: Person): Promise<string> {
  const fresh = randomId(engine.env, 2)
  await engine.dispatch(sessionId, { type: 'restart', by, successorId: fresh })
  const state = await engine.use(sessionId, ({ committed }) => committed)
  const { ended, title, goal, mode, channel, owner, assignee, metadata } = state
  const inherited = ended?.reminders.map((wake) => ({ wake, person: personNamed(state, wake.for) }))
  const successorId = ended?.successorId ?? fresh
  const successor = newSession(engine.env, {
    title: title ?? undefined,
    goal: goal ?? undefined,
    mode,
    channel: channel ?? undefined,
    owner: owner ?? undefined,
    assignee: assignee ?? undefined,
    metadata,
    predecessorId: sessionId,
  })
  await engine.dispatch(successorId, { type: 'create', ...successor, inherited }).catch((error: unknown) => {
    if (!hasCode(error, 'already_exists')) throw error
  })
  return successorId
}
