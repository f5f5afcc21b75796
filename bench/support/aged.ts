// A runtime in a process of its own, whose one session has reached a given turn. Its agent reads the history.
import { getHeapStatistics, setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import Sqlite from 'better-sqlite3'
import { median, scratchDir } from './measure.ts'
import { checkDone, readingRuntime, storeAt, takeTurn } from './turnwise.ts'

export interface Sample {
  ms: number
  allocatedBytes: number
  heapBytes: number
  fileBytes: number
}

const TURNS_A_SAMPLE = 20
/** Both processes take this many turns first, in sessions that they then delete, so that both run compiled code. */
const WARMING_TURNS = 10_000

setFlagsFromString('--expose-gc')
const collect: () => void = runInNewContext('gc')
const dir = scratchDir()
const runtime = await readingRuntime(storeAt({ dir }))
const db = new Sqlite(`${dir}/turnwise.db`, { readonly: true })
const usedPages = db.prepare(
  'SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size',
)
const fileBytes = (): number => Number(usedPages.pluck().get())
const heapBytes = (): number => getHeapStatistics().used_heap_size

for (let turn = 0; turn < WARMING_TURNS; turn++) await takeTurn(runtime, 'warming')
await runtime.delete('warming')
for (let turn = 1; turn < Number(process.argv[2]); turn++) await takeTurn(runtime, 'aged')

process.on('message', async () => {
  const fileBefore = fileBytes()
  collect()
  const kept = heapBytes()
  const turns: { ms: number; bytes: number }[] = []
  for (let turn = 0; turn < TURNS_A_SAMPLE; turn++) {
    const [startedMs, startedBytes] = [performance.now(), heapBytes()]
    await takeTurn(runtime, 'aged')
    turns.push({ ms: performance.now() - startedMs, bytes: heapBytes() - startedBytes })
  }
  process.send?.({
    ms: median(turns.map(({ ms }) => ms)),
    // The median passes over the turns in which garbage was collected.
    allocatedBytes: median(turns.map(({ bytes }) => bytes)),
    heapBytes: kept,
    fileBytes: (fileBytes() - fileBefore) / TURNS_A_SAMPLE,
  } satisfies Sample)
})
process.on('disconnect', () => checkDone(runtime, 'aged').then(() => process.exit(0)))
process.send?.('ready')
