import * as fc from 'fast-check'
import { DOORS, type Door, SPEAKERS, type Speaker } from './actor.ts'
import { PARTICIPANTS } from './markers.ts'
import type { Script } from './play.ts'
import { SCENES, type Scene } from './scenes.ts'

/** `npm test` always plays the same sessions. With `AUDIENCE_RUNS` it plays that many new ones. */
const { AUDIENCE_RUNS, AUDIENCE_SEED } = process.env
const SEED = Number(AUDIENCE_SEED ?? (AUDIENCE_RUNS ? Date.now() % 2 ** 31 : 1))

export const TIME_LIMIT_MS = 600_000 + Number(AUDIENCE_RUNS ?? 0) * 10_000
export const SCENE_NAMES = Object.keys(SCENES) as Scene[]

const prober = fc.record({ who: fc.constantFrom(...PARTICIPANTS, 'stranger', 'nobody'), isStoreDown: fc.boolean() })

const scripts: fc.Arbitrary<Script> = fc.record({
  isInChannel: fc.boolean(),
  areNamesakesLate: fc.boolean(),
  scenes: fc.array(
    fc.record({
      scene: fc.constantFrom(...SCENE_NAMES),
      who: fc.constantFrom(...SPEAKERS, 'pat'),
      door: fc.constantFrom(...DOORS),
      pause: fc.constantFrom('0s', '1s', '15s'),
    }),
    { minLength: 1, maxLength: 10 },
  ),
  prober: fc.option(prober, { nil: undefined, freq: 2 }),
  ending: fc.constantFrom(undefined, 'end', 'restart'),
})

/** The scenes one after the other, each with room to play out. */
export const inTurn = (scenes: Scene[], who: Speaker, door: Door = 'api'): Script['scenes'] =>
  scenes.map((scene) => ({ scene, who, door, pause: '15s' }))

/** Checks the tours, and then random scripts. A failure is shrunk to the shortest script that shows it. */
export async function forScripts(
  { tours, runs }: { tours: Script[]; runs: number },
  check: (script: Script) => Promise<void>,
): Promise<void> {
  await fc.assert(fc.asyncProperty(scripts, check), {
    seed: SEED,
    numRuns: tours.length + Number(AUDIENCE_RUNS ?? runs),
    examples: tours.map((tour): [Script] => [tour]),
  })
}
