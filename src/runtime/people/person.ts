import { z } from 'zod'
import { timeZone } from '../../config/fields.ts'
import { OPERATOR } from '../../core/people/people.ts'
import { requireRight, type Verb } from '../../core/people/rights.ts'
import { type Person, type PersonInput, ROLES } from '../../core/vocabulary.ts'
import { identifier, parseInput } from '../inputs.ts'

/** Other keys are dropped, since an application may well pass its own record of a user. */
export const personInput = z.object({
  id: identifier.optional(),
  name: identifier,
  role: z.enum(ROLES),
  timeZone: timeZone.optional(),
})

export function toPerson(given: PersonInput): Person {
  if (given === OPERATOR) return OPERATOR
  const { id, name, role, timeZone } = parseInput(personInput, given, 'The person')
  return timeZone === undefined ? { id: id ?? name, name, role } : { id: id ?? name, name, role, timeZone }
}

/** For what the core doesn't decide: the person, if the table lets them do this. */
export function entitled(given: PersonInput, verb: Verb): Person {
  const person = toPerson(given)
  requireRight(person, verb)
  return person
}

/** The name under which a command is relayed; undefined if its sender speaks for themselves. */
export function relayedFor(by: Person, author: string | undefined): string | undefined {
  if (author === undefined || author === by.name) return undefined
  requireRight(by, 'relay')
  return author
}
