import { expect, test } from 'vitest'
import { type Channel, type ChannelContext, ChannelError } from '../../src/channels/index.ts'
import type { Agent } from '../../src/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { testRuntime } from '../support/runtime.ts'

const agent: Agent = {
  name: 'echo',
  step(step) {
    step.write(`Heard: ${step.text}`)
    if (step.text === 'ask') step.ask({ text: 'Which?', options: ['Left', 'Right'] })
  },
}

/** A service that wants 10 s between two posts, and takes 5 s to answer each. */
async function slowChat(settings = {}, abilities = {}) {
  const clock = virtualClock()
  const store = memoryStore()
  const service = { shown: [] as string[], refusals: 0 }
  let context: ChannelContext
  const channel: Channel = {
    name: 'slow',
    start(given) {
      context = given
    },
    format: (text) => text.split('|'),
    limits: (to) => [{ scope: to, gapMs: 10_000 }],
    async send({ to, text, card }) {
      const isRefused = service.refusals-- > 0
      const count = isRefused ? 0 : service.shown.push(text ?? card.text)
      await clock.sleep('5s')
      if (isRefused) throw new ChannelError('Not now.', { unsent: true })
      return { id: `post${count}`, thread: to }
    },
    ...abilities,
  }
  const config = { receipts: 'off', batch: { window: '1s', adaptive: false }, ...settings } as const
  const { runtime } = await testRuntime({ agent, clock, store, channels: [channel], config })
  const by = { name: 'pat', role: 'participant' } as const
  return {
    clock,
    store,
    runtime,
    service,
    say: (text: string) => context.receive({ id: text, thread: '1', by, text, addressed: true, hearsEveryReply: true }),
    deleteSession: async () => runtime.delete((await runtime.list()).sessions[0]?.id ?? ''),
  }
}

test.each([
  ['waits for the rate limit', '10s', ['Heard: ask']],
  ['waits for its confirmation', '18s', ['Heard: ask', 'Which?']],
])('a card that %s as its session is deleted goes no further, and leaves no record', async (_, wait, shown) => {
  const { clock, store, service, say, deleteSession } = await slowChat()
  await say('ask')
  await clock.advance(wait)
  await deleteSession()
  await clock.advance('1m')
  expect(service.shown).toEqual(shown)
  expect((await store.records()).filter(({ sessionId }) => sessionId)).toEqual([])
})

test('a failed post of a deleted session is not tried again for the next one with its id', async () => {
  const { clock, service, say, deleteSession } = await slowChat()
  service.refusals = 1
  await say('one')
  await clock.advance('2s')
  await deleteSession()
  await say('two')
  await clock.advance('2m')
  expect(service.shown).toEqual(['Heard: two'])
})

test('a long post goes no further if its session is deleted just as its progress is noted', async () => {
  const { clock, store, service, say, deleteSession } = await slowChat({
    receipts: 'batch',
    sentences: { processing: 'First|Second|Third' },
  })
  const { putRecords } = store
  store.putRecords = async (changes) => {
    if (changes.some(({ value }) => value?.partsSent === 1)) await deleteSession()
    return putRecords(changes)
  }
  await say('one')
  await clock.advance('2m')
  expect(service.shown).toEqual(['Received #1\nFirst'])
  expect((await store.records()).filter(({ sessionId }) => sessionId)).toEqual([])
})

test('a card that is being looked for as its session is deleted leaves no record', async () => {
  const looked: string[] = []
  const { clock, store, runtime, say, deleteSession } = await slowChat(
    {},
    {
      idempotent: false,
      send: async ({ card, key, to }) => (card ? Promise.reject(new Error('No answer.')) : { id: key, thread: to }),
      update: async () => {},
      async find({ key, to }) {
        looked.push(key)
        await clock.sleep('10s')
        return { id: key, thread: to }
      },
    },
  )
  await say('one')
  await clock.advance('30s')
  const [{ id }] = (await runtime.list()).sessions
  await runtime.pause(id)
  await clock.advance('100ms')
  await runtime.resume(id)
  await clock.advance('5s')
  expect(looked).toHaveLength(1)
  await deleteSession()
  await clock.advance('1m')
  expect((await store.records()).filter(({ sessionId }) => sessionId)).toEqual([])
})
