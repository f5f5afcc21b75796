import { refuse } from '../../core/errors.ts'
import { asKnownIn } from '../../core/people/admission.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Wake } from '../../core/state/wakes.ts'
import type { Person } from '../../core/vocabulary.ts'
import { findKey, openWakes, wakesWhom } from '../../core/wakes/wakes.ts'
import type { Engine } from '../engine.ts'
import { parseInput } from '../inputs.ts'
import { zoneOf } from './wake-changes.ts'
import { readWake, type WakeInput, wakeInput } from './wake-times.ts'

export interface WakeReceipt extends Pick<Wake, 'id' | 'dueAt'> {
  /** Whether its `key` had been used before, so that nothing was set. */
  duplicate: boolean
}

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
