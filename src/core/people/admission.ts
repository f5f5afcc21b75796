import type { Decision } from '../decision.ts'
import { refuse } from '../errors.ts'
import type { SessionState } from '../state/index.ts'
import type { Person } from '../vocabulary.ts'
import { freeName, isFirstOperator, isReservedName, isSamePerson, nameIn, personNamed } from './people.ts'

/** The person under the name that they have in this session, or would get. */
export function asKnownIn(state: SessionState, person: Person): Person {
  const name = nameIn(state, person) ?? freeName(state, person.name)
  return name === person.name ? person : { ...person, name }
}

/** Records who somebody is before the first thing that they do, and again when their time zone changes. */
export function admit(decision: Decision, given: Person, invitedBy?: string): Person {
  const person = asKnownIn(decision.state, given)
  if (isFirstOperator(person) && person.timeZone === undefined) return person
  const known = decision.state.people.find((other) => isSamePerson(other, person))
  const { id, name, role, timeZone = known?.timeZone } = person
  if (!known || timeZone !== known.timeZone)
    decision.emit('person_joined', { person: { id, name, role, timeZone }, invitedBy })
  return person
}

/** The first operator can relay what somebody without a credential wrote, but not speak for one who has their own. */
export function relayedAuthor(state: SessionState, name: string): Person {
  const author = personNamed(state, name)
  if (author.role !== 'operator' || state.people.includes(author) || isReservedName(name)) refuseName(name)
  return author
}

export const refuseName = (name: string): never =>
  refuse('forbidden', `"${name}" is somebody's own name, and only they can write under it.`)
