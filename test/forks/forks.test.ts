import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { defineAgent, type HistoryEntry, type Person, type Store } from '../../src/index.ts'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { newDatabase } from '../support/database.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { programs } from '../support/programs.ts'
import { tempDir, testRuntime } from '../support/runtime.ts'

const PAT = { name: 'pat', role: 'participant' } as const
const PICTURE = { url: 'data:image/png;base64,AAEC', mediaType: 'image/png' }

async function forkable(store: Store = memoryStore(), options = {}) {
  const effects: string[] = []
  const seen = { history: [] as HistoryEntry[], memo: null as unknown }
  const input = z.object({ to: z.string() })
  const agent = defineAgent({
    name: 'mailer',
    tools: {
      look: { gate: 'none', readOnly: true, run() {} },
      note: { gate: 'none', run() {} },
      mail: {
        input,
        gate: 'approve',
        describe: ({ to }) => `mail ${to} the SECRET`,
        describeForParticipants: () => 'send a mail',
        run: (_, { actionId }) => effects.push(actionId),
      },
    },
    async step(step) {
      const [verb, to] = step.text.split(' ')
      Object.assign(seen, { history: await step.history(), memo: step.memo })
      if (verb === 'mail') step.propose('mail', { to })
      if (verb === 'look' || verb === 'note')
        for (let left = Number(to ?? 0); left > 0; left--) step.propose(verb, { left })
      if (verb === 'own') step.report({ id: 'a', kind: 'tool', title: 'Edit notes.md', state: 'done' })
      if (verb === 'everything') {
        step.ask({ text: 'Which?' })
        step.wake({ in: '1h', note: 'later' })
        await step.remember('outside-session')
      }
      if (verb) step.write(`On ${step.text.slice(0, 20)}.`)
    },
  })
  const { runtime, clock } = await testRuntime({ agent, store, ...options })
  async function say(id: string, text: string, more = {}, by?: Person) {
    await runtime.send(id, { text, now: true, ...more }, by)
    await runtime.settled(id)
  }
  async function approve(id: string, allow = false) {
    await runtime.approve(id, (await runtime.view(id)).actions.at(-1)?.id ?? '', { allow })
    await runtime.settled(id)
  }
  const texts = () => seen.history.map(({ text }) => text)
  return { runtime, clock, store, effects, seen, say, approve, texts }
}

async function expectWholeFork(store: Store, options = {}) {
  const { runtime, say, approve, effects, texts } = await forkable(store, options)
  await say('s', 'look', { attachments: [PICTURE] })
  // Long enough to be copied in several commits.
  for (let count = 0; count < 3; count++) await say('s', `long ${'x'.repeat(200_000)}`)
  await say('s', 'mail bob')
  await approve('s')
  const before = await runtime.view('s')
  const fork = await runtime.fork('s', { beforeTurn: 5 })
  const { forks, seq, updatedAt, ...after } = await runtime.view('s')
  expect(before).toMatchObject(after)
  expect([forks, fork.forkedFrom]).toEqual([[{ sessionId: fork.id, beforeTurn: 5 }], { sessionId: 's', beforeTurn: 5 }])
  expect([fork.status, fork.turns.length, fork.messages.length]).toEqual(['awaiting_operator', 4, 4])
  expect((await runtime.list()).sessions).toContainEqual(expect.objectContaining({ id: fork.id, opening: 'look' }))

  await runtime.delete('s')
  const [{ id, attachments }] = fork.messages
  expect([...(await runtime.readAttachment(fork.id, id, attachments[0]))]).toEqual([0, 1, 2])
  await say(fork.id, 'mail cy')
  expect(texts().slice(-2)).toEqual([
    expect.stringMatching(/does not undo them:\ndone: "mail bob the SECRET" \(internal\)$/),
    'mail cy',
  ])
  await approve(fork.id)
  expect(new Set(effects).size).toBe(2)
}

it('a fork has what came before, is told what remains, and outlives the original', () =>
  expectWholeFork(sqliteStore(join(tempDir(), 'chat.db'))))

describe.skipIf(!programs.initdb)('on PostgreSQL', () => {
  it('too', async () => expectWholeFork(postgresStore(await newDatabase()), { clock: undefined }), 60_000)
})

it('it copies no question, allowance, wake, memo or waiting message', async () => {
  const { runtime, clock, say, approve, seen, texts } = await forkable()
  await say('s', 'mail bob')
  await approve('s', true)
  await say('s', 'everything')
  await runtime.send('s', { text: 'still typing' }, PAT)
  await runtime.send('s', { text: 'wrong way', now: true })
  const { id, ...fork } = await runtime.fork('s', { beforeTurn: 3 })
  expect(fork).toMatchObject({ allowances: [], wakes: [], questions: [{ state: 'withdrawn' }], needsYou: false })
  expect(JSON.stringify([fork, await runtime.view(id, {}, PAT)])).not.toMatch(/still typing|wrong way/)
  await clock.advance('2h')
  await say(id, 'mail bob')
  expect([(await runtime.view(id)).status, seen.memo]).toEqual(['awaiting_command', null])
  expect(texts().filter((text) => /typing|wrong|later/.test(text))).toEqual([])
  expect(texts()).toContainEqual(expect.stringContaining('reminders that were set earlier will not come'))
})

it('a fork of a fork, and one from before the first turn', async () => {
  const { runtime, say, texts } = await forkable()
  await runtime.create({ id: 's', title: 'Old', metadata: { gone: 1 } })
  for (const text of ['one', 'two']) await say('s', text)
  await runtime.update('s', { title: 'New', metadata: { gone: null, kept: 2 } })
  const first = await runtime.fork('s', { beforeTurn: 2 })
  for (const text of ['three', 'four']) await say(first.id, text)
  const second = await runtime.fork(first.id, { beforeTurn: 3 })
  await say(second.id, 'five')
  expect(texts().filter((text) => /^[a-z]/.test(text))).toEqual(['one', 'three', 'five'])
  expect([second.title, second.metadata, second.forkedFrom?.sessionId]).toEqual(['New', { kept: 2 }, first.id])
  expect(await runtime.fork('s', { beforeTurn: 1 })).toMatchObject({ status: 'idle', opening: null, messages: [] })
})

it("a participant cannot fork, does not own an operator's fork, and is not told of others' commands", async () => {
  const { runtime, say, approve, texts } = await forkable()
  await say('s', 'mail bob', {}, PAT)
  await approve('s')
  await expect(runtime.fork('s', { beforeTurn: 1 }, PAT)).rejects.toMatchObject({ code: 'forbidden' })
  await expect(runtime.fork('s', { beforeTurn: 2 })).rejects.toThrow('has no turn 2')
  await expect(runtime.fork('s', { beforeTurn: 1, restoreFiles: true })).rejects.toThrow('keeps no checkpoints')
  const { id } = await runtime.fork('s', { beforeTurn: 1 })
  await say(id, 'hello')
  expect(texts()[0]).toMatch(/done: "send a mail"$/)
  expect((await runtime.list({}, PAT)).sessions.map((each) => each.id)).toEqual(['s'])
})

it('a copy that a crash cuts off is never acted on, and goes at the next start', async () => {
  const store = memoryStore()
  const cutOff = Promise.withResolvers<string>()
  const append: Store['append'] = (appends) => {
    if (!appends[0].events.some(({ type }) => type === 'session_forked')) return store.append(appends)
    cutOff.resolve(appends[0].sessionId)
    return new Promise(() => {})
  }
  const { runtime, say } = await forkable({ ...store, append })
  await say('s', 'one')
  void runtime.fork('s', { beforeTurn: 1 })
  const id = await cutOff.promise
  await expect(runtime.view(id)).rejects.toMatchObject({ code: 'not_found' })
  const next = await forkable(store)
  expect((await next.runtime.list()).sessions.map((each) => each.id)).toEqual(['s'])
})

it('in a cluster, such a copy goes without another start', async () => {
  const clock = virtualClock()
  const cluster = memoryCluster(clock)
  const store = cluster.node()
  const cutOff = Promise.withResolvers<void>()
  const append: Store['append'] = (appends) => {
    if (!appends[0].events.some(({ type }) => type === 'session_forked')) return store.append(appends)
    cutOff.resolve()
    return new Promise(() => {})
  }
  const { runtime, say } = await forkable({ ...store, append }, { clock })
  await say('s', 'one')
  void runtime.fork('s', { beforeTurn: 1 })
  await cutOff.promise
  await clock.advance('5m')
  expect((await runtime.list()).sessions.map((each) => each.id)).toEqual(['s'])
})

it('going back again and again names each effect of every abandoned way once', async () => {
  const { runtime, say, approve, seen } = await forkable()
  const told = () => seen.history.findLast(({ type }) => type === 'remark')?.text.match(/(?<=mail )\w+/g)
  await say('s', 'one')
  let id = 's'
  for (const to of ['bob', 'cy', 'di']) {
    await say(id, `mail ${to}`)
    await approve(id)
    ;({ id } = await runtime.fork(id, { beforeTurn: 2 }))
  }
  await say(id, 'two')
  expect(told()).toEqual(['bob', 'cy', 'di'])
  await say((await runtime.fork(id, { beforeTurn: 1 })).id, 'anew')
  expect(told()).toEqual(['bob', 'cy', 'di'])
})

it("the agent hears of its own tools' calls, of none that only read, and first of one that a rule let run", async () => {
  const config = { rules: [{ tool: 'mail', gate: 'none' }] }
  const { runtime, say, texts } = await forkable(memoryStore(), { config })
  for (const text of ['mail bob', 'note 30', 'note 30', 'look 5', 'own']) await say('s', text)
  await say((await runtime.fork('s', { beforeTurn: 1 })).id, 'anew')
  expect(texts()[0]).toMatch(/mail bob.*Edit notes.md.*And 12 more/s)
})

it('search finds what a fork kept, and not the message that it replaces', async () => {
  const { runtime, say } = await forkable(sqliteStore(join(tempDir(), 'chat.db')))
  for (const text of ['apples', 'pears']) await say('s', text)
  const { id } = await runtime.fork('s', { beforeTurn: 2 })
  await runtime.delete('s')
  const found = async (search: string) => (await runtime.list({ search })).sessions.map((each) => each.id)
  expect([await found('apples'), await found('pears')]).toEqual([[id], []])
})
