import { nameIn, type Roster } from '../core/people/people.ts'
import type { Person } from '../core/vocabulary.ts'
import type { SessionEvent } from '../extended-core.ts'
import { ANY_PARTICIPANT, Projection } from '../view/audience/projection.ts'

// A passage's audience is everybody, the operators, or those and the participant with one name. The projection decides.

const ALL = 'all'
const OPERATORS = 'operators'

const named = (name: string): string => JSON.stringify(name)

const FOR_ANYBODY = new Projection(ANY_PARTICIPANT, { people: [], authors: [] })

/** Who gets all the `words` of this event. If it is for one participant, that is the one whom it has as `name`. */
export function audienceOf<Event extends SessionEvent>(
  event: Event,
  words: (event: Event) => string,
  name?: string,
): string {
  function isReadThrough(projection: Projection): boolean {
    const shown = projection.event(event)
    return shown.type === event.type && words(shown as Event) === words(event)
  }
  if (isReadThrough(FOR_ANYBODY)) return ALL
  if (name === undefined) return OPERATORS
  const person: Person = { id: name, name, role: 'participant' }
  return isReadThrough(new Projection(person, { people: [person], authors: [] })) ? named(name) : OPERATORS
}

/** The audiences that a participant belongs to in a session. */
export function audiencesOf(participant: Person, roster: Roster): string[] {
  const name = nameIn(roster, participant)
  return name === undefined ? [ALL] : [ALL, named(name)]
}
