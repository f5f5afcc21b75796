import type { Author, Owner, Person } from '../vocabulary.ts'

/** Who holds the server's own token, and who gives a command unless the caller says otherwise. */
export const OPERATOR: Person = { id: 'operator', name: 'operator', role: 'operator' }

/** The addressee of a question that is for staff. */
export const OPERATORS = 'operators'

/** Who has taken part in a session. No two of its people have the same name, so its log can go by names. */
export interface Roster {
  people: Person[]
  /** Those known by name alone: the authors of relayed messages, and of logs that have no `person_joined`. */
  authors: Author[]
}

export const isFirstOperator = ({ id, role }: { id?: string; role: string }): boolean =>
  id === OPERATOR.id && role === OPERATOR.role

/** An application may number its staff and its customers apart, so an id counts only together with its role. */
export const isSamePerson = (a: Person, b: Person): boolean => a.id === b.id && a.role === b.role

export const owns = ({ id, role }: Pick<Person, 'id' | 'role'>, owner: Owner | null): boolean =>
  owner?.id === id && (owner.role ?? 'participant') === role

export const isReservedName = (name: string): boolean => name === OPERATOR.name || name === OPERATORS

/** The name under which this person has acted in the session; undefined if they have not. */
export function nameIn({ people, authors }: Roster, person: Person): string | undefined {
  if (isFirstOperator(person)) return OPERATOR.name
  const known = people.find((other) => isSamePerson(other, person))
  if (known) return known.name
  // A name that both an operator and a participant have used is neither's, since the log doesn't say who got what.
  const roles = authors.filter(({ name }) => name === person.name).map(({ role }) => role)
  const isAuthor = roles.length === 1 && roles[0] === person.role
  const isFree = !isReservedName(person.name) && !people.some(({ name }) => name === person.name)
  return isAuthor && isFree ? person.name : undefined
}

/** A newcomer's name, with a number if somebody else in the session has it. */
export function freeName({ people, authors }: Roster, wanted: string): string {
  const taken = new Set([...people, ...authors].map(({ name }) => name))
  let name = wanted
  for (let number = 2; taken.has(name) || isReservedName(name); number++) name = `${wanted} (${number})`
  return name
}

/** The person behind a name in the session's log. */
export function personNamed({ people, authors }: Roster, name: string): Person {
  const known = people.find((person) => person.name === name)
  if (known) return known
  const isParticipant = authors.some((author) => author.name === name && author.role === 'participant')
  return { id: name, name, role: isParticipant ? 'participant' : 'operator' }
}

/** Whoever may be reading. That includes an owner who has yet to speak. */
export function everybodyIn(roster: Roster & { owner: Owner | null }): Person[] {
  const { owner } = roster
  const names = new Set([...roster.people, ...roster.authors].map(({ name }) => name))
  const people = [...names].map((name) => personNamed(roster, name))
  return !owner || people.some((person) => owns(person, owner))
    ? people
    : [...people, { role: 'participant', ...owner }]
}
