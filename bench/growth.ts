// Whether a turn costs more in a long session. The two sessions take turns, so that both meet the same machine.
import { once } from 'node:events'
import { join } from 'node:path'
import type { Sample } from './support/aged.ts'
import { ask, figure, launch, median } from './support/measure.ts'

const SAMPLES = 15

const sessions = await Promise.all(
  ['300', '10000'].map(async (turns) => {
    const { child } = await launch(join(import.meta.dirname, 'support/aged.ts'), turns)
    return { child, samples: [] as Sample[] }
  }),
)
for (let sample = 0; sample < SAMPLES; sample++) {
  for (const { child, samples } of sessions) samples.push(await ask(child, 'sample'))
}
for (const { child } of sessions) child.disconnect()
const exits = await Promise.all(sessions.map(({ child }) => once(child, 'exit')))
if (exits.some(([code]) => code !== 0)) throw new Error('A session did not finish its turns.')

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length

function report(what: string, key: keyof Sample, unit: string, perUnit: number, middle = median): void {
  const [young = 0, old = 0] = sessions.map(({ samples }) => middle(samples.map((sample) => sample[key])) / perUnit)
  console.log(
    `${what} from turn 300: ${figure(young, 2)} ${unit}; from turn 10,000: ${figure(old, 2)} ${unit} (${figure(old / young, 2)} times)`,
  )
}
report('Time a turn', 'ms', 'ms', 1)
report('Memory allocated a turn', 'allocatedBytes', 'kB', 1000)
report('Heap in use', 'heapBytes', 'MB', 1_000_000)
report('Growth of the file a turn', 'fileBytes', 'kB', 1000, mean)
