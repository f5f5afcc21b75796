import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { beforeAll, expect, test } from 'vitest'
import { tempDir } from '../../support/runtime.ts'
import { spawnServer } from '../../support/server.ts'
import { keepToLoopback } from '../chat-sdk/loopback.ts'
import { SERVICES, type Service } from './services.ts'

// One server has all the services, since starting it is most of the cost.
// `KILL_MESSAGES=1000 KILL_SERVICES=slack vitest run test/channels/kills` is the full run for one of them.

const NAMES = process.env.KILL_SERVICES?.split(',') ?? Object.keys(SERVICES)
const MESSAGES = Number(process.env.KILL_MESSAGES ?? 24)
const MESSAGES_PER_KILL = MESSAGES < 100 ? 8 : 25
const CONVERSATIONS = Math.ceil(MESSAGES / 10)
const TAGS = Array.from({ length: MESSAGES }, (_, index) => `tag${index}x`)
const WRITE_PATIENCE_MS = 5000
const STILL_MS = 5000

beforeAll(keepToLoopback)

/** Keeps back the answers to writes, so that one kill finds each service with a write that is not confirmed. */
function writeTrap() {
  let armed: { caught: Set<string>; full(): void; released: Promise<void> } | undefined
  return {
    async tookWrite(name: string) {
      if (armed?.caught.add(name).size === NAMES.length) armed.full()
      await armed?.released
    },
    /** Gives the services that had a write when it killed. */
    async killAtWrites(kill: () => Promise<unknown>) {
      const [full, released, caught] = [Promise.withResolvers(), Promise.withResolvers(), new Set<string>()]
      armed = { caught, full: full.resolve, released: released.promise }
      await Promise.race([full.promise, sleep(WRITE_PATIENCE_MS)])
      await kill()
      armed = undefined
      released.resolve()
      return [...caught]
    },
  }
}

const countsIn = (texts: string[]) => Map.groupBy(texts.join(' ').match(/tag\d+x/g) ?? [], (tag) => tag)

/** The tags that fail a check, each with the name of its service. */
const tagsWhere = (services: Record<string, Service>, failing: (service: Service) => string[]) =>
  NAMES.flatMap((name) => failing(services[name]).map((tag) => `${name} ${tag}`))

function unanswered({ shown }: Service) {
  const finished = countsIn(shown().filter((text) => text.includes('done')))
  return TAGS.filter((tag) => !finished.has(tag))
}

const answeredTwice = ({ shown }: Service) =>
  [...countsIn(shown())].filter(([, found]) => found.length > 1).map(([tag]) => tag)

/** A second answer would come last, so the services must first have been still for a while. */
async function untilStill(services: Service[], server, endMs: number) {
  const isBusy = async () => (await server.request('GET', '/sessions?status=working')).body.sessions.length > 0
  for (let [last, stillSinceMs] = ['', Date.now()]; Date.now() < endMs; await sleep(500)) {
    const now = services.flatMap(({ shown }) => shown()).join('\n')
    if (now !== last || services.some(({ isOwing }) => isOwing()) || (await isBusy()))
      [last, stillSinceMs] = [now, Date.now()]
    else if (Date.now() - stillSinceMs > STILL_MS) return
  }
}

test('kills lose no message and answer none twice, in any service', {
  timeout: 180_000 + MESSAGES * 1500,
}, async () => {
  const trap = writeTrap()
  const services: Record<string, Service> = {}
  for (const name of NAMES) {
    const tookWrite = () => trap.tookWrite(name)
    services[name] = await SERVICES[name]({ conversations: CONVERSATIONS, serverUrl: () => server.url, tookWrite })
  }
  const all = Object.values(services)
  const config = {
    batch: { window: '300ms', adaptive: false },
    // A step that is cut off again and again would rightly fail.
    recovery: { attempts: 1000 },
    addenda: { enabled: false },
    bridges: all.flatMap(({ bridge }) => bridge ?? []),
    ...Object.assign({}, ...all.map(({ config }) => config)),
  }
  const options = { dir: tempDir(), config, bin: join(import.meta.dirname, 'serve.ts') }
  let server = await spawnServer(options)

  const killedAtWrite: string[] = []
  const kills = Math.ceil(MESSAGES / MESSAGES_PER_KILL)
  for (let round = 0; round < kills; round++) {
    const said = TAGS.slice(round * MESSAGES_PER_KILL, (round + 1) * MESSAGES_PER_KILL).map(async (tag) => {
      await sleep(Math.random() * 2000)
      for (const { say } of all) say(Math.floor(Math.random() * CONVERSATIONS), tag)
    })
    await sleep(Math.random() * 3000)
    if (round % 2 === 0) killedAtWrite.push(...(await trap.killAtWrites(server.kill)))
    else await server.kill()
    server = await spawnServer(options)
    await Promise.all(said)
  }

  const endMs = Date.now() + 60_000 + MESSAGES * 200
  await untilStill(all, server, endMs)
  // A stall fails as a loss does, but has other causes, so the two are told apart.
  const missing = tagsWhere(services, unanswered)
  while (tagsWhere(services, unanswered).length > 0 && Date.now() < endMs) await sleep(250)
  const lost = tagsWhere(services, unanswered)
  const stalled = missing.filter((tag) => !lost.includes(tag))
  expect({ lost, stalled, twice: tagsWhere(services, answeredTwice) }).toEqual({ lost: [], stalled: [], twice: [] })
  for (const name of NAMES) {
    const atWrite = killedAtWrite.filter((each) => each === name).length
    console.info(name, {
      messages: MESSAGES,
      conversations: CONVERSATIONS,
      kills,
      atWrite,
      ...services[name].figures?.(),
    })
  }
})
