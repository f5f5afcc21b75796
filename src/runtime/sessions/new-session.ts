import { may } from '../../core/people/rights.ts'
import type { NewSession } from '../../core/session/creation.ts'
import type { Person } from '../../core/vocabulary.ts'
import { type Environment, randomId } from '../environment.ts'

export const newSession = (env: Environment, fields: Partial<NewSession>): NewSession => ({
  ...fields,
  salt: randomId(env, 2),
  mode: fields.mode ?? env.config.mode,
})

/** A session that a participant opens is theirs. */
export const ownerFor = (opener: Person): NewSession['owner'] =>
  may(opener, 'create') ? undefined : { id: opener.id, name: opener.name }
