import type { z } from 'zod'
import { keysOf, positiveDuration, timeZone } from '../../config/fields.ts'
import { refuse, storeFailed } from '../../core/errors.ts'
import { isReservedName, OPERATOR, OPERATORS } from '../../core/people/people.ts'
import { toIso } from '../../core/time.ts'
import type { Person } from '../../core/vocabulary.ts'
import { asJson } from '../../stores/store.ts'
import type { Engine } from '../engine.ts'
import type { Environment } from '../environment.ts'
import { identifier, parseInput } from '../inputs.ts'
import { NAMED_OPERATORS, namedOperator } from './accounts.ts'
import type { Grant, IssuedToken } from './tokens.ts'

const ownName = identifier.refine(
  (name) => !isReservedName(name),
  `expected something other than "${OPERATOR.name}" and "${OPERATORS}"`,
)

export const askerInput = keysOf({ name: ownName, expiresIn: positiveDuration.optional() })
export type AskerInput = z.input<typeof askerInput>

export const tokenInput = keysOf({ ...askerInput.shape, personId: ownName.optional(), timeZone: timeZone.optional() })
export type TokenInput = z.input<typeof tokenInput>

export const tokenQuery = keysOf({ sessionId: identifier.optional() })
export type TokenQuery = z.input<typeof tokenQuery>

type Issuer = Pick<Environment, 'tokens' | 'clock' | 'store'>

function grantOf({ clock }: Issuer, kind: Grant['kind'], input: z.output<typeof tokenInput>, by: Person): Grant {
  const { name, personId = name, timeZone, expiresIn } = input
  const expiresAt = expiresIn === undefined ? undefined : toIso(clock.now() + expiresIn)
  return { kind, name, personId, timeZone, expiresAt, issuedBy: by.name }
}

/** A second token under the same name is the same person's. */
export async function issueOperatorToken(env: Issuer, input: TokenInput, by: Person): Promise<IssuedToken> {
  const given = parseInput(tokenInput, input)
  const known = await namedOperator(env.store, given.name)
  const { name, personId: id = known?.id ?? name, timeZone = known?.timeZone } = given
  if (known && known.id !== id)
    refuse('already_exists', `The name "${name}" belongs to the operator with the id "${known.id}". Choose another.`)
  const person: Person = { id, name, role: 'operator', timeZone }
  await env.store.putRecords([{ space: NAMED_OPERATORS, key: name, value: asJson(person) }]).catch(storeFailed)
  return env.tokens.issue(grantOf(env, 'operator', { ...given, personId: id, timeZone }, by))
}

export async function issueParticipantToken(
  engine: Engine,
  sessionId: string,
  input: TokenInput,
  by: Person,
): Promise<IssuedToken> {
  const grant = grantOf(engine.env, 'participant', parseInput(tokenInput, input), by)
  const { salt } = await engine.use(sessionId, ({ committed }) => committed)
  const { personId: id, name, timeZone } = grant
  await engine.dispatch(sessionId, { type: 'invite', by, person: { id, name, role: 'participant', timeZone } })
  return engine.env.tokens.issue({ ...grant, sessionId, salt })
}

export const issueAskerToken = (env: Issuer, input: AskerInput, by: Person): Promise<IssuedToken> =>
  env.tokens.issue(grantOf(env, 'asker', parseInput(askerInput, input), by))

/** The operators who have a token now. */
export async function currentOperators({ tokens }: Issuer): Promise<Person[]> {
  const oldestFirst = (await tokens.list()).filter(({ kind }) => kind === 'operator').reverse()
  const people = oldestFirst.map(
    ({ personId: id, name, timeZone }): Person => ({ id, name, role: 'operator', timeZone }),
  )
  return [...new Map(people.map((person) => [person.id, person])).values()]
}
