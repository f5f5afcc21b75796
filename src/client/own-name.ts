import { isSamePerson, nameIn } from '../core/people/people.ts'
import { may } from '../core/people/rights.ts'
import type { Person } from '../core/vocabulary.ts'
import type { SessionView } from '../view/types.ts'

/** What the session calls its reader, which may be "Ann (2)". Undefined for a participant who has yet to act in it. */
export function ownNameIn(view: SessionView | null, person: Person): string | undefined {
  const { people = [], messages = [] } = view ?? {}
  const known = people.find((other) => isSamePerson(other, person))
  // Somebody who cannot see the other people cannot know that a name like their own is not another's.
  if (known || !may(person, 'read_internal')) return known?.name
  return nameIn({ people, authors: messages.map(({ author, role }) => ({ name: author, role })) }, person)
}
