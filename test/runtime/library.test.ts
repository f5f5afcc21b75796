import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { createRuntime, defineAgent } from '../../src/index.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { memoryStore, scriptedAgent, virtualClock } from '../../src/testing/index.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { tempDir, testRuntime } from '../support/runtime.ts'

const echo = defineAgent({ name: 'echo', step: (step) => step.write(`echo:${step.text}`) })
const now = (text: string) => ({ text, now: true })
const never = () => new Promise(() => {})

describe('createRuntime refuses', () => {
  test.each([
    [{ config: { batch: { window: 3 } } }, /batch\.window: expected a duration with a unit/],
    [{ config: { undo: { window: '7' } } }, /undo\.window: expected a duration with a unit/],
    [{ config: { bacth: {} } }, /bacth: unknown key; expected one of mode, /],
    [{ config: { timeZone: 'Mars/Olympus' } }, /timeZone: expected an IANA time zone/],
    [{ agent: { name: 'x' } }, /step: expected a function/],
    [
      { agent: { ...echo, tools: { send: { gate: 'ask', run() {} } } } },
      /tools\.send\.gate: expected one of none, undo, approve/,
    ],
    [{ store: undefined }, /needs a store/],
  ])('%j', async (options, cause) => {
    await expect(createRuntime({ agent: echo, store: memoryStore(), ...(options as object) })).rejects.toThrow(cause)
  })

  test("another program's database, and a file that is none", async () => {
    const path = join(tempDir(), 'other.db')
    new Sqlite(path).exec('CREATE TABLE theirs (id)').close()
    await expect(createRuntime({ agent: echo, store: sqliteStore(path) })).rejects.toThrow(/another program's database/)
    await expect(createRuntime({ agent: echo, store: sqliteStore(tempDir()) })).rejects.toThrow(
      /Cannot open the database/,
    )
  })
})

test('a step that hangs fails its turn at the time limit, and the session goes on', async () => {
  let signal: AbortSignal | undefined
  const hang = (step) => {
    signal = step.signal
    return never()
  }
  const { runtime, clock } = await testRuntime({
    agent: scriptedAgent([hang, 'fine']),
    config: { limits: { stepTime: '1m' } },
  })
  await runtime.send('s', now('first'))
  await runtime.send('s', now('second'))
  await clock.advance('1m')
  expect((await runtime.view('s')).turns).toMatchObject([
    { state: 'failed', cause: 'It did not finish its step within 1m.' },
    { text: 'fine' },
  ])
  expect(signal?.aborted).toBe(true)
})

test('whatever a tool does, its action gets one result that the agent can read', async () => {
  const circular: Record<string, unknown> = {}
  circular.self = circular
  const runs = {
    hangs: never,
    throws: () => Promise.reject('not an Error'),
    floods: () => `head${'x'.repeat(1_000_000)}tail`,
    circular: () => circular,
    silent() {},
  }
  const tools = Object.fromEntries(Object.entries(runs).map(([name, run]) => [name, { gate: 'none' as const, run }]))
  const agent = scriptedAgent([(step) => Object.keys(runs).map((name) => step.propose(name)), 'done'], { tools })
  const { runtime, clock } = await testRuntime({ agent, config: { limits: { toolOutputChars: 20 } } })
  await runtime.send('s', now('go'))
  await clock.advance('10m')
  expect(agent.steps[1]?.results).toMatchObject([
    { state: 'interrupted', reason: 'It did not finish within 10m. It had started, and may have taken effect.' },
    { state: 'failed', reason: 'not an Error' },
    { state: 'done', output: 'headxxxxxx\n[… 999988 characters left out …]\nxxxxxxtail' },
    { state: 'done', output: expect.stringContaining('cannot be stored as JSON') },
    { state: 'done' },
  ])
})

test('a tool gets its arguments as its schema gives them, also after an edit', async () => {
  const got: unknown[] = []
  const tools = {
    book: {
      input: z.object({ on: z.coerce.date(), seats: z.number().default(2) }),
      gate: 'approve' as const,
      run: (args) => got.push(args),
    },
  }
  const { runtime, clock } = await testRuntime({
    agent: scriptedAgent([(step) => step.propose('book', { on: '2030-01-01' }), 'booked'], { tools }),
  })
  await runtime.send('s', now('book'))
  await runtime.settled('s')
  const id = (await runtime.view('s')).actions[0]?.id ?? ''
  await expect(runtime.approve('s', id, { args: { on: 'soon' } })).rejects.toThrow(/arguments are not valid: on: /)
  await runtime.approve('s', id, { args: { on: '2030-02-02' } })
  await clock.settle()
  expect(got).toEqual([{ on: new Date('2030-02-02'), seats: 2 }])
})

test('sessions share a commit, and one append that the store cannot take fails alone', async () => {
  const inner = memoryStore()
  const sizes: number[] = []
  const append: typeof inner.append = async (appends) => {
    sizes.push(appends.length)
    if (appends.some(({ sessionId }) => sessionId === 'poison')) throw new Error('too large')
    return inner.append(appends)
  }
  const { runtime } = await testRuntime({ agent: echo, store: { ...inner, append } })
  const sent = await Promise.allSettled(['a', 'poison', 'b'].map((id) => runtime.send(id, { text: 'hi' })))
  expect([sizes[0], sent.map(({ status }) => status)]).toEqual([3, ['fulfilled', 'rejected', 'fulfilled']])
})

test('a store that is down is not tried once for every session', async () => {
  let attempts = 0
  const append = () => Promise.reject(new Error(`attempt ${++attempts} timed out`))
  const { runtime } = await testRuntime({ agent: echo, store: { ...memoryStore(), append } })
  const sent = await Promise.allSettled(Array.from({ length: 50 }, (_, index) => runtime.send(`s${index}`, now('hi'))))
  expect([attempts, sent.every(({ status }) => status === 'rejected')]).toEqual([3, true])
})

test('a command whose commit went through unconfirmed is neither repeated nor called wrong', async () => {
  const clock = virtualClock()
  const inner = memoryCluster(clock).node()
  let losesAnswer = false
  const append: typeof inner.append = async (appends) => {
    const outcomes = await inner.append(appends)
    if (!losesAnswer) return outcomes
    losesAnswer = false
    throw new Error('the connection broke')
  }
  const { runtime } = await testRuntime({ agent: echo, clock, store: { ...inner, append } })
  for (const id of ['a', 'b']) await runtime.create({ id })
  losesAnswer = true
  const answers = await Promise.allSettled([
    runtime.conclude('a', { outcome: 'fixed' }),
    runtime.update('b', { title: 'Once' }),
  ])
  expect(answers).toMatchObject(Array(2).fill({ reason: { code: 'store_failed' } }))
  expect((await runtime.log('b')).map(({ type }) => type)).toEqual(['session_created', 'session_updated'])
})

test('an agent that hangs as it forgets does not keep a session from being deleted', async () => {
  const { runtime, clock } = await testRuntime({ agent: { ...echo, forget: never } })
  await runtime.create({ id: 's' })
  await Promise.all([runtime.delete('s'), clock.advance('10s')])
  expect((await runtime.list()).sessions).toEqual([])
})

test('a follower ends when another process erases its session, even if the news is lost', async () => {
  const clock = virtualClock()
  const { node } = memoryCluster(clock, () => false)
  const [here, there] = [
    await testRuntime({ agent: echo, clock, store: node() }),
    await testRuntime({ agent: echo, clock, store: node() }),
  ]
  await there.runtime.create({ id: 's' })
  const seen = Array.fromAsync(here.runtime.events('s'))
  await clock.advance('1s')
  await there.runtime.delete('s')
  await there.runtime.send('s', now('for somebody else'))
  await clock.advance('1s')
  expect((await seen).map(({ type }) => type)).toEqual(['session_created'])
})

test('a resting session leaves memory, and comes back the same from its snapshot', async () => {
  const inner = memoryStore()
  const reads: number[] = []
  const read: typeof inner.read = async (...range) => {
    const events = await inner.read(...range)
    reads.push(events.length)
    return events
  }
  const { runtime, clock } = await testRuntime({ agent: echo, store: { ...inner, read, searchIndex: undefined } })
  const host = hostOf(runtime)
  for (let turn = 0; turn < 100; turn++) {
    await runtime.send('s', now('hi'))
    await runtime.settled('s')
  }
  const before = await host.state('s')
  await clock.advance('1m')
  expect([host.stats().sessionsInMemory, reads]).toEqual([0, []])
  expect(await host.state('s')).toEqual(before)
  expect(reads).toEqual([expect.toSatisfy((count) => count < 256)])
})

test('a follower that has fallen far behind still gets every event once', async () => {
  const { runtime } = await testRuntime({ agent: echo })
  await runtime.create({ id: 's' })
  const events = runtime.events('s')[Symbol.asyncIterator]()
  const seqs = [(await events.next()).value.seq]
  for (let turn = 0; turn < 400; turn++) {
    await runtime.send('s', now('hi'))
    await runtime.settled('s')
  }
  const { seq } = await runtime.view('s')
  while (seqs.length < seq) seqs.push((await events.next()).value.seq)
  expect(seqs).toEqual(seqs.map((_, index) => index + 1))
  const last = events.next()
  await runtime.close()
  expect((await last).done).toBe(true)
})

test("deleting a session aborts its work and leaves none of its text in the store's files", async () => {
  const dir = tempDir()
  const clock = virtualClock()
  const tools = { wait: { gate: 'none' as const, run: () => clock.sleep('1m').then(() => 'needle late') } }
  const agent = defineAgent({
    name: 'x',
    tools,
    step: (step) => (step.text === 'needle wait' ? step.propose('wait') : step.write(step.text.repeat(500))),
  })
  const { runtime } = await testRuntime({ agent, clock, store: sqliteStore(join(dir, 'chat.db')) })
  for (let turn = 0; turn < 40; turn++) {
    await Promise.all([runtime.send('gone', now('needle ')), runtime.send('kept', now('hay '))])
    await clock.settle()
  }
  await runtime.send('gone', now('needle wait'))
  const holdsNeedle = () =>
    readdirSync(dir).some((name) => !name.endsWith('.lock') && readFileSync(join(dir, name)).includes('needle'))
  expect(holdsNeedle()).toBe(true)
  await runtime.delete('gone')
  await runtime.create({ id: 'gone' })
  await clock.advance('2m')
  expect([holdsNeedle(), (await runtime.log('gone')).length, (await runtime.view('kept')).turns.length]).toEqual([
    false,
    1,
    40,
  ])
})

test('retention erases old sessions, but none that waits for somebody', async () => {
  const tools = { deploy: { gate: 'approve' as const, run() {} } }
  const agent = defineAgent({
    name: 'x',
    tools,
    step: (step) => (step.text === 'deploy' ? step.propose('deploy') : step.write('ok')),
  })
  const { runtime, clock } = await testRuntime({ agent, config: { retention: '2d' } })
  await runtime.send('old', now('hi'))
  await runtime.send('waiting', now('deploy'))
  await clock.advance('1d')
  await runtime.send('recent', now('hi'))
  await clock.advance('26h')
  expect((await runtime.list()).sessions.map(({ id }) => id)).toEqual(['recent', 'waiting'])
})
