import { setTimeout as sleep } from 'node:timers/promises'
import { beforeAll, expect, test } from 'vitest'
import { describeChannel, virtualClock } from '../../../src/testing/index.ts'
import { ADAPTERS } from './adapters.ts'
import { keepToLoopback } from './loopback.ts'
import { channelFor, startMock, startOn } from './support.ts'
import { TelegramMock } from './telegram-mock.ts'

beforeAll(keepToLoopback)

const [ANN, PAT, GROUP] = [101, 102, -500]

async function open(mode) {
  const mock = await startMock(TelegramMock)
  const options = { operators: [`${ANN}`], participants: [`${PAT}`], home: `telegram:${ANN}` }
  const channel = channelFor(mock, await ADAPTERS.telegram(mock.url, mode), options)
  return { mock, channel, deliver: async (update) => (await channel.webhook(mock.request(update))).status }
}

describeChannel(
  test,
  async () => {
    const { mock, channel, deliver } = await open('webhook')
    const said = new Map()
    return {
      channel,
      shown: mock.shown,
      signs: () => mock.signs,
      say(id, text, { quote, file } = {}) {
        const quoted = quote && mock.write(PAT, quote, { chatId: ANN }).message
        if (!said.has(id)) said.set(id, mock.write(ANN, text, { file, reply_to_message: quoted }))
        return deliver(said.get(id))
      },
      edit: (id, text) => deliver(mock.edit(said.get(id), text)),
      answer: (text) => deliver(mock.write(ANN, text, { reply_to_message: mock.posts().at(-1) })),
      press: (label) => deliver(mock.press(ANN, label)),
    }
  },
  { hears: ['edits', 'quotes', 'files'] },
)

test("a redelivery is taken after a failure, though the adapter notes each update as seen before it's stored", async () => {
  const { mock, channel, deliver } = await open('webhook')
  const world = await startOn(channel)
  const update = mock.write(ANN, 'hello')
  world.isBroken = true
  expect(await deliver(update)).toBe(503)
  world.isBroken = false
  await world.pass(5000)
  expect(await deliver(update)).toBe(200)
  await world.until(() => mock.shown().includes('Heard: hello'))
  expect(await world.state()).toContain('webhook-update')
  await world.clock.advance('25h')
  await deliver(mock.write(ANN, '/new'))
  await world.until(() => mock.shown().length === 2)
  expect((await world.state()).match(/webhook-update/g)).toHaveLength(1)
  expect([world.did.inputs, (await world.runtime.list()).sessions.length]).toEqual([['hello'], 2])
})

test('an album, which the adapter gathers in the background, is committed before its answer', async () => {
  const { mock, channel, deliver } = await open('webhook')
  const world = await startOn(channel)
  const item = (name) => mock.write(ANN, name, { file: { name, content: name }, media_group_id: 'album' })
  expect(await Promise.all([deliver(item('a')), deliver(item('b'))])).toEqual([200, 200])
  const { messages } = await world.view((await world.runtime.list()).sessions[0].id)
  expect(messages.map(({ attachments }) => attachments[0].name).sort()).toEqual(['a', 'b'])
  await world.until(() => mock.shown().length > 0)
  expect(world.did.inputs).toHaveLength(1)
})

test('only the server that listens polls', async () => {
  const { mock, channel } = await open('polling')
  const records = () => ({ get: async () => undefined })
  await channel.start({ clock: virtualClock(), records })
  await sleep(200)
  expect(mock.polls).toBe(0)
  const leading = new AbortController()
  const listening = channel.listen(leading.signal)
  await expect.poll(() => mock.polls).toBe(1)
  leading.abort()
  await listening
  mock.write(ANN, 'hello')
  await sleep(200)
  expect([mock.polls, mock.updates.length]).toEqual([1, 1])
})

test('polling hears a group by mention, and each chat that numbers its messages from 1', async () => {
  const { mock, channel } = await open('polling')
  const world = await startOn(channel)
  mock.write(PAT, 'lunch?', { chatId: GROUP })
  mock.write(PAT, '@helper_bot say Mind List<T> and `a_b`!', { chatId: GROUP })
  mock.write(ANN, 'say one')
  mock.write(PAT, 'say two')
  await world.until(() => mock.shown().filter((text) => text !== '…').length === 3)
  expect(mock.shown().sort()).toEqual(['Mind List<T> and a_b!', 'one', 'two'])
})
