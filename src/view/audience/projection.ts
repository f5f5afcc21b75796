import { TurnwiseError } from '../../core/errors.ts'
import { isSamePerson, nameIn, type Roster } from '../../core/people/people.ts'
import { type Actor, may } from '../../core/people/rights.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { EventType, SessionEvent } from '../../extended-core.ts'
import type { Delta, SessionSummary, ViewHeader } from '../types.ts'
import { EVENT_AUDIENCES } from './events.ts'
import { HEADER_AUDIENCES, SUMMARY_AUDIENCES } from './headers.ts'
import { type Declaration, project } from './shape.ts'

/** A reader who stands for every participant, such as a thread with several. They get what all may read. */
export const ANY_PARTICIPANT: Person = { id: '', name: '', role: 'participant' }

/** What one reader gets of one session. Whatever leaves Turnwise for a person goes through this. */
export class Projection {
  readonly #reader: Person
  readonly #readsAll: boolean
  #name: string | undefined

  /** `roster` is the session's state, from any time after the first event that is to be read. */
  constructor(reader: Person, roster: Roster) {
    this.#reader = reader
    this.#readsAll = may(reader, 'read_internal')
    this.#name = this.#readsAll ? undefined : nameIn(roster, reader)
  }

  /** An event that the reader may not see at all keeps its place, as `hidden`. */
  event(event: SessionEvent): SessionEvent {
    if (this.#readsAll) return event
    if (event.type === 'person_joined') this.#meet(event.person)
    const { seq, at, type } = event
    const declaration = declarationOf(type)
    if (!declaration || declaration.only?.(event, this.#name) === false) return { seq, at, type: 'hidden' }
    return { seq, at, type, ...project<object>(declaration.fields, event, this.#name) } as SessionEvent
  }

  events(events: readonly SessionEvent[]): readonly SessionEvent[] {
    return this.#readsAll ? events : events.map((event) => this.event(event))
  }

  /** Streamed text has the audience of the event that it will become. */
  mayRead(delta: Delta): boolean {
    if (this.#readsAll) return true
    const declaration = declarationOf(delta.type === 'text_delta' ? 'text_written' : 'output_written')
    return declaration !== undefined && declaration.only?.(delta, this.#name) !== false
  }

  header(header: ViewHeader): ViewHeader {
    return this.#readsAll ? header : project(HEADER_AUDIENCES, header, this.#name)
  }

  #meet(person: Person): void {
    if (isSamePerson(person, this.#reader)) this.#name = person.name
    else if (person.name === this.#name) this.#name = undefined
  }
}

/** Undefined for a type that is for operators, or that a newer release wrote. */
function declarationOf(type: EventType): Declaration<object> | undefined {
  const declared = Object.hasOwn(EVENT_AUDIENCES, type) ? EVENT_AUDIENCES[type] : 'operators'
  return declared === 'operators' ? undefined : declared
}

export const summaryFor = (reader: Person, summary: SessionSummary): SessionSummary =>
  may(reader, 'read_internal') ? summary : project(SUMMARY_AUDIENCES, summary, undefined)

/** Why the store failed is for operators: it names paths and hosts. Without a reader, nobody is known to be one. */
export function errorFor<Thrown>(reader: Actor | undefined, error: Thrown): Thrown | TurnwiseError {
  if (!(error instanceof TurnwiseError) || error.code !== 'store_failed') return error
  if (reader && may(reader, 'read_internal')) return error
  return new TurnwiseError('store_failed', 'The server cannot do this just now. Try again in a moment.')
}
