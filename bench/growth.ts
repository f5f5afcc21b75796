// Whether a turn costs more in a long session. The two sessions take turns, so that both meet the same machine.
import Sqlite from 'better-sqlite3'
import { figure, median, scratchDir, times } from './support/measure.ts'
import { instantRuntime, storeAt, takeTurn } from './support/turnwise.ts'

const SAMPLES = 300
const AGES = [10, 10_000]

const dir = scratchDir()
const runtime = await instantRuntime(storeAt({ dir }))
const db = new Sqlite(`${dir}/turnwise.db`, { readonly: true })
const storedBytes = (): number =>
  Number(db.prepare('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size').pluck().get())

async function age(sessionId: string, turns: number): Promise<void> {
  for (let turn = 1; turn < turns; turn++) await takeTurn(runtime, sessionId)
}

await age('old', 10_000)
await Promise.all(times(2 * SAMPLES, (index) => age(`young-${index}`, 10)))
const sessionOfAge = (turns: number, sample: number): string => (turns === 10 ? `young-${sample}` : 'old')

const durations = AGES.map((): number[] => [])
for (let sample = 0; sample < SAMPLES; sample++) {
  for (const [index, turns] of AGES.entries()) {
    const startedMs = performance.now()
    await takeTurn(runtime, sessionOfAge(turns, sample))
    durations[index]?.push(performance.now() - startedMs)
  }
}

const bytes: number[] = []
for (const turns of AGES) {
  const before = storedBytes()
  for (let sample = 0; sample < SAMPLES; sample++) await takeTurn(runtime, sessionOfAge(turns, SAMPLES + sample))
  bytes.push((storedBytes() - before) / SAMPLES)
}

function report(what: string, [young = 0, old = 0]: number[], unit: string, digits: number): void {
  console.log(
    `${what} at turn 10: ${figure(young, digits)} ${unit}; at turn 10,000: ${figure(old, digits)} ${unit} (${figure(old / young, 2)} times)`,
  )
}
report('Time', durations.map(median), 'ms', 2)
report('Growth of the file', bytes, 'bytes', 0)
db.close()
await runtime.close()
