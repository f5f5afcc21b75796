// Whether photos make a session slower. Sessions with and without them take turns, so that both meet the same machine.
import { randomBytes } from 'node:crypto'
import { type Agent, createRuntime, type Store } from '../src/index.ts'
import { createServer } from '../src/server/index.ts'
import { startPostgres } from '../test/support/postgres.ts'
import { programs } from '../test/support/programs.ts'
import { TOKEN } from './support/http.ts'
import { figure, MESSAGE, median, REPLY, scratchDir, times } from './support/measure.ts'
import { storeAt, takeTurn } from './support/turnwise.ts'

const PHOTOS = 10
const PHOTO_BYTES = 3_000_000
/** Each pair of sessions takes a few turns only, so that the photos stay a large part of its history. */
const PAIRS = 11
const TURNS = 30
const VIEWS_PER_TURN = 3
const KINDS = ['plain', 'photos'] as const

/** It reads its history, as an agent with a model does. */
const agent: Agent = {
  name: 'reader',
  async step(step) {
    await step.history()
    step.write(REPLY)
  },
}

interface Sample {
  ms: number
  bytes: number
}

/** A store that counts what goes into it and comes out of it. */
function metered(store: Store): { store: Store; movedBytes(): number; forget(): void } {
  const moved: unknown[] = []
  const noted = <Value>(value: Value): Value => {
    moved.push(value)
    return value
  }
  const sizeOf = (value: unknown): number =>
    value instanceof Uint8Array ? value.length : Buffer.byteLength(JSON.stringify(value ?? null))
  return {
    store: {
      ...store,
      append: (appends) => store.append(noted(appends)),
      load: (...query) => store.load(...query).then(noted),
      read: (...query) => store.read(...query).then(noted),
      readContent: (...query) => store.readContent(...query).then(noted),
    },
    movedBytes: () => moved.reduce<number>((sum, value) => sum + sizeOf(value), 0),
    forget: () => void moved.splice(0),
  }
}

function report(what: string, { plain, photos }: Record<(typeof KINDS)[number], Sample[]>): void {
  const summaryOf = (samples: Sample[]) => ({
    ms: median(samples.map(({ ms }) => ms)),
    kB: Math.max(...samples.map(({ bytes }) => bytes)) / 1000,
  })
  const [without, withPhotos] = [summaryOf(plain), summaryOf(photos)]
  console.log(
    `${what}: ${figure(withPhotos.ms, 2)} ms and at most ${figure(withPhotos.kB)} kB after the photos; ${figure(without.ms, 2)} ms and ${figure(without.kB)} kB without them (${figure(withPhotos.ms / without.ms, 2)} times the time)`,
  )
}

async function measure(name: string, place: Parameters<typeof storeAt>[0]): Promise<void> {
  const { store, movedBytes, forget } = metered(storeAt(place))
  const runtime = await createRuntime({ agent, store })
  const server = createServer({ runtime, token: TOKEN })
  const headers = { authorization: `Bearer ${TOKEN}` }

  for (let pair = 0; pair < PAIRS; pair++) {
    for (const url of times(PHOTOS, () => `data:image/jpeg;base64,${randomBytes(PHOTO_BYTES).toString('base64')}`)) {
      await takeTurn(runtime, `plain-${pair}`)
      await runtime.send(`photos-${pair}`, {
        text: MESSAGE,
        attachments: [{ url, mediaType: 'image/jpeg' }],
        now: true,
      })
      await runtime.settled(`photos-${pair}`)
      forget()
    }
  }

  const turns = { plain: [] as Sample[], photos: [] as Sample[] }
  const views = { plain: [] as Sample[], photos: [] as Sample[] }
  for (let sample = 0; sample < PAIRS * TURNS; sample++) {
    // Whichever goes second finds the caches warm.
    for (const kind of sample % 2 === 0 ? KINDS : KINDS.toReversed()) {
      const sessionId = `${kind}-${sample % PAIRS}`
      forget()
      const startedMs = performance.now()
      await takeTurn(runtime, sessionId)
      turns[kind].push({ ms: performance.now() - startedMs, bytes: movedBytes() })
      for (let view = 0; view < VIEWS_PER_TURN; view++) {
        const askedMs = performance.now()
        const response = await server.fetch(new Request(`http://localhost/v1/sessions/${sessionId}`, { headers }))
        const { byteLength } = await response.arrayBuffer()
        if (!response.ok) throw new Error(`A view was refused with ${response.status}.`)
        views[kind].push({ ms: performance.now() - askedMs, bytes: byteLength })
      }
    }
  }
  report(`${name}, a text turn (to and from the store)`, turns)
  report(`${name}, a view (as it is served)`, views)
  await runtime.close()
}

await measure('SQLite', { dir: scratchDir() })
if (programs.initdb) {
  const postgres = await startPostgres()
  try {
    await measure('PostgreSQL', { url: await postgres.newDatabase() })
  } finally {
    await postgres.stop()
  }
} else console.log('PostgreSQL is not installed, so it was not measured.')
