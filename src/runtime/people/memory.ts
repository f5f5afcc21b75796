import { hash } from 'node:crypto'
import { z } from 'zod'
import { keysOf } from '../../config/fields.ts'
import { refuse, storeFailed } from '../../core/errors.ts'
import { everybodyIn, isFirstOperator, isSamePerson, owns } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import { toIso } from '../../core/time.ts'
import type { Fact, Person } from '../../core/vocabulary.ts'
import type { SessionEvent } from '../../extended-core.ts'
import { asJson, type RecordChange, type Store } from '../../stores/store.ts'
import type { Environment } from '../environment.ts'
import { parseInput } from '../inputs.ts'

// What is remembered of a person is kept beside the logs, so that erasing it leaves no copy. Each record names the
// session that it was learned from, and the store erases it with that session.

const MOST_FACTS = 200
const ID_CHARS = 8

const factText = z
  .string()
  .trim()
  .min(1)
  .max(500)
  .transform((text) => text.replace(/[\s\p{Cc}]+/gu, ' ').toWellFormed())

export const factInput = keysOf({ text: factText })
export type FactInput = z.input<typeof factInput>

export type Remembered = Fact & { kind: 'fact' | 'note' }

type Shelf = 'facts' | 'notes'

export const memorySpace = ({ id, role }: Person, shelf: Shelf | 'showings'): string =>
  `memory/${shelf}/${hash('sha256', JSON.stringify([role, id]))}`

/** Whether the session is this person's alone, so that what is remembered of them may come up in it. */
export function isAloneIn(state: SessionState, person: Person): boolean {
  // A participant in a session that is not theirs may be no more than a name on a token.
  const isTheirs = person.role === 'operator' || owns(person, state.owner)
  const isRelayed =
    !isFirstOperator(person) &&
    state.authors.some(({ name }) => name === person.name) &&
    !state.people.some((other) => isSamePerson(other, person))
  const isDirect = state.channel === null || state.channel.direct === true
  return isTheirs && !isRelayed && isDirect && everybodyIn(state).every((other) => isSamePerson(other, person))
}

/** The oldest first. */
export async function readMemory<Kept extends Fact>(store: Store, person: Person, shelf: Shelf): Promise<Kept[]> {
  const records = await store.records(memorySpace(person, shelf)).catch(storeFailed)
  return records.map(({ value }) => value as unknown as Kept).sort((a, b) => a.at.localeCompare(b.at))
}

const recordOf = (person: Person, shelf: Shelf, id: string, fact: Fact | null): RecordChange => ({
  space: memorySpace(person, shelf),
  key: id,
  sessionId: fact?.sessionId,
  value: fact && asJson(fact),
})

const find = (facts: readonly Fact[], id: string): Fact =>
  facts.find((fact) => fact.id === id) ?? refuse('not_found', `Nothing is remembered with the id "${id}".`)

export async function listMemories(env: Environment, person: Person): Promise<Remembered[]> {
  const read = async (shelf: Shelf, kind: Remembered['kind']): Promise<Remembered[]> =>
    (await readMemory(env.store, person, shelf)).map(({ id, text, at, sessionId }) => ({
      id,
      kind,
      text,
      at,
      sessionId,
    }))
  return [...(await read('facts', 'fact')), ...(await read('notes', 'note'))]
}

export function correctMemory(env: Environment, person: Person, id: string, input: FactInput): Promise<void> {
  const { text } = parseInput(factInput, input)
  return replace(env, person, id, (kept) => ({ ...kept, text, at: toIso(env.clock.now()) }))
}

export const eraseMemory = (env: Environment, person: Person, id: string): Promise<void> =>
  replace(env, person, id, () => null)

async function replace(
  env: Environment,
  person: Person,
  id: string,
  change: (kept: Fact) => Fact | null,
): Promise<void> {
  const notes = await readMemory(env.store, person, 'notes')
  const shelf = notes.some((note) => note.id === id) ? 'notes' : 'facts'
  const kept = find(shelf === 'notes' ? notes : await readMemory(env.store, person, shelf), id)
  await env.store.putRecords([recordOf(person, shelf, id, change(kept))]).catch(storeFailed)
}

/** A person's facts as one step reads and changes them. The changes are committed with the step's end. */
export class StepMemory {
  readonly facts: Fact[]
  readonly #changes = new Map<string, Fact | null>()
  readonly #person: Person
  readonly #origin: Pick<Fact, 'at' | 'sessionId'>
  readonly #isWoken: boolean

  constructor(person: Person, facts: Fact[], state: SessionState, nowMs: number) {
    this.facts = facts
    this.#person = person
    this.#origin = { at: toIso(nowMs), sessionId: state.id }
    this.#isWoken = Boolean(state.turn?.woken)
  }

  save(given: string, id?: string): void {
    const text = parseInput(factText, given, 'The fact')
    const facts = this.#present()
    if (id !== undefined) find(facts, id)
    else if (facts.some((fact) => fact.text === text)) return
    else if (facts.length >= MOST_FACTS)
      refuse('too_large', `${MOST_FACTS} facts are kept of a person at most. Erase one, or join two.`)
    const key = id ?? hash('sha256', this.#origin.at + text).slice(0, ID_CHARS)
    this.#change(key, { id: key, text, ...this.#origin })
  }

  erase(id: string): void {
    find(this.#present(), id)
    this.#change(id, null)
  }

  /** `events` are those that the step's return led to. A reply that was dropped for a newer message changes nothing. */
  records(events: readonly SessionEvent[]): RecordChange[] {
    if (!events.some((event) => event.type === 'step_ended' && event.state === 'done')) return []
    return [...this.#changes].map(([id, fact]) => recordOf(this.#person, 'facts', id, fact))
  }

  #change(id: string, fact: Fact | null): void {
    if (this.#isWoken) refuse('wrong_state', 'What is remembered can change only in a turn in which its person spoke.')
    this.#changes.set(id, fact)
  }

  #present(): Fact[] {
    const changed = [...this.#changes.values()].filter((fact) => fact !== null)
    return [...this.facts.filter(({ id }) => !this.#changes.has(id)), ...changed]
  }
}
