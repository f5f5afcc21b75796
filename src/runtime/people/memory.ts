import { hash } from 'node:crypto'
import { z } from 'zod'
import { keysOf } from '../../config/fields.ts'
import { refuse } from '../../core/errors.ts'
import { everybodyIn, isFirstOperator, isSamePerson, owns, personNamed } from '../../core/people.ts'
import type { SessionState } from '../../core/state.ts'
import { toIso } from '../../core/time.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { RecordChange, Store } from '../../stores/store.ts'
import type { Engine } from '../engine.ts'
import { parseInput } from '../inputs.ts'
import { asRecord, storeFailed } from './tokens.ts'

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

/** Something lasting that the agent has learned about a person. */
export interface Fact {
  id: string
  text: string
  /** When it was last changed. */
  at: string
  /** Where it was learned. */
  sessionId: string
}

export type Remembered = Fact & { kind: 'fact' | 'note' }

export const memorySpace = ({ id, role }: Person, kind: 'facts' | 'notes'): string =>
  `memory/${kind}/${hash('sha256', JSON.stringify([role, id]))}`

/** The person of that name, if the session is theirs alone, so that what is remembered of them may come up in it. */
export function personAloneIn(state: SessionState, name: string): Person | undefined {
  const person = personNamed(state, name)
  // A relayed author is only a name, and so is a participant to whom the session does not belong.
  const isKnown = isFirstOperator(person) || state.people.includes(person)
  const isTheirs = person.role === 'operator' || owns(person, state.owner)
  const isAlone = everybodyIn(state).every((other) => isSamePerson(other, person))
  const isDirect = state.channel === null || state.channel.direct === true
  return isKnown && isTheirs && isAlone && isDirect ? person : undefined
}

/** The oldest first. */
export async function readFacts(store: Store, person: Person): Promise<Fact[]> {
  const records = await store.records(memorySpace(person, 'facts')).catch(storeFailed)
  return records.map(({ value }) => value as unknown as Fact).sort((a, b) => a.at.localeCompare(b.at))
}

const recordOf = (person: Person, id: string, fact: Fact | null): RecordChange => ({
  space: memorySpace(person, 'facts'),
  key: id,
  sessionId: fact?.sessionId,
  value: fact && asRecord(fact),
})

const find = (facts: readonly Fact[], id: string): Fact =>
  facts.find((fact) => fact.id === id) ?? refuse('not_found', `Nothing is remembered with the id "${id}".`)

export async function listMemories({ env }: Engine, person: Person): Promise<Remembered[]> {
  return (await readFacts(env.store, person)).map((fact) => ({ kind: 'fact', ...fact }))
}

export async function correctMemory({ env }: Engine, person: Person, id: string, input: FactInput): Promise<void> {
  const { text } = parseInput(factInput, input)
  const fact = find(await readFacts(env.store, person), id)
  await env.store.putRecords([recordOf(person, id, { ...fact, text, at: toIso(env.clock.now()) })]).catch(storeFailed)
}

export async function eraseMemory({ env }: Engine, person: Person, id: string): Promise<void> {
  find(await readFacts(env.store, person), id)
  await env.store.putRecords([recordOf(person, id, null)]).catch(storeFailed)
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

  records(): RecordChange[] {
    return [...this.#changes].map(([id, fact]) => recordOf(this.#person, id, fact))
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
