import { beforeAll, expect, test } from 'vitest'
import { describeChannel } from '../../../src/testing/index.ts'
import { ADAPTERS, DISCORD_APP } from './adapters.ts'
import { DiscordMock, GENERAL, GUILD, user } from './discord-mock.ts'
import { keepToLoopback } from './loopback.ts'
import { Refusal } from './mock.ts'
import { channelFor, startMock, startOn } from './support.ts'

beforeAll(keepToLoopback)

const [ANN, PAT, STRANGER] = ['700000000000000001', '700000000000000002', '700000000000000099']
const OTHER_BOT = user('700000000000000050', { bot: true })

async function open() {
  const mock = await startMock(DiscordMock)
  const options = { operators: [ANN], participants: [PAT], home: `discord:${GUILD}:${GENERAL}` }
  const channel = channelFor(mock, await ADAPTERS.discord(mock.url), options)
  const connected = () => expect.poll(() => mock.sockets.size).toBe(1)
  const tell = (id, text, rest) => mock.write(mock.dm(id), user(id), text, rest)
  return { mock, channel, connected, tell }
}

async function start(config) {
  const opened = await open()
  const world = await startOn(opened.channel, config)
  await opened.connected()
  const shown = (text) => world.until(() => opened.mock.shown().find((post) => post.includes(text)))
  return { ...opened, world, shown }
}

describeChannel(
  test,
  async () => {
    const { mock, channel, connected, tell } = await open()
    const said = new Set()
    let received = 0
    const counting = (context) => ({
      ...context,
      receive: (message) => context.receive(message).then(() => received++),
    })
    return {
      channel: { ...channel, start: (context) => channel.start(counting(context)) },
      shown: mock.shown,
      signs: () => mock.signs,
      async say(id, text, { quote } = {}) {
        await connected()
        const before = received
        const replyTo = quote && { id: '1', content: quote, author: user(PAT) }
        // The gateway repeats a message when a connection is resumed.
        if (said.has(id)) mock.repeat()
        else tell(ANN, text, { replyTo })
        if (!said.has(id)) await expect.poll(() => received).toBeGreaterThan(before)
        said.add(id)
      },
      answer: (text) => connected().then(() => mock.write(GENERAL, user(ANN), text, { replyTo: mock.posts().at(-1) })),
      press: (label) => connected().then(() => mock.press(ANN, label)),
    }
  },
  { hears: ['quotes'] },
)

test('a mention begins a thread that needs no more of them, and bots, strangers and chatter start nothing', async () => {
  const { mock, world, shown, tell } = await start()
  mock.write(GENERAL, user(PAT), 'lunch?')
  mock.write(GENERAL, OTHER_BOT, `<@${DISCORD_APP}> beep`)
  tell(STRANGER, 'let me in')
  const { id: thread } = mock.write(GENERAL, user(PAT), `<@${DISCORD_APP}> hello`)
  await shown('Heard: hello')
  mock.write(thread, OTHER_BOT, 'beep')
  mock.write(thread, user(PAT), 'A new name', { type: 4 })
  mock.write(thread, user(PAT), '', {
    message_snapshots: [{ message: { content: 'stop', attachments: [], mentions: [], mention_roles: [], embeds: [] } }],
    message_reference: { type: 1, message_id: '1', channel_id: GENERAL },
  })
  await shown('Forwarded')
  mock.write(thread, user(PAT), 'say @everyone, @\u202ehere and <@&12>')
  await shown('12>')
  await world.pass(70_000)
  expect(world.did.inputs.slice(0, -1)).toEqual(['hello', expect.stringMatching(/^Forwarded from .*\n> stop$/)])
  expect(mock.posts().map(({ channel_id }) => channel_id)).toEqual([thread, thread, thread])
  expect(world.problems()).toContain(STRANGER)
})

test('what was written while no server listened is read before a waiting message starts its turn', async () => {
  const { mock, world, shown, tell } = await start({ batch: { window: '1m' } })
  await world.until(async () => (await world.store.records('channel:discord:opened')).length === 2)
  tell(ANN, 'one')
  await world.until(() => mock.signs.includes('reaction'))
  await world.restart(async () => {
    await expect.poll(() => mock.sockets.size).toBe(0)
    for (let count = 0; count < 24; count++) tell(ANN, 'more')
    tell(PAT, 'first words')
    await world.clock.advance('5m')
  })
  await expect.poll(async () => (await world.runtime.list()).sessions.length).toBe(2)
  await shown('Heard: one')
  await shown('Heard: first words')
  expect(world.did.inputs.toSorted()).toEqual(['first words', `one${'\nmore'.repeat(24)}`])
})

test('what a listed person wrote before the gateway opened is read, though their next message is heard first', async () => {
  const { mock, channel, connected, tell } = await open()
  const [gateway, listing] = [Promise.withResolvers(), Promise.withResolvers()]
  mock.before = (call) => (call.includes('/gateway') ? gateway.promise : call.includes('/users') && listing.promise)
  const world = await startOn(channel)
  await world.pass(1000)
  tell(PAT, 'one')
  await world.pass(1000)
  gateway.resolve()
  await connected()
  tell(PAT, 'two')
  await expect.poll(async () => (await world.runtime.list()).sessions.length).toBe(1)
  listing.resolve()
  await world.until(() => mock.shown().some((post) => post.includes('two')))
  expect(world.did.inputs).toEqual(['one\ntwo'])
})

test('a message that could not be stored is taken later, though the adapter swallows the error', async () => {
  const { world, shown, tell } = await start()
  world.isBroken = true
  tell(ANN, 'hello')
  await world.until(() => world.problems().includes('cannot take a message'))
  world.isBroken = false
  await shown('Heard: hello')
  expect(world.did.inputs).toEqual(['hello'])
})

test('a post whose answer is lost is found, and is not mistaken for an earlier one with the same words', async () => {
  const { mock, world, tell } = await start()
  const count = async (text) => {
    const turns = world.did.inputs.length
    tell(ANN, text)
    await world.until(() => world.did.inputs.length > turns)
    await world.pass(2000)
    await world.drained()
    return mock.shown().length
  }
  mock.afterWrite = () => 'drop'
  expect(await count('say Same @words')).toBe(1)
  const faults = [new Refusal(502, {}), new Refusal(429, { retry_after: 2.5 })]
  mock.before = (call) => mock.isWrite(call) && faults.length > 0 && Promise.reject(faults.shift())
  expect([await count('say Same @words'), faults]).toEqual([2, []])
  await count('ask it')
  const cardsIn = (id) => mock.posts().filter(({ channel_id, embeds }) => channel_id === id && embeds.length > 0)
  expect(cardsIn(mock.dm(ANN))).toHaveLength(1)
})

test('a press by webhook is judged by who pressed, and a settled card has no button that works', async () => {
  const { mock, channel, world, shown } = await start({
    questions: { activeHours: 'always', channels: ['discord'], approvalsAfter: '0s' },
  })
  await world.runtime.send('s', { text: 'wipe @everyone [here](https://example.com)', now: true })
  expect(await shown('wipe')).toContain('＠everyone \\[here\\]')
  await world.drained()
  expect(await (await channel.webhook(mock.pressRequest(PAT, 'Approve'))).json()).toEqual({ type: 6 })
  expect((await world.view()).actions[0].passed).toBeFalsy()
  await channel.webhook(mock.pressRequest(ANN, 'Approve'))
  expect((await world.view()).actions[0].passed).toBeTruthy()
  await shown(`user01 (${ANN})`)
  expect(mock.posts()[0].components[0].components).toEqual([expect.objectContaining({ disabled: true })])
})

test('a gateway that cannot be opened is a problem', async () => {
  const { mock, channel } = await open()
  mock.before = (call) => call.includes('gateway') && Promise.reject(new Refusal(401, { code: 0, message: '401' }))
  const world = await startOn(channel)
  await expect.poll(world.problems).toContain('Its gateway has closed')
})
