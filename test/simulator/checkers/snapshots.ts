import { differenceOf } from '../difference.ts'
import { evolve, hostOf, initialState } from '../internals.ts'
import { demand, type Outcome } from './outcome.ts'

/** A snapshot, and the state that the runtime acts on, equal the log replayed from its start. */
export async function checkSnapshots({ ledger, world, runtime }: Outcome): Promise<void> {
  const { sessionId, log, snapshots } = ledger
  const demandEqual = (actual: unknown, expected: unknown, what: string) => {
    const difference = differenceOf(actual, expected)
    demand(!difference, `${what}${difference}`)
  }
  // Few runs are long enough for a snapshot, so one more is taken at a random place.
  const cut = world.dice.below(log.length)
  let state = initialState(sessionId)
  for (const event of log) {
    state = evolve(state, event)
    const stored = snapshots.find(({ seq }) => seq === event.seq)
    if (stored) demandEqual(JSON.parse(stored.json).state, state, `the snapshot at ${event.seq}`)
    if (event.seq === cut) demandEqual(JSON.parse(JSON.stringify(state)), state, `as JSON, the state at ${cut}`)
  }
  demandEqual(await hostOf(runtime).state(sessionId), state, "the runtime's state")
}
