import { refuse } from '../../core/errors.ts'
import { personNamed } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Turn } from '../../core/state/turns.ts'
import type { Wake } from '../../core/state/wakes.ts'
import { openWakes, requireRoomForWake, type WakeChange, wakesOfTurn } from '../../core/wakes/wakes.ts'
import type { Environment } from '../environment.ts'
import { parseInput } from '../inputs.ts'
import { readWake, type StepWakeInput, stepWakeInput } from './wake-times.ts'

export const zoneOf = ({ config }: Environment, state: SessionState, name: string): string =>
  personNamed(state, name).timeZone ?? config.timeZone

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
    const { clock, settings } = this.#env
    const given = parseInput(stepWakeInput, input)
    if (given.id === undefined) requireRoomForWake([...this.#idsAfter(openWakes(this.#state))], settings.limits.wakes)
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
    const most = 2 * this.#env.settings.limits.wakes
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
