import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'

/** `KILL_MESSAGES=1000 vitest run FILE` is the full run. */
const MESSAGES = Number(process.env.KILL_MESSAGES ?? 24)
const MESSAGES_PER_KILL = MESSAGES < 100 ? 8 : 25
const MESSAGES_PER_CONVERSATION = 10

export const KILLS_TIMEOUT_MS = 180_000 + MESSAGES * 1500

/** It repeats each message's tag. Some replies are slow enough for a draft. */
const AGENT = `export default {
  name: 'echo',
  async step(step) {
    step.write('echo ' + step.text.split('\\n').join(' '))
    if (Math.random() < 0.25) await new Promise((resolve) => setTimeout(resolve, 2500))
    step.write(' done')
  },
}`

interface Service {
  /** The config's keys for the channel. */
  config: object
  /** A server of its own, for a channel that the config cannot switch on. */
  bin?: string
  /**
   * Has a person write in the conversation with this number. It resolves once the service has the message. Redelivering
   * it until it is confirmed is the service's job, and `serverUrl` gives the address of the latest server.
   */
  say(conversation: number, text: string, serverUrl: () => string): unknown
  /** The text of each message that the service shows now. */
  shown(): string[]
  /** Whether the service still has something to deliver. */
  isOwing(): boolean
  /** Sets a function to call when the service has taken a write, before it answers. Half of the kills then fall there. */
  onWrite?(listener: () => void): void
}

/** Kills a real server at random moments while people write, and checks that each message has exactly one finished reply. */
export async function expectKillsToLoseNothing(service: Service) {
  const dir = tempDir()
  writeFileSync(join(dir, 'agent.mjs'), AGENT)
  const config = {
    batch: { window: '300ms', adaptive: false },
    // A step that is cut off again and again would rightly fail.
    recovery: { attempts: 1000 },
    addenda: { enabled: false },
    ...service.config,
  }
  const start = () => spawnServer({ dir, config, bin: service.bin, args: ['--agent', 'agent.mjs'] })
  const tags = Array.from({ length: MESSAGES }, (_, index) => `tag${index}x`)
  const conversations = Math.ceil(MESSAGES / MESSAGES_PER_CONVERSATION)
  const kills = { atRandom: 0, atWrite: 0 }
  let server = await start()
  let written = () => {}
  service.onWrite?.(() => written())

  for (let next = 0; next < MESSAGES; next += MESSAGES_PER_KILL) {
    const said = tags.slice(next, next + MESSAGES_PER_KILL).map(async (tag) => {
      await sleep(Math.random() * 2000)
      await service.say(Math.floor(Math.random() * conversations), tag, () => server.url)
    })
    await sleep(Math.random() * 3000)
    if (service.onWrite && (next / MESSAGES_PER_KILL) % 2 === 0) {
      written = () => server.child.killed || (server.child.kill('SIGKILL') && kills.atWrite++)
      for (let waits = 0; waits < 100 && !server.child.killed; waits++) await sleep(50)
      written = () => {}
    }
    if (!server.child.killed) kills.atRandom++
    await server.kill()
    server = await start()
    await Promise.all(said)
  }

  const countsIn = (texts: string[]) => Map.groupBy(texts.join(' ').match(/tag\d+x/g) ?? [], (tag) => tag)
  const isBusy = async () => (await server.request('GET', '/sessions?status=working')).body.sessions.length > 0
  const unanswered = () => {
    const finished = countsIn(service.shown().filter((text) => text.includes('done')))
    return tags.filter((tag) => !finished.has(tag))
  }
  const endMs = Date.now() + 60_000 + MESSAGES * 200
  // A second answer would come last, so the service must first have been still for a while.
  for (let [last, stillSinceMs] = ['', Date.now()]; Date.now() < endMs; await sleep(250)) {
    const now = service.shown().join('\n')
    if (now !== last || service.isOwing() || (await isBusy())) [last, stillSinceMs] = [now, Date.now()]
    else if (Date.now() - stillSinceMs > 5000) break
  }
  // A stall fails as a loss does, but has other causes, so the two are told apart.
  const missing = unanswered()
  while (unanswered().length > 0 && Date.now() < endMs) await sleep(250)
  const lost = unanswered()
  const stalled = missing.filter((tag) => !lost.includes(tag))
  const all = countsIn(service.shown())
  const twice = tags.filter((tag) => (all.get(tag)?.length ?? 0) > 1)
  expect({ lost, stalled, twice }).toEqual({ lost: [], stalled: [], twice: [] })
  return { messages: MESSAGES, conversations, kills }
}
