import { describe, expect, test } from 'vitest'
import { checkChannels } from '../../src/channels/doctor.ts'
import { googleChatChannel } from '../../src/channels/google-chat/index.ts'
import { parseConfig } from '../../src/config/index.ts'
import { describeChannel, virtualClock } from '../../src/testing/index.ts'
import {
  ANN,
  BOB,
  buttonsOf,
  chatConfig,
  clickEvent,
  ID_CLAIMS,
  messageEvent,
  PUBSUB,
  shown,
  startChat,
  webhookRequest,
  write,
} from './chat-support.ts'
import { CHAT_ACCOUNT, GoogleMock, KEYS, signedToken } from './google-mock.ts'

const POLL = { webhook: undefined, poll: {} }
const creations = (google) => google.calls.filter((call) => /^POST .*messages/.test(call))

describe('conformance', () => {
  async function open() {
    let clock = { now: Date.now }
    const google = await GoogleMock.start(() => clock.now())
    const chat = await googleChatChannel(chatConfig(google))
    const said = new Map()
    const start = (context) => {
      clock = context.clock
      return chat.start(context)
    }
    const deliver = (event) => chat.webhook(webhookRequest(event))
    const hasButton = (post, label) => post.cardsV2 && buttonsOf(post).some(({ text }) => text.startsWith(label))
    return {
      channel: { ...chat, start },
      shown: () => google.posts.map(shown),
      answer: (text) => deliver(messageEvent(write(google, text, { thread: google.posts.at(-1).thread }))),
      press: (label) =>
        deliver(
          clickEvent(
            google.posts.findLast((post) => hasButton(post, label)),
            label,
          ),
        ),
      say(id, text, extras) {
        if (!said.has(id)) said.set(id, write(google, text, { space: 'spaces/dm', ...extras }))
        return deliver(messageEvent(said.get(id)))
      },
    }
  }
  describeChannel(test, open, { hears: ['quotes', 'files'] })
})

test.each(['app', 'add-on'])('a press in the %s shape answers once, and the card shows it', async (shape) => {
  const world = await startChat()
  expect((await world.ask()).sent.channel).toBe('google-chat')
  const [card] = world.google.posts
  expect(buttonsOf(card).map(({ text }) => text)).toEqual(['A) Staging', 'B) Production', 'C) Nowhere', 'Send'])
  const click = clickEvent(card, 'B)', { typed: 'after lunch', shape })
  for (const _ of [1, 2]) expect((await world.deliver(click)).status).toBe(200)
  await world.posted('Answered by Ann (users/1): B) Production — after lunch')
  await world.drained()
  expect(world.did.answers).toMatchObject([{ choice: 'B', text: 'after lunch' }])
  expect([world.google.posts.length, buttonsOf(card), world.files(/^pending/)]).toEqual([1, [], []])
})

test('each question has its own thread, and a reply there answers that one', async () => {
  const world = await startChat()
  await world.ask('ask one')
  await world.ask('ask two')
  const reply = messageEvent(
    write(world.google, 'A good idea, but no', { thread: world.google.posts[1].thread }),
    'add-on',
  )
  await Promise.all([world.deliver(reply), world.deliver(reply)])
  await world.drained()
  await world.deliver(reply)
  await world.drained()
  expect(world.did.answers).toMatchObject([{ question: 'Where should two go?', text: 'A good idea, but no' }])
  expect([await world.sessions(), world.google.posts.length]).toEqual([['s'], 2])
})

test('somebody who is not listed cannot answer, and a second answer is told of the first', async () => {
  const world = await startChat()
  const { id } = await world.ask()
  const [card] = world.google.posts
  const late = clickEvent(card, 'B)')
  await world.deliver(clickEvent(card, 'C)', { by: { ...BOB, displayName: 'Ann' } }))
  expect((await world.posted('put to you')).thread).toEqual(card.thread)
  await world.runtime.answer('s', id, { choice: 'A' })
  await world.deliver(late)
  await world.posted('That was not taken. Answered by operator: A) Staging')
  expect(world.did.answers).toMatchObject([{ choice: 'A' }])
})

test('a card shows that its deadline has passed, takes a late answer, and goes with its session', async () => {
  const world = await startChat()
  await world.ask('hurry one')
  await world.ask('ask two')
  await world.clock.advance('1h')
  await world.deliver(clickEvent(await world.posted('The deadline has passed'), 'Send', { typed: 'staging' }))
  await world.posted('Answered late')
  await world.drained()
  await world.runtime.delete('s')
  await world.drained()
  expect(world.texts().join()).not.toContain('two')
})

describe('the webhook', () => {
  const past = Math.floor(Date.now() / 1000) - 7200
  test.each([
    ['that is missing', ''],
    ['that is no token', 'abc.def.ghi'],
    ['signed by somebody else', signedToken(ID_CLAIMS, KEYS.account.privateKey)],
    ['that has expired', signedToken({ ...ID_CLAIMS, iat: past, exp: past + 3600 })],
    ['for another audience', signedToken({ ...ID_CLAIMS, aud: 'https://other.example.com' })],
    ['of another Google account', signedToken({ ...ID_CLAIMS, email: BOB.email })],
    ['for another project', signedToken({ iss: CHAT_ACCOUNT, aud: '43' })],
  ])('answers 401 to a token %s', async (_, token) => {
    const world = await startChat({ chat: { webhook: { url: ID_CLAIMS.aud, projectNumber: 42 } } })
    expect((await world.deliver(messageEvent(write(world.google, 'hello')), token)).status).toBe(401)
    expect(await world.sessions()).toEqual([])
  })

  test.each([
    [{ projectNumber: 42 }, { iss: CHAT_ACCOUNT, aud: '42' }],
    [
      { url: ID_CLAIMS.aud, addOnAccount: 'add-on@example.com' },
      { ...ID_CLAIMS, email: 'add-on@example.com' },
    ],
  ])('takes the token that goes with %j, and has committed when it answers', async (webhook, claims) => {
    const world = await startChat({ chat: { webhook, operators: ['ANN@example.com'] } })
    const token = signedToken(claims)
    expect((await world.deliver(messageEvent(write(world.google, 'hello')), token)).status).toBe(200)
    expect((await world.view((await world.sessions())[0])).messages).toMatchObject([
      { text: 'hello', role: 'operator' },
    ])
    expect((await world.deliver({ type: 'REMOVED_FROM_SPACE' }, token)).status).toBe(200)
    expect((await world.deliver('nonsense', token)).status).toBe(400)
  })
})

test('after 429s it backs off, and after lasting failure the question becomes a file', async () => {
  const world = await startChat()
  const triedMs = []
  world.google.fault = (call) => {
    if (/^POST .*messages/.test(call)) return triedMs.push(world.clock.now()) < 3 ? 429 : 503
  }
  await world.runtime.send('s', { text: 'ask it', now: true })
  await world.until(() => triedMs.length === 3)
  expect((await world.question()).sent).toBeUndefined()
  expect(await world.until(async () => (await world.question()).sent, 300)).toMatchObject({ channel: 'files' })
  expect(triedMs).toHaveLength(6)
  for (const [index, ms] of triedMs.slice(1).entries())
    expect(ms - triedMs[index]).toBeGreaterThanOrEqual(1000 * 2 ** index)
  world.write(`response-${world.stamp()}.md`, 'b')
  expect((await world.answered()).via).toBe('files')
})

test('a question whose confirmation is lost in a crash is not sent twice, and its card is still settled', async () => {
  const world = await startChat()
  world.google.fault = (call) => (/^POST .*messages/.test(call) ? 'lost' : undefined)
  await world.runtime.send('s', { text: 'ask one', now: true })
  await world.posted('one')
  await world.restart(() => Object.assign(world.google, { fault: () => undefined }))
  await world.until(async () => (await world.question()).sent)
  await world.say('c', { thread: world.google.posts[0].thread })
  await world.posted('Answered by Ann')
  expect(world.google.posts).toHaveLength(1)
})

test('a revoked key shows as a problem and in the doctor, and the question stays open', async () => {
  const world = await startChat({ chat: { ...PUBSUB, poll: {} }, config: { questions: { channels: ['google-chat'] } } })
  const doctor = async () => (await checkChannels(parseConfig(world.config))).map(({ ok }) => ok)
  expect(await doctor()).toEqual([true, true, true])
  world.google.isRevoked = true
  await world.runtime.send('s', { text: 'ask secret-plan', now: true })
  await world.until(() => world.runtime.problems().some(({ message }) => /cannot send.*invalid_grant/.test(message)))
  expect([await doctor(), (await world.question()).state]).toEqual([[false, false, false], 'open'])
  expect(world.logged.join()).toContain('invalid_grant')
  expect(world.logged.join()).not.toMatch(/secret-plan|PRIVATE KEY/)
  world.google.isRevoked = false
  await world.until(async () => (await world.question()).sent && world.runtime.problems().length === 0, 2000)
})

test('quiet hours hold a question across a restart and a clock change, and never an answer', async () => {
  const clock = virtualClock('2030-03-30T20:00:00+01:00')
  const world = await startChat({ clock, config: { timeZone: 'Europe/Madrid' } })
  const goTo = (time) => clock.advance(Date.parse(time) - clock.now())
  await world.ask('ask older')
  await goTo('2030-03-30T23:00:00+01:00')
  await world.runtime.send('s', { text: 'ask newer', now: true })
  await goTo('2030-03-30T23:30:00+01:00')
  await world.deliver(clickEvent(world.google.posts[0], 'A)'))
  await world.until(() => world.did.answers.length === 1, 0)
  await world.posted('Answered by')
  await goTo('2030-03-31T01:00:00+01:00')
  await world.restart()
  await goTo('2030-03-31T07:59:00+02:00')
  await world.pass(59_000)
  expect(world.google.posts).toHaveLength(1)
  await goTo('2030-03-31T08:00:00+02:00')
  await world.until(async () => (await world.question(1)).sent, 0)
  expect(world.google.posts.slice(1)).toMatchObject([{ createTime: '2030-03-31T06:00:00.000Z' }])
})

describe('without a public address', () => {
  test('a heartbeat calls nothing while nothing is open, and pages through a thread when something is', async () => {
    const world = await startChat({ chat: POLL })
    await world.pass(3_600_000)
    expect([world.google.calls, world.did.inputs]).toEqual([[], []])
    await world.ask()
    const [card] = world.google.posts
    expect([buttonsOf(card), shown(card)]).toEqual([
      [],
      expect.stringMatching(/B\)<\/b> Production.*Reply in this thread/),
    ])
    for (let count = 0; count < 30; count++) write(world.google, 'A', { thread: card.thread, by: BOB, mention: false })
    write(world.google, 'B', { thread: card.thread, mention: false })
    await world.clock.advance('10m')
    expect(await world.answered()).toMatchObject({ choice: 'B', by: 'Ann (users/1)' })
    await world.drained()
    expect(creations(world.google)).toHaveLength(1)
  })

  test('the heartbeat rests outside active hours, but a start polls', async () => {
    const world = await startChat({ chat: POLL, clock: virtualClock('2030-01-01T21:51:00Z') })
    await world.ask()
    write(world.google, 'B', { thread: world.google.posts[0].thread, mention: false })
    await world.pass(4 * 3_600_000)
    expect((await world.question()).state).toBe('open')
    await world.restart()
    expect((await world.answered()).choice).toBe('B')
  })

  test('in a direct conversation a bare option below the card answers it', async () => {
    const world = await startChat({ chat: { space: 'spaces/dm', conversations: 'off' } })
    await world.ask()
    for (const text of ['thinking about it', 'production']) await world.say(text, { space: 'spaces/dm' })
    expect((await world.answered()).choice).toBe('B')
  })

  test('an add-on on Pub/Sub shows no buttons, and takes a reply', async () => {
    const world = await startChat({ chat: { ...PUBSUB, pubsub: { ...PUBSUB.pubsub, addOn: true } } })
    await world.ask()
    const [card] = world.google.posts
    expect(buttonsOf(card)).toEqual([])
    expect(shown(card)).toContain('<b>B)</b> Production')
    world.google.publish(messageEvent(write(world.google, 'b', { thread: card.thread }), 'add-on'))
    expect((await world.answered()).choice).toBe('B')
  })

  test('Pub/Sub brings presses, and one that is delivered again counts once', async () => {
    const world = await startChat({ chat: PUBSUB })
    await world.ask()
    let lostAcks = 0
    world.google.fault = (call) => (call.endsWith(':acknowledge') && lostAcks++ === 0 ? 503 : undefined)
    world.google.publish('not an event')
    world.google.publish(clickEvent(world.google.posts[0], 'C)', { by: ANN }))
    await world.until(() => world.google.queue.length === 0)
    await world.drained()
    expect([world.did.answers.length, world.google.posts.length]).toEqual([1, 1])
  })
})

describe('an approval', () => {
  async function awaitApproval(world, what = 'disk') {
    await world.runtime.send('s', { text: `wipe ${what}`, now: true })
    await world.pass(119_000)
    expect(world.google.posts).toEqual([])
    return [await world.posted('Approval needed'), (await world.view()).actions[0]]
  }

  test('goes to Chat after two minutes, where only an operator decides, and the first decision stands', async () => {
    const world = await startChat()
    const [card, { id, code }] = await awaitApproval(world)
    expect(shown(card)).toContain('{\\"what\\":\\"disk\\"}')
    expect(shown(card)).not.toMatch(new RegExp(`\\b${code}\\b`))
    const oldButton = clickEvent(card, 'Approve')
    await world.deliver(clickEvent(card, 'Approve', { by: BOB }))
    await world.posted('Only an operator')
    await world.deliver(clickEvent(card, 'Reject'))
    await expect(world.runtime.approve('s', id)).rejects.toMatchObject({ code: 'wrong_state' })
    await world.deliver(oldButton)
    await world.drained()
    expect(world.texts().filter((text) => text.includes('Rejected by Ann (users/1).'))).toHaveLength(2)
    expect((await world.view()).actions).toMatchObject([{ state: 'rejected', settledBy: 'Ann (users/1)' }])
    expect([world.did.effects, buttonsOf(card), world.files(/^pending/)]).toEqual([[], [], []])
  })

  test('is given by "approve" in its thread, and not by "yes"', async () => {
    const world = await startChat()
    const [{ thread }] = await awaitApproval(world)
    for (const text of ['yes', 'approve?', 'approve if it is backed up']) await world.say(text, { thread })
    expect((await world.view()).actions[0].state).toBe('awaiting_approval')
    await world.say('Approve', { thread })
    await world.posted('Approved by Ann')
    expect(world.did.effects).toEqual(['disk'])
  })

  test('that is too large to show whole cannot be approved in Chat', async () => {
    const world = await startChat()
    const [card] = await awaitApproval(world, '<'.repeat(40_000))
    expect(buttonsOf(card).map(({ text }) => text)).toEqual(['Reject'])
    await world.say('approve', { thread: card.thread })
    expect((await world.view()).actions[0].state).toBe('awaiting_approval')
  })
})
