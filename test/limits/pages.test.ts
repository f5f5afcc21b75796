import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { defineAgent, type HistoryEntry } from '../../src/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { transcriptMarkdown } from '../../src/view/markdown/transcript.ts'
import { emptyView, reduceView } from '../../src/view/reduce.ts'
import { openStream } from '../server/support.ts'
import { testRuntime } from '../support/runtime.ts'
import { TOKEN, testServer } from '../support/server.ts'
import { long } from './support.ts'

const agent = defineAgent({
  name: 'varied',
  tools: { search: { gate: 'undo', run: () => ({ found: 'y'.repeat(1500) }) } },
  step(step) {
    if (step.text.startsWith('ask')) step.ask({ text: 'Which?' })
    if (step.text.startsWith('search')) step.propose('search')
    step.write('Seen.')
  },
})

async function serverWith(pageBytes?: number) {
  const clock = virtualClock()
  const server = await testServer({ agent, clock, config: { limits: { pageBytes } } })
  return { ...server, clock, client: createClient({ url: server.url, token: TOKEN }) }
}

const MOVES = ['say', 'say', 'ask', 'search', 'type', 'wait', 'stop', 'release', 'withdraw', 'edit', 'answer'] as const

async function play({ runtime, clock }: Awaited<ReturnType<typeof serverWith>>, moves: string[], chars: number) {
  await runtime.create({ id: 's' })
  for (const move of moves) {
    const { messages, questions } = await runtime.view('s')
    const open = messages.find(({ state }) => state === 'held' || state === 'batching')
    const question = questions.find(({ state }) => state === 'open')
    const text = `${move} ${'x'.repeat(chars)}`
    if (move === 'wait') await clock.advance('11s')
    else if (move === 'stop') await runtime.stop('s')
    else if (move === 'release' && open) await runtime.release('s', open.id)
    else if (move === 'withdraw' && open) await runtime.withdraw('s', open.id)
    else if (move === 'edit' && open) await runtime.edit('s', open.id, { text })
    else if (move === 'answer' && question) await runtime.answer('s', question.id, { text: 'That.' })
    else await runtime.send('s', { text, now: move !== 'type' })
    await clock.settle()
  }
}

const anyMoves = fc.array(fc.constantFrom(...MOVES), { minLength: 15, maxLength: 30 })

test("however a view is cut, the client's is that of the same turns one by one", async () => {
  await fc.assert(
    fc.asyncProperty(anyMoves, fc.integer({ min: 1, max: 8000 }), async (moves, pageBytes) => {
      const server = await serverWith(pageBytes)
      await play(server, moves, 300)
      const whole = reduceView(emptyView('s'), await server.runtime.log('s'))
      const paged = await server.client.view('s')
      const shown = ({ turns, actions, questions, messages }: typeof whole) => ({
        ...{ turns, actions, questions },
        messages: messages.map(({ id, text, state, turnId }) => ({ id, text, state, turnId })),
      })
      expect(shown(paged)).toEqual(shown(whole))
      await server.close()
    }),
    { numRuns: 25 },
  )
})

test('a transcript that is sent in pieces is the one of the whole view', async () => {
  await fc.assert(
    fc.asyncProperty(anyMoves, async (moves) => {
      const server = await serverWith()
      await play(server, moves, 1500)
      expect(await server.client.export('s', 'markdown')).toBe(transcriptMarkdown(await server.runtime.view('s')))
      await server.close()
    }),
    { numRuns: 15 },
  )
})

test('a page has as many turns as fit, and the log, the exports and a stream have everything', async () => {
  const { runtime, clock, request, client, url } = await serverWith(500_000)
  for (let turn = 0; turn < 12; turn++) {
    await runtime.send('s', { ...long(200_000), now: true })
    await clock.settle()
  }
  const { body } = await request('GET', '/sessions/s')
  expect([body.turns.length, body.earlier]).toEqual([2, 11])
  expect(await client.view('s', { turns: 5 })).toEqual(await runtime.view('s', { turns: 5 }))
  const log = await runtime.log('s')
  expect(await client.log('s')).toEqual(log)
  expect(await client.log('s', { after: 3, limit: 40 })).toEqual(log.slice(3, 43))
  expect(await client.export('s', 'jsonl')).toBe(log.map((event) => `${JSON.stringify(event)}\n`).join(''))
  const stream = await openStream(`${url}/v1/sessions/s/events`)
  await expect.poll(() => stream.data().length).toBe(log.length)
  stream.close()
})

test('where one turn is larger than a page, its older messages are cut, but none that can still be edited', async () => {
  const { runtime, request } = await serverWith(10_000)
  await runtime.send('s', { id: 'open', ...long(6000) })
  for (const id of ['a', 'b']) {
    await runtime.send('s', { id, ...long(6000) })
    await runtime.withdraw('s', id)
  }
  const { body } = await request('GET', '/sessions/s')
  expect(body.messages).toMatchObject([
    long(6000),
    { text: `${'x'.repeat(500)}\n[… 5500 characters left out …]` },
    long(6000),
  ])
})

test('a list that is cut pages on', async () => {
  const { runtime } = await serverWith(10_000)
  for (const id of ['a', 'b', 'c', 'd', 'e']) await runtime.create({ id, metadata: { note: 'x'.repeat(3900) } })
  const pages: string[] = []
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const { sessions, next } = await runtime.list({ cursor })
    pages.push(sessions.map(({ id }) => id).join(''))
    cursor = next
  }
  expect(pages).toEqual(['ed', 'cb', 'a'])
})

test('a follower that falls behind by bytes reads on from the store, and misses nothing', async () => {
  const { runtime, clock } = await testRuntime({ agent })
  await runtime.create({ id: 's' })
  const events = runtime.events('s')[Symbol.asyncIterator]()
  const seen = [(await events.next()).value]
  for (let turn = 0; turn < 8; turn++) {
    await runtime.send('s', { ...long(200_000), now: true })
    await clock.settle()
  }
  const log = await runtime.log('s')
  while (seen.length < log.length) seen.push((await events.next()).value)
  expect(seen).toEqual(log)
})

test('a history that is read anew keeps to its limit, and ends with the latest turn', async () => {
  let history: HistoryEntry[] = []
  const { runtime, clock } = await testRuntime({
    agent: {
      name: 'reading',
      async step(step) {
        if (step.text === 'recall') history = await step.history()
      },
    },
  })
  for (const text of [...Array<string>(80).fill(long(250_000).text), 'recall']) {
    await runtime.send('s', { text, now: true })
    await clock.settle()
  }
  expect([history[0]?.turn, history.at(-1)?.text]).toEqual([15, 'recall'])
})
