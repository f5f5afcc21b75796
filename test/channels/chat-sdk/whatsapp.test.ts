import { beforeAll, expect, test } from 'vitest'
import { chatSdkChannel } from '../../../src/channels/chat-sdk/index.ts'
import { describeChannel } from '../../../src/testing/index.ts'
import { testServer } from '../../support/server.ts'
import { ADAPTERS, SECRET, WHATSAPP_NUMBER_ID } from './adapters.ts'
import { keepToLoopback, refused } from './loopback.ts'
import { channelFor, startMock, startOn } from './support.ts'
import { graphError, WhatsAppMock } from './whatsapp-mock.ts'

beforeAll(keepToLoopback)

const [ANN, STRANGER] = ['16505550101', '16505550199']

async function open() {
  const mock = await startMock(WhatsAppMock)
  const options = { operators: [ANN], home: `whatsapp:${WHATSAPP_NUMBER_ID}:${ANN}` }
  const channel = channelFor(mock, await ADAPTERS.whatsapp(mock.url), options)
  const deliver = async (value, rest) => (await channel.webhook(mock.request(value, rest))).status
  return { mock, channel, deliver }
}

async function start(config) {
  const opened = await open()
  const world = await startOn(opened.channel, config)
  const shown = (text) => world.until(() => opened.mock.shown().find((post) => post.includes(text)))
  return { ...opened, world, shown, say: (content) => opened.deliver(opened.mock.message(ANN, content)) }
}

test('these tests connect to nothing but 127.0.0.1, not even to their own mock by another name', async () => {
  const { url } = await startMock(WhatsAppMock)
  await expect(fetch(url.replace('127.0.0.1', 'localhost'))).rejects.toThrow()
  expect(refused.splice(0)).toEqual(['localhost'])
})

describeChannel(
  // WhatsApp cannot change a message.
  (name, check) => name.includes('changes what it shows') || test(name, check),
  async () => {
    const { mock, channel, deliver } = await open()
    return {
      channel,
      shown: mock.shown,
      signs: () => mock.signs,
      say: (id, text) => deliver(mock.message(ANN, text, id)),
      answer: (text) => deliver(mock.reply(ANN, text)),
      press: (label) => deliver(mock.press(ANN, label)),
    }
  },
)

test('the webhook is refused until its message is committed, though the adapter answers 200', async () => {
  const { mock, world, deliver, shown } = await start()
  const event = mock.message(ANN, 'hello')
  world.isBroken = true
  expect(await deliver(event)).toBe(503)
  world.isBroken = false
  await world.pass(5000)
  expect([await deliver(event), await deliver(event)]).toEqual([200, 200])
  await shown('Heard: hello')
  expect(world.did.inputs).toEqual(['hello'])
  expect(await world.state()).not.toMatch(/hello|Person/)
})

test("a stranger, a wrong signature and another number's message start nothing and store nothing", async () => {
  const { mock, world, deliver } = await start()
  expect(await deliver(mock.message(STRANGER, 'hello'))).toBe(200)
  expect(await deliver(mock.message(ANN, 'hello'), { secret: 'another' })).toBe(401)
  expect(await world.state()).toBe('[]')
  expect(await deliver(mock.message(ANN, 'hello'), { numberId: '42' })).toBe(200)
  await world.pass(5000)
  expect([mock.shown(), mock.signs, (await world.runtime.list()).sessions]).toEqual([[], [], []])
  expect(world.problems()).toContain(`turnwise accounts link whatsapp`)
})

test("Meta's check of the address is answered by the server", async () => {
  const { channel } = await open()
  const { url } = await testServer({ agent: { name: 'idle', step() {} }, channels: [channel] })
  const check = (token) =>
    fetch(`${url}/v1/channels/whatsapp?hub.mode=subscribe&hub.challenge=42&hub.verify_token=${token}`)
  expect([await (await check(SECRET)).text(), (await check('wrong')).status]).toEqual(['42', 403])
})

test('a quote of our post and a forwarded message reach the agent as such, and Markdown keeps its code', async () => {
  const { mock, world, deliver, say, shown } = await start()
  await say('say **Bold** snake_case [docs](https://example.com/a) `f(**a, **b)`')
  expect(await shown('Bold')).toBe('*Bold* snake_case docs (https://example.com/a) `f(**a, **b)`')
  await world.drained()
  await deliver(mock.reply(ANN, 'Why?'))
  await shown('Why?')
  await say({ type: 'text', text: { body: 'stop' }, context: { forwarded: true } })
  await shown('Forwarded')
  expect(world.did.inputs.slice(1)).toEqual([
    expect.stringMatching(/^Why\?\n\nIn reply to .*\n> \*Bold\* snake_case/),
    expect.stringMatching(/^Forwarded from .*\n> stop$/),
  ])
})

test('an approval that does not fit on a card cannot be approved from it', async () => {
  const { mock, world, deliver, say } = await start()
  const cards = () =>
    mock.posts.filter(({ buttons }) => buttons).map(({ buttons }) => buttons.map(({ title }) => title))
  await say(`wipe ${'everything_'.repeat(150)}`)
  await world.until(() => cards().length === 1)
  expect(cards()).toEqual([['Reject']])
  await deliver(mock.press(ANN, 'Reject'))
  await world.pass(5000)
  await say('wipe disk')
  await world.until(() => cards().length === 2)
  await deliver(mock.press(ANN, 'Approve'))
  await world.until(() => world.did.effects.length > 0)
  expect(world.did.effects).toEqual(['disk'])
})

test('a post outlasts a rate limit and a bad token, and one that is not delivered is reported', async () => {
  const { mock, world, deliver, say, shown } = await start({ receipts: 'off' })
  const faults = [
    graphError(400, 131056, 'Pair rate limit hit'),
    graphError(401, 190, 'Expired'),
    graphError(403, 10, 'No'),
  ]
  const { handle } = mock
  mock.handle = (...args) =>
    args[2].type === 'text' && faults.length > 0 ? Promise.reject(faults.shift()) : handle.apply(mock, args)
  await say('hello')
  await world.until(() => world.problems().includes('Check its token'))
  await shown('Heard: hello')
  await deliver({
    statuses: [{ id: mock.posts[0].id, status: 'failed', recipient_id: ANN, errors: [{ code: 131047 }] }],
  })
  expect([mock.shown(), world.problems()]).toEqual([['Heard: hello'], expect.stringContaining('24 hours')])
})

test('a file that the adapter refuses to fetch is left out, and its message is kept', async () => {
  const { mock, world, deliver, shown } = await start()
  const document = { id: '77', mime_type: 'application/pdf', filename: 'plan.pdf', caption: 'See this' }
  const event = mock.message(ANN, { type: 'document', document })
  expect([await deliver(event), await deliver(event), await deliver(event)]).toEqual([503, 503, 200])
  await shown('Heard: See this')
  expect(world.did.inputs).toEqual([expect.stringContaining('plan.pdf')])
})

test('bad options are named', async () => {
  const adapter = await ADAPTERS.whatsapp('http://127.0.0.1:1')
  expect(() => chatSdkChannel(adapter, { home: ANN })).toThrow(/home: expected one of the adapter's thread ids/)
  expect(() => chatSdkChannel(adapter, { operators: [16505550101] })).toThrow(/operators.*as a string/)
  expect(() => chatSdkChannel(adapter, { operator: [ANN] })).toThrow(/operator/)
  expect(() => chatSdkChannel(ADAPTERS.whatsapp)).toThrow(/expected an adapter/)
})
