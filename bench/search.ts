// Searches a million messages and replies, which are stored as turns and then indexed as after an upgrade.
// `node bench/search.ts [sqlite|postgres] [MESSAGES]` runs one store, or another size.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createRuntime, type Person, type Runtime, type SessionEvent, type Store } from '../src/index.ts'
import type { ListInput } from '../src/runtime/inputs.ts'
import { postgresStore } from '../src/stores/postgres/index.ts'
import { sqliteStore } from '../src/stores/sqlite/index.ts'
import type { Append } from '../src/stores/store.ts'
import { memoryStore } from '../src/testing/index.ts'
import { query, startPostgres } from '../test/support/postgres.ts'
import { programs } from '../test/support/programs.ts'
import { figure, median, scratchDir, times } from './support/measure.ts'
import { instantRuntime, takeTurn } from './support/turnwise.ts'

const [only, size = '1000000'] = process.argv.slice(2)
const TURNS = 10
const SESSIONS = Math.ceil(Number(size) / (2 * TURNS))
const OWNERS = 50
const VOCABULARY = 50_000
const WORDS_A_MESSAGE = 12
const RUNS = 9

let seed = 1
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647
  return seed / 2_147_483_647
}

const LETTERS = 'eeettaaooiinnsshrrdlcumwfgypbvk'
const WORDS = times(VOCABULARY, (rank) =>
  times(2 + Math.floor(Math.log10(rank + 1) + 3 * random()), () => LETTERS[Math.floor(random() * LETTERS.length)]).join(
    '',
  ),
)
/** As in a language, the word of rank N comes about 1/N as often as the first. */
const sentence = (): string => times(WORDS_A_MESSAGE, () => WORDS[Math.floor(VOCABULARY ** random()) - 1]).join(' ')

const customer: Person = { id: 'c7', name: 'c7', role: 'participant' }
const SEARCHES: [string, ListInput, Person?][] = [
  ['a word that was never said', { search: 'zzyzx' }],
  ['a word of the oldest session only', { search: 'quixotic' }],
  ['the commonest word', { search: WORDS[0] }],
  ...[100, 300, 1000, 10_000].map((rank): [string, ListInput] => [`the word of rank ${rank}`, { search: WORDS[rank] }]),
  ['one letter', { search: 't' }],
  ['a rare word and one letter', { search: 'quixotic t' }],
  ['three common words', { search: WORDS.slice(20, 23).join(' ') }],
  ['a word of every message in the older half', { search: 'jubilee' }],
  ['the commonest word, in a status that 1% have', { search: WORDS[0], status: 'concluded' }],
  ['one letter, in a status that none has', { search: 't', status: 'paused' }],
  ['a rare word, in a status that 1% have', { search: 'quixotic', status: 'concluded' }],
  ['one letter, as a participant', { search: 't' }, customer],
  ['a rare word, as a participant', { search: WORDS[10_000] }, customer],
]

/** The appends of one real session, which every other one copies with words of its own. */
async function recordSession(): Promise<Append[]> {
  const appends: Append[] = []
  const store = memoryStore()
  const runtime = await instantRuntime({
    ...store,
    append(each) {
      appends.push(...each)
      return store.append(each)
    },
  })
  for (let turn = 0; turn < TURNS; turn++) await takeTurn(runtime, 'pattern')
  await runtime.close()
  return appends
}

async function fill(store: Store, pattern: readonly Append[]): Promise<void> {
  const summary = pattern.at(-1)?.summary
  if (!summary) throw new Error('Nothing was recorded.')
  const startMs = Date.now() - SESSIONS * 1000
  function sessionOf(number: number): Append {
    const planted = `${number === 0 ? ' quixotic' : ''}${number < SESSIONS / 2 ? ' jubilee' : ''}`
    const events = pattern
      .flatMap(({ events }) => events)
      .map(
        (event): SessionEvent =>
          event.type === 'message_received' || event.type === 'text_written'
            ? { ...event, text: `${sentence()}${event.type === 'message_received' ? planted : ''}` }
            : event,
      )
    const [id, owner] = [`session-${number}`, `c${number % OWNERS}`]
    const own = {
      id,
      opening: events.find((event) => event.type === 'message_received')?.text ?? null,
      owner: { id: owner, name: owner },
      updatedAt: new Date(startMs + number * 1000).toISOString(),
      ...(number % 100 === 0 && { status: 'concluded' as const }),
    }
    return { sessionId: id, events, summary: { ...summary, ...own } as Append['summary'], wakeMs: null }
  }
  await store.open()
  for (let first = 0; first < SESSIONS; first += 200) {
    await store.cluster?.join(600_000)
    await store.append(times(Math.min(200, SESSIONS - first), (index) => sessionOf(first + index)))
  }
  await store.close()
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedMs = performance.now()
  await work()
  return performance.now() - startedMs
}

async function search(runtime: Runtime): Promise<void> {
  for (const [name, input, by] of SEARCHES) {
    const timesMs: number[] = []
    for (let run = 0; run < RUNS; run++) timesMs.push(await timed(() => runtime.list(input, by)))
    const { sessions, next, indexing } = await runtime.list(input, by)
    if (indexing) throw new Error('The index is not whole.')
    const found = `${sessions.length}${next ? '+' : ''} found`
    console.log(`  ${name}: ${figure(median(timesMs), 1)} ms, at worst ${figure(Math.max(...timesMs), 1)} ms, ${found}`)
  }
}

async function measure(name: string, store: Store, settle?: () => Promise<unknown>): Promise<void> {
  console.log(`${name}, ${figure(SESSIONS * TURNS * 2)} messages and replies in ${figure(SESSIONS)} sessions:`)
  await fill(store, await recordSession())
  const runtime = await createRuntime({ store, agent: { name: 'silent', step() {} } })
  const indexingMs = await timed(async () => {
    while ((await store.searchIndex?.behind(1))?.length) await sleep(200)
  })
  console.log(`  indexed in the background in ${figure(indexingMs / 1000)} s`)
  await settle?.()
  await search(runtime)
  console.log(`  erasing a session: ${figure(await timed(() => runtime.delete('session-1')), 1)} ms`)
  await runtime.close()
}

if (only !== 'postgres') await measure('SQLite', sqliteStore(join(scratchDir(), 'turnwise.db')))
if (only !== 'sqlite' && !programs.initdb) console.log('PostgreSQL is not installed, so it is left out.')
else if (only !== 'sqlite') {
  const postgres = await startPostgres()
  try {
    const url = await postgres.newDatabase()
    // Autovacuum would do this within a minute.
    await measure('PostgreSQL', postgresStore(url), () => query(url, 'VACUUM ANALYZE'))
  } finally {
    await postgres.stop()
  }
}
