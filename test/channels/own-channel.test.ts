import { describe, expect, test, vi } from 'vitest'
import { ChannelError, splitText } from '../../src/channels/index.ts'
import { describeChannel, memoryStore } from '../../src/testing/index.ts'
import { startWorld } from './support.ts'

const ANN = { name: 'ann', role: 'operator' }

/** The least that a channel can be. */
function pager(extra = {}) {
  const board = new Map()
  let context = null
  const textOf = ({ text, card }) => text ?? [card.text, ...card.options, card.note].join('\n')
  const channel = {
    name: 'pager',
    home: 'home',
    start(given) {
      context = given
    },
    async send(post) {
      if (!board.has(post.key)) board.set(post.key, { text: textOf(post), atMs: context.clock.now() })
      return { id: post.key, thread: post.to === 'home' ? post.key : post.to }
    },
    update: async (post) => void board.set(post.key, { text: textOf(post) }),
    format: (text) => splitText(text, 20_000),
    ...extra,
  }
  const receive = (id, thread, text, direct) =>
    context.receive({ id, thread, direct, text, by: ANN, addressed: true, hearsEveryReply: true })
  return {
    channel,
    board,
    receive,
    shown: () => [...board.values()].map(({ text }) => text),
    answer: (text) => receive('answer', [...board.keys()].at(-1), text),
    say: (id, text, thread = 'thread') => receive(id, thread, text),
  }
}

describe('conformance', () => describeChannel(test, () => pager()))

test('the conformance suite fails a channel that ignores the idempotency key', async () => {
  const checks = []
  describeChannel(
    (_, check) => checks.push(check),
    () => {
      const subject = pager()
      const send = (post) => subject.channel.send({ ...post, key: String(subject.board.size) })
      return { ...subject, channel: { ...subject.channel, send } }
    },
  )
  await expect(checks[0]()).rejects.toThrow(/Expected values/)
})

test('writes that share a limit are spaced out, across threads', async () => {
  const { channel, board, say } = pager({ limits: () => [{ scope: 'all', gapMs: 1000 }] })
  const world = await startWorld({ channels: [channel] })
  for (const thread of ['a', 'b', 'c']) await say(thread, 'hello', thread)
  await world.clock.advance('1m')
  const times = [...board.values()].map(({ atMs }) => atMs)
  expect(times.map((ms) => ms - times[0])).toEqual([0, 1000, 2000, 3000, 4000, 5000])
})

test('a post that the service will never take does not block its thread, and a wait that it asks for is kept', async () => {
  const { channel, board, shown, say } = pager()
  const faults = [new ChannelError('No.', { permanent: true }), new ChannelError('Later.', { retryAfterMs: 30_000 })]
  const send = (post) => (faults.length > 0 ? Promise.reject(faults.shift()) : channel.send(post))
  const world = await startWorld({ channels: [{ ...channel, send }] })
  await say('m1', 'hello')
  await world.clock.advance('39s')
  expect(board.size).toBe(0)
  await world.clock.advance('1s')
  expect(shown()).toEqual(['Heard: hello'])
  expect(world.logged.join()).toContain('given up')
})

test('a question that its own thread cannot deliver goes out as a file', async () => {
  const { channel, say } = pager({ home: undefined, send: () => Promise.reject(new Error('Down.')) })
  const world = await startWorld({ channels: [channel] })
  await say('m1', 'ask it')
  await world.until(() => world.files(/^pending/).length === 1, 5000)
})

test('a channel that streams sees the draft under the key of the reply, and later input queues', async () => {
  const drafts = []
  const { channel, board, say } = pager({ stream: (draft) => drafts.push(draft) })
  const world = await startWorld({ channels: [channel] })
  await say('m1', 'slowly one')
  await world.clock.advance('1m')
  await say('m2', 'two')
  await world.clock.advance('10m')
  expect(world.did.inputs).toEqual(['slowly one', 'two'])
  expect(drafts.map(({ key }) => board.get(key).text)).toEqual(['Heard: slowly one', 'Heard: two'])
})

test('an option in a direct conversation without threads answers once, and the conversation goes on', async () => {
  const { channel, receive } = pager()
  const world = await startWorld({ channels: [channel] })
  await world.ask()
  for (const _ of [1, 2]) await receive('m1', 'home', 'b', 'home')
  await receive('m2', 'home', 'hello', 'home')
  await world.clock.advance('1m')
  expect(world.did.answers).toMatchObject([{ choice: 'B' }])
  expect(world.did.inputs).toEqual(['ask build-7', 'hello'])
})

test('a long outbox is not read again for every change', async () => {
  const store = memoryStore()
  const waiting = (key) => ({ key, task: { kind: 'redraw', id: key }, seq: 0, atMs: 0, rank: 0, notBeforeMs: 4e12 })
  const keys = Array.from({ length: 2000 }, (_, index) => `waiting-${index}`)
  await store.putRecords(keys.map((key) => ({ space: 'outbox', key, value: waiting(key) })))
  const { channel, shown, say } = pager()
  const world = await startWorld({ channels: [channel], store, config: { receipts: 'each' } })
  const records = vi.spyOn(store, 'records')
  for (let index = 0; index < 50; index++)
    await say(`m${index}`, 'hello', `thread-${index}`).then(() => world.clock.advance(1))
  await world.clock.advance('1s')
  expect(shown()).toHaveLength(50)
  expect(records.mock.calls.filter(([space, key]) => space === 'outbox' && !key).length).toBeLessThan(10)
})
