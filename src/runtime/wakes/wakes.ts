import { refuse } from '../../core/errors.ts'
import { asKnownIn } from '../../core/people/admission.ts'
import { personNamed } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Turn } from '../../core/state/turns.ts'
import type { Wake } from '../../core/state/wakes.ts'
import type { Person } from '../../core/vocabulary.ts'
import {
  findKey,
  openWakes,
  requireRoomForWake,
  type WakeChange,
  wakesOfTurn,
  wakesWhom,
} from '../../core/wakes/wakes.ts'
import type { Engine } from '../engine.ts'
import type { Environment } from '../environment.ts'
import { parseInput } from '../inputs.ts'
import { readWake, type StepWakeInput, stepWakeInput, type WakeInput, wakeInput } from './wake-times.ts'

export interface WakeReceipt extends Pick<Wake, 'id' | 'dueAt'> {
  /** Whether its `key` had been used before, so that nothing was set. */
  duplicate: boolean
}

const zoneOf = ({ config }: Environment, state: SessionState, name: string): string =>
  personNamed(state, name).timeZone ?? config.timeZone

/** Sets a wake from outside the agent. */
export async function setWake(engine: Engine, sessionId: string, input: WakeInput, by: Person): Promise<WakeReceipt> {
  const { for: personId, key, ...when } = parseInput(wakeInput, input)
  const repeated = (state: SessionState): WakeReceipt | undefined => {
    const known = key === undefined ? undefined : findKey(state, asKnownIn(state, by), key)
    return known && { id: known.id, dueAt: known.dueAt, duplicate: true }
  }
  const state = await engine.use(sessionId, ({ committed }) => committed)
  // Looked up first, since the time of a request that is repeated may have passed by now.
  const earlier = repeated(state)
  if (earlier) return earlier
  const caller = asKnownIn(state, by)
  const person = wakesWhom(
    state,
    caller,
    personId,
    openWakes(state).find(({ id }) => id === when.id),
  )
  const timeZone = (person.name === caller.name ? by.timeZone : undefined) ?? zoneOf(engine.env, state, person.name)
  const request = readWake(when, engine.env.clock.now(), timeZone)
  const events = await engine.dispatch(sessionId, {
    type: 'set_wake',
    by,
    ...request,
    personId,
    wakeId: when.id,
    key,
  })
  const wake = events.find((event) => event.type === 'wake_set')?.wake
  if (wake) return { id: wake.id, dueAt: wake.dueAt, duplicate: false }
  return (
    (await engine.use(sessionId, ({ committed }) => repeated(committed))) ??
    refuse('wrong_state', 'A wake with that key was set before.')
  )
}

/** The changes that one step makes to the wakes of its person. Each is checked at once, so that the step hears of a fault. */
export class WakeChanges {
  readonly list: WakeChange[] = []
  readonly #env: Environment
  readonly #state: SessionState
  readonly #turn: Turn
  readonly #stepId: string

  constructor(env: Environment, state: SessionState, turn: Turn, stepId: string) {
    this.#env = env
    this.#state = state
    this.#turn = turn
    this.#stepId = stepId
  }

  set(input: StepWakeInput): Pick<Wake, 'id' | 'dueAt'> {
    const { clock, rules } = this.#env
    const given = parseInput(stepWakeInput, input)
    if (given.id === undefined) requireRoomForWake([...this.#idsAfter(openWakes(this.#state))], rules.limits.wakes)
    else this.#requireOwn(given.id)
    const request = readWake(given, clock.now(), zoneOf(this.#env, this.#state, this.#turn.startedBy))
    const id = given.id ?? `w${this.#stepId}.${this.list.length + 1}-${this.#state.salt}`
    this.#add({ type: 'set', id, ...request })
    return { id, dueAt: request.dueAt }
  }

  cancel(id: string): void {
    this.#requireOwn(id)
    this.#add({ type: 'cancel', id })
  }

  #add(change: WakeChange): void {
    const most = 2 * this.#env.rules.limits.wakes
    if (this.list.length >= most) refuse('too_many_messages', `A step can change wakes ${most} times at most.`)
    this.list.push(change)
  }

  #requireOwn(id: string): void {
    if (!this.#idsAfter(wakesOfTurn(this.#state, this.#turn)).has(id))
      refuse('not_found', `This person has no pending wake "${id}".`)
  }

  #idsAfter(wakes: readonly Wake[]): Set<string> {
    const ids = new Set(wakes.map(({ id }) => id))
    for (const { type, id } of this.list) ids[type === 'set' ? 'add' : 'delete'](id)
    return ids
  }
}
