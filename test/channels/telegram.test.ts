import { inspect } from 'node:util'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { checkChannels } from '../../src/channels/doctor.ts'
import { telegramChannel } from '../../src/channels/telegram/index.ts'
import { parseConfig } from '../../src/config/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { serve, startWorld } from './support.ts'
import { ANN, BOB, BOT, BOT_TOKEN, FORUM, GROUP, shown, TelegramMock, telegramConfig } from './telegram-mock.ts'
import { Refusal } from './telegram-text.ts'

const WEBHOOK = { url: 'https://agent.example.com/v1/channels/telegram' }
const INBOX = 'channel:telegram:inbox'
const SECRET_PART = BOT_TOKEN.split(':')[1]

async function start(keys = {}, config = {}, prepare = (_telegram) => {}) {
  const clock = virtualClock()
  const telegram = await TelegramMock.start(clock.now)
  prepare(telegram)
  const questions = { channels: ['telegram'], activeHours: 'always', approvalsAfter: '0s' }
  const world = await startWorld({ clock, config: { telegram: telegramConfig(telegram, keys), questions, ...config } })
  telegram.deliver = async (request) => serve(world, request)
  const sessions = async () => (await world.runtime.list()).sessions.map(({ id }) => id)
  return Object.assign(world, {
    telegram,
    sessions,
    async say(text, fields) {
      const message = telegram.write(text, fields)
      await telegram.confirmed()
      return message
    },
    posted: (text) => world.until(() => telegram.posts.findLast((post) => shown(post).includes(text))),
    problems: () => JSON.stringify(world.runtime.problems()),
    heard: async () => (await world.view((await sessions())[0])).messages,
  })
}

describe('a private chat', () => {
  test('is greeted at Start, goes on until /new, and has the menu beside what its owner put there', async () => {
    const own = { command: 'new', description: 'Von vorn' }
    const { telegram, say, posted, sessions, until } = await start({}, {}, (mock) => mock.commands.push(own))
    await say('/start yes')
    await posted('Heard: Hello')
    await say('/new@Helper_Bot')
    await until(async () => (await sessions()).length === 2)
    expect(telegram.commands[0]).toEqual(own)
    expect(telegram.commands.map(({ command }) => command).join(' ')).toBe(
      'new stop pause resume reminders memory timezone',
    )
    expect(telegram.calls.filter(({ refusal }) => refusal)).toEqual([])
  })

  test('shares one request for the name of the bot with the other chats of a backlog', async () => {
    const { telegram } = await start({ conversations: 'everyone' }, {}, (mock) => {
      for (let id = 100; id < 110; id++) mock.write('hello', { from: { ...ANN, id } })
    })
    await telegram.confirmed()
    expect(telegram.callsOf('getMe')).toHaveLength(1)
  })

  test('gives an album one reply, and the agent its pictures and a voice note', async () => {
    const { telegram, say, posted, heard, drained, pass, did } = await start({}, { batch: { window: '500ms' } })
    await say('Which?', { media_group_id: 'a', file: { kind: 'photo', content: 'first' } })
    await pass(1000, 2)
    await say(undefined, { media_group_id: 'a', file: { kind: 'photo', content: 'second' } })
    await say(undefined, { file: { kind: 'voice', content: 'hum' } })
    await posted('Heard: Which?')
    await drained()
    const types = (await heard()).flatMap(({ attachments }) => attachments.map(({ mediaType }) => mediaType))
    expect([types, did.inputs.length, telegram.posts.length]).toEqual([['image/jpeg', 'image/jpeg', 'audio/ogg'], 1, 1])
  })

  test('passes on what is forwarded, hidden behind a link or not text, and follows no live location', async () => {
    const { telegram, say, heard } = await start()
    await say('/new', { forward_origin: { type: 'hidden_user', date: 1, sender_user_name: 'Cy' } })
    await say('😀 see this', { entities: [{ type: 'text_link', offset: 7, length: 4, url: 'https://example.com/' }] })
    const place = await say(undefined, { location: { latitude: 1.5, longitude: 2, live_period: 900 } })
    telegram.edit(Object.assign(place, { location: { latitude: 3, longitude: 4 } }))
    await say(undefined, { pinned_message: { ...place } })
    expect((await heard()).map(({ text }) => text)).toEqual([
      'Forwarded from Cy:\n> /new',
      '😀 see [this](https://example.com/)',
      '[Location: 1.5 2]',
    ])
  })

  test('gives the agent the picture that is replied to, unless the reply is a stop', async () => {
    const { say, heard, view, sessions } = await start()
    const picture = await say(undefined, { file: { kind: 'photo', content: 'kiln' } })
    await say('what is this?', { reply_to_message: picture })
    await say('stop', { reply_to_message: picture })
    expect((await heard()).map(({ attachments }) => attachments.length)).toEqual([1, 1, 0])
    expect((await view((await sessions())[0])).status).toBe('stopped')
  })

  test.each([
    ['typed', {}],
    ['pressed', {}],
    ['typed', { webhook: WEBHOOK }],
    ['pressed', { webhook: WEBHOOK }],
  ])('takes a stop that is %s while a file is on its way, with %j', async (how, keys) => {
    const { telegram, say, posted, until, heard, view, sessions, did, pass, store } = await start(keys)
    await say('slowly')
    const card = await posted('Working on it')
    const arrival = Promise.withResolvers()
    telegram.before = (method) => method === 'download' && arrival.promise
    telegram.write('look', { file: { name: 'a.txt', content: 'a' } })
    await until(() => telegram.callsOf('getFile').length, 0)
    if (how === 'typed') telegram.write('stop')
    else telegram.press(card, 'Stop')
    await until(async () => (await view((await sessions())[0])).status === 'stopped')
    arrival.resolve()
    await telegram.confirmed()
    await until(async () => (await store.records(INBOX)).length === 0, 0)
    await pass(30_000)
    expect([(await heard()).at(-1).state, did.inputs]).toEqual(['held', ['slowly']])
  })

  test.each([
    ['a failure', ({ arrival }) => arrival.resolve('lose')],
    ['a restart', ({ restart }) => restart()],
  ])('loses nothing that its webhook has answered early, and keeps its order, after %s', async (_, interrupt) => {
    const { telegram, say, until, posted, did, store, restart } = await start({ webhook: WEBHOOK })
    const arrival = Promise.withResolvers()
    telegram.before = (method) => method === 'download' && arrival.promise
    telegram.write('one', { file: { name: 'a.txt', content: 'a' } })
    await until(() => telegram.callsOf('getFile').length && telegram.updates.length === 0)
    await say('two')
    expect(await store.records(INBOX)).toHaveLength(2)
    telegram.before = () => {}
    await interrupt({ arrival, restart })
    await posted('two')
    expect([did.inputs.join('\n'), await store.records(INBOX)]).toEqual(['one\ntwo', []])
  })

  test('has addenda with no more config than that they are on', async () => {
    const { say, posted } = await start({}, { addenda: { enabled: true } })
    await say('save:{"title": "File the tax return", "next_check_in": "2020-01-09"}')
    await say('hello')
    expect((await posted('➕')).text).toMatch(/^Heard: hello.*tax return/s)
  })

  test('gives a stranger and a bot nothing, and tells the operator of the stranger', async () => {
    const { telegram, say, sessions, problems, drained } = await start()
    await say('hello', { from: BOB, file: { name: 'a', content: 'a' } })
    await say('@helper_bot hello', { from: { ...BOT, id: ANN.id }, chat: GROUP })
    await say('@helper_bot hello', { chat: GROUP, sender_chat: GROUP })
    await drained()
    expect([await sessions(), telegram.posts, telegram.callsOf('getFile')]).toEqual([[], [], []])
    expect(problems()).toContain('Bob (43)')
  })
})

describe('a group', () => {
  const chat = GROUP

  test('reaches the agent by a mention, the rest of that burst and a reply, and keeps its chatter', async () => {
    const { say, posted, pass, did } = await start({ participants: [BOB.id] })
    await say('lunch?', { chat })
    await say('@helper_bot, one', { chat })
    await say('nice', { chat, from: BOB })
    await say('@bobby hi', { chat })
    await say('two', { chat })
    const reply = await posted('Heard: one\ntwo')
    await pass(20_000, 2)
    await say('coffee?', { chat })
    await say('/new@other_bot', { chat })
    await say('why?', { chat, from: BOB, reply_to_message: reply })
    await posted('Heard: why?')
    expect(did.inputs).toEqual(['one\ntwo', expect.stringMatching(/^why\?\n\n.*\n> Heard: one\n> two$/)])
  })

  test('hears a bare stop from whoever called the bot, and everything once it is taken over', async () => {
    const { say, pass, until, view, sessions, heard } = await start({ participants: [BOB.id] })
    await say('@helper_bot slowly', { chat, from: BOB })
    await pass(30_000, 6)
    await say('stop', { chat, from: BOB })
    await until(async () => (await view((await sessions())[0])).status === 'stopped')
    await say('/take_over', { chat })
    await say('thank you', { chat, from: BOB })
    expect((await heard()).at(-1).text).toBe('thank you')
  })

  test('has a conversation for each topic', async () => {
    const { say, posted, sessions, did } = await start()
    await say('chatter', { chat: FORUM, topic: 5 })
    for (const topic of [5, 6, undefined]) await say(`@helper_bot in ${topic}`, { chat: FORUM, topic })
    for (const topic of [5, 6, undefined]) expect((await posted(`Heard: in ${topic}`)).message_thread_id).toBe(topic)
    expect([(await sessions()).length, did.inputs.toSorted()]).toEqual([3, ['in 5', 'in 6', 'in undefined']])
  })

  test.each(['an update', 'a refusal'])('goes on as a supergroup, of which it learns by %s', async (how) => {
    const { telegram, say, posted, sessions } = await start()
    await say('@helper_bot one', { chat })
    const supergroup = telegram.migrate(chat)
    if (how === 'a refusal') telegram.updates.length = 0
    expect((await posted('Heard: one')).chat).toEqual(supergroup)
    await say('@helper_bot two', { chat: supergroup })
    await posted('Heard: two')
    expect(await sessions()).toHaveLength(1)
  })

  test("takes staff's cards, judges a press by who made it, and says who settled it", async () => {
    const { telegram, runtime, posted, until, did, restart, clock } = await start({
      chat: chat.id,
      participants: [BOB.id],
    })
    await runtime.send('s', { text: 'wipe @bobby', now: true })
    const card = await posted('Approve')
    telegram.press(card, 'Approve', BOB)
    await telegram.confirmed()
    expect(telegram.callsOf('answerCallbackQuery')[0].params).toMatchObject({
      show_alert: true,
      text: expect.any(String),
    })
    expect([did.effects, telegram.posts.length]).toEqual([[], 1])
    // By the time that this press is heard, Telegram takes no answer to it.
    await restart(async () => {
      telegram.press(card, 'Approve', BOB)
      await clock.advance('1m')
    })
    await until(() => telegram.posts.length === 2)
    telegram.press(card, 'Approve')
    await until(() => !card.reply_markup && did.effects.length > 0)
    expect([card.text, did.effects]).toEqual([expect.stringContaining('Ann (42)'), ['@bobby']])
  })
})

describe('delivery', () => {
  test.each([{}, { webhook: WEBHOOK }])('reads the backlog before an overdue batch starts, with %j', async (keys) => {
    const { telegram, say, restart, clock, posted, did } = await start(keys)
    const first = await say('one')
    await restart(async () => {
      telegram.edit(first, 'uno')
      telegram.write('two')
      await clock.advance('1h')
    })
    await posted('two')
    expect(did.inputs).toEqual(['uno\ntwo'])
  })

  test('confirms nothing from a failure on, and takes it all once when it comes again', async () => {
    const { telegram, posted, until, did, logged, problems } = await start({}, { batch: { window: '1m' } })
    telegram.before = (method) => (method === 'download' ? 'lose' : undefined)
    telegram.write('one', { file: { name: 'a.txt', content: 'a' } })
    telegram.write('two')
    await until(() => problems().includes('gave no answer'), 1)
    expect(telegram.updates).toHaveLength(2)
    telegram.before = () => {}
    await posted('Heard')
    expect(did.inputs).toEqual(['one\ntwo'])
    expect(logged.join()).not.toContain(SECRET_PART)
  })

  test('hears updates whose numbers have started again, as they do after a quiet week', async () => {
    const { telegram, say, heard } = await start()
    await say('one')
    telegram.nextUpdateId = 5
    await say('two')
    expect(await heard()).toMatchObject([{ text: 'one' }, { text: 'two' }])
  })

  test('waits as long as Telegram asks, and leaves only a placeholder of a post whose confirmation is lost', async () => {
    const { telegram, say, posted, clock, drained } = await start()
    const times = []
    telegram.before = (method) => {
      if (method === 'sendMessage' && times.push(clock.now()) === 1)
        throw new Refusal('Too Many Requests: retry after 40', 429, { retry_after: 40 })
    }
    telegram.after = (method) => (method === 'sendMessage' && times.length === 2 ? 'lose' : undefined)
    await say('one')
    await posted('Heard: one')
    await drained()
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(40_000)
    expect(telegram.posts.map(shown)).toEqual(['…', 'Heard: one'])
  })

  test('empties a card that is too old to delete, when its session is deleted', async () => {
    const { ask, posted, clock, runtime, until } = await start(
      {},
      { questions: { channels: ['telegram'], activeHours: 'always', heartbeat: '30d' } },
    )
    await ask()
    const card = await posted('Where should')
    await clock.advance('49h')
    await runtime.delete('s')
    await until(() => shown(card) === '…')
  })

  test('names a second poller', async () => {
    const { telegram, until, problems } = await start()
    await until(() => telegram.getUpdates({}).then(() => problems().includes('Another program is polling')))
  })

  test('takes at its webhook only an update with the secret', async () => {
    const { telegram, until, sessions } = await start({ webhook: WEBHOOK })
    const { secret_token: secret } = await until(() => telegram.webhook)
    const update = {
      update_id: 1,
      message: { message_id: 1, date: 1, from: ANN, chat: { id: 42, type: 'private' }, text: 'hi' },
    }
    const post = async (given, body = JSON.stringify(update)) => {
      const headers = given === undefined ? {} : { 'x-telegram-bot-api-secret-token': given }
      return (await telegram.deliver(new Request(WEBHOOK.url, { method: 'POST', headers, body }))).status
    }
    expect([await post(), await post(''), await post(`${secret}x`), await post(secret, '{')]).toEqual([
      401, 401, 401, 400,
    ])
    expect([await sessions(), secret.includes(SECRET_PART)]).toEqual([[], false])
    expect([await post(secret), (await sessions()).length]).toEqual([200, 1])
  })

  test('keeps the token out of every error, and knows which posts surely did not go out', async () => {
    const telegram = await TelegramMock.start()
    const channel = await telegramChannel(telegramConfig(telegram))
    channel.start({ records: () => ({}) })
    const send = () =>
      channel.send({ key: 'k', to: '42', text: 'hi' }, new AbortController().signal).catch((error) => error)
    telegram.after = () => 'lose'
    const errors = [await send()]
    telegram.before = () => Promise.reject(new Refusal(`No way to /bot${BOT_TOKEN}/sendMessage`, 502))
    errors.push(await send())
    telegram.close()
    await send()
    errors.push(await send(), await telegramChannel({ token: `${BOT_TOKEN}/` }).catch((error) => error))
    expect(errors.map(({ unsent }) => unsent)).toEqual([false, false, true, undefined])
    expect(inspect(errors, { depth: null, showHidden: true })).not.toContain(SECRET_PART)
  })
})

describe('turnwise doctor', () => {
  async function examine(keys, prepare = (_telegram) => {}) {
    const telegram = await TelegramMock.start()
    prepare(telegram)
    const checks = await checkChannels(parseConfig({ telegram: telegramConfig(telegram, keys) }))
    expect(telegram.calls.filter(({ method }) => !/^get(?!Updates)/.test(method))).toEqual([])
    expect(JSON.stringify(checks)).not.toContain(SECRET_PART)
    return checks
  }
  const failing = { webhook: WEBHOOK, webhookFailure: 'Connection refused', updates: [{}] }

  test.each([
    ['The token is wrong', { token: '7000:another' }],
    [
      'old.example.com is in the way',
      {},
      (mock) => Object.assign(mock, { webhook: { url: `https://old.example.com/${BOT_TOKEN}` } }),
    ],
    ['Connection refused', { webhook: WEBHOOK }, (mock) => Object.assign(mock, failing)],
    ['must first press Start', { operators: [BOB.id] }],
    ['Set telegram.chat to "-1000000000500"', { chat: GROUP.id }, (mock) => mock.migrate(GROUP)],
    ['the group has none', { chat: `${GROUP.id}/5` }],
    ['may not write', { chat: GROUP.id }, (mock) => Object.assign(mock, { memberStatus: 'left' })],
    ['public group', { chat: FORUM.id }, (mock) => mock.chats.set(FORUM.id, { ...FORUM, username: 'forum' })],
  ])('says "%s"', async (words, keys, prepare) => {
    expect((await examine(keys, prepare)).filter(({ ok }) => !ok)).toMatchObject([
      { detail: expect.stringContaining(words) },
    ])
  })

  test('passes a sound set-up, and says what privacy mode costs', async () => {
    const checks = await examine({ chat: `${FORUM.id}/5` }, (mock) => Object.assign(mock, { isPrivacyOn: true }))
    expect(checks.map(({ ok }) => ok)).toEqual([true, true, true, true])
    expect(checks[2].detail).toContain('/setprivacy')
  })

  test.each([
    [`${BOT_TOKEN}\r\n`, 'Signed in'],
    [`bot${BOT_TOKEN}`, 'in the variable BOT, expected the token'],
    [undefined, 'the variable BOT is not set'],
  ])('reads the token from a variable that is %j', async (value, words) => {
    vi.stubEnv('BOT', value)
    onTestFinished(() => void vi.unstubAllEnvs())
    expect((await examine({ token: `\${BOT}` }))[0].detail).toContain(words)
  })

  test('is not needed for a name in place of an id', () => {
    expect(() => parseConfig({ telegram: { token: BOT_TOKEN, operators: ['@ann'] } })).toThrow('the number of a user')
  })
})
