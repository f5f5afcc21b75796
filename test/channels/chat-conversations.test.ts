import { expect, test } from 'vitest'
import { BOB, clickEvent, messageEvent, PUBSUB, shown, startChat, write } from './chat-support.ts'
import { LONG } from './support.ts'

const DM = { space: 'spaces/dm' }
const config = { batch: { window: '2s' } }

test('a burst gets one receipt and one reply, at any hour', async () => {
  const world = await startChat({ config: { ...config, questions: { activeHours: '01:00-02:00' } } })
  for (const text of ['one', 'two', 'three']) await world.say(text, DM)
  await world.posted('Heard')
  await world.drained()
  expect(world.texts()).toEqual(['Received #1–#3\nProcessing #1–#3', 'Heard: one\ntwo\nthree'])
})

test.each([
  ['each', ['Received #1', 'Received #2', 'Processing #1–#2', 'Heard: a\nb']],
  ['off', ['Heard: a\nb']],
])('with receipts: %s', async (receipts, texts) => {
  const world = await startChat({ config: { ...config, receipts } })
  for (const text of ['a', 'b']) await world.say(text, DM)
  await world.posted('Heard')
  expect(world.texts()).toEqual(texts)
})

test('a detail that arrives while the reply is written gives one reply to both', async () => {
  const world = await startChat({ config })
  await world.say('slowly book a table', DM)
  await world.posted('Processing')
  await world.say('for two', DM)
  await world.until(() => world.did.inputs.length === 2)
  await world.clock.advance('5m')
  await world.drained()
  expect(world.texts().filter((text) => text.startsWith('Heard'))).toEqual(['Heard: slowly book a table\nfor two'])
})

test('"@Agent stop" stops', async () => {
  const world = await startChat({ config })
  const { thread } = await world.say('slowly think')
  await world.posted('Processing')
  await world.say('STOP!!', { thread })
  await world.clock.advance('10m')
  await world.drained()
  expect(world.texts().slice(1)).toEqual(['Stopped.'])
})

test('text, an action, an over-long answer and a question stay in their thread, in order and within the rate', async () => {
  const world = await startChat({ config })
  const { thread } = await world.say('email everything')
  await world.deliver(clickEvent(await world.posted('Press the button'), 'Go ahead'))
  await world.posted('Anything else?')
  const { posts, calls } = world.google
  expect(new Set(posts.map((post) => post.thread.name))).toEqual(new Set([thread.name]))
  const texts = world.texts()
  expect(texts.slice(1, 4)).toEqual([
    'On it.',
    expect.stringContaining('email everything'),
    'Processing email everything...',
  ])
  expect(texts.slice(4, -1).join('\n\n')).toBe(LONG)
  expect(texts.length).toBeGreaterThan(6)
  await world.pass(3 * 60_000)
  await world.say('no', { thread })
  await world.drained()
  expect(world.did.answers).toMatchObject([{ label: 'No' }])
  expect([world.google.posts.length, world.files(/^pending/)]).toEqual([posts.length, []])
  expect(calls.filter((call) => call.endsWith(' 400'))).toEqual([])
})

test('in a space an action waits for its button, which others cannot press', async () => {
  const world = await startChat({ config, chat: { operators: ['users/9'] } })
  await world.say('email bob')
  const card = await world.posted('Press the button')
  await world.deliver(clickEvent(card, 'Go ahead', { by: BOB }))
  await world.pass(3_600_000)
  expect(world.did.effects).toEqual([])
  await world.deliver(clickEvent(card, 'Cancel'))
  await world.until(() => shown(card).includes('Not run: it was turned down.'))
  expect(world.did.effects).toEqual([])
})

test('in a direct conversation the undo window starts only when its notice is confirmed', async () => {
  const world = await startChat({ config })
  await world.say('email bob', DM)
  world.google.fault = (call) => (call.includes('/messages') ? 503 : undefined)
  await world.pass(60_000)
  expect(world.did.effects).toEqual([])
  world.google.fault = () => undefined
  const card = await world.until(
    () => world.google.posts.find((post) => shown(post).includes("I'll proceed in 7s")),
    500,
  )
  await world.until(() => shown(card).includes('Went ahead.'))
  const [action] = (await world.view((await world.sessions())[0])).actions
  expect(Date.parse(action.startedAt) - Date.parse(card.createTime)).toBeGreaterThanOrEqual(7000)
  expect(world.did.effects).toEqual(['bob'])
})

test('a stop that was sent while the server was down is read before the window starts again', async () => {
  const world = await startChat({ config: { ...config, undo: { window: '1m' } }, chat: PUBSUB })
  world.google.publish(messageEvent(write(world.google, 'email bob', DM)))
  await world.posted("I'll proceed")
  await world.restart(() => {
    world.google.publish(messageEvent(write(world.google, 'stop', DM)))
    world.google.fault = (call) => (call.endsWith(':pull') ? 503 : undefined)
  })
  await world.pass(5 * 60_000, 60)
  world.google.fault = () => undefined
  await world.until(() => world.texts().includes('Stopped.'), 2000)
  expect(world.did.effects).toEqual([])
})

test('a send that fails once and loses its answer once is one message', async () => {
  const world = await startChat({ config: { ...config, receipts: 'off' } })
  const faults = [500, 'lost']
  world.google.fault = (call) => (/^POST .*messages/.test(call) ? faults.shift() : undefined)
  await world.say('hello')
  await world.until(() => faults.length === 0)
  await world.restart()
  await world.drained()
  expect([world.texts(), world.runtime.problems()]).toEqual([['Heard: hello'], []])
})

test('codes and causes reach an operator alone, never a thread that others read', async () => {
  const world = await startChat({ config })
  for (const text of ['wipe disk', 'fail']) await world.say(text)
  await world.posted("needs an operator's approval")
  await world.posted('Something went wrong')
  expect(world.texts().join()).not.toMatch(/approve \d|secret cause|what/)
  await world.say('fail', DM)
  await world.posted('the secret cause')
  await world.say('wipe tape', DM)
  const card = await world.until(() => world.google.posts.find((post) => post.cardsV2 && shown(post).includes('tape')))
  await world.pass(3 * 60_000)
  await world.drained()
  const cards = world.google.posts.filter(({ cardsV2 }) => cardsV2).map(({ name }) => name.split('/')[1])
  expect(cards.sort()).toEqual(['dm', 'ops'])
  await world.deliver(clickEvent(card, 'Approve'))
  await world.until(() => world.did.effects.includes('tape'))
})

test('each thread is a session, and a closed one has a successor, which takes no old message again', async () => {
  const world = await startChat({ config })
  const first = await world.say('one')
  const [id] = await world.sessions()
  await world.say('elsewhere')
  await world.runtime.conclude(id, { outcome: 'fixed' })
  await world.deliver(messageEvent(first))
  expect(await world.sessions()).toHaveLength(2)
  await world.say('two', { thread: first.thread })
  await world.deliver(messageEvent(first))
  expect((await world.posted('Heard: two')).thread).toEqual(first.thread)
  expect(await world.sessions()).toHaveLength(3)
  expect(world.did.inputs.sort()).toEqual(['elsewhere', 'two'])
})

test('a restart in the console carries on in the same thread, and deleting leaves no record', async () => {
  const world = await startChat({ config })
  await world.say('one', DM)
  await world.posted('Heard: one')
  const successor = await world.runtime.restart((await world.sessions())[0])
  await world.say('two', DM)
  await world.posted('Heard: two')
  expect((await world.view(successor.id)).messages).toMatchObject([{ text: 'two' }])
  world.google.fault = () => 503
  await world.runtime.send(successor.id, { text: 'three', now: true })
  await world.runtime.settled(successor.id)
  for (const id of await world.sessions()) await world.runtime.delete(id)
  await world.drained()
  expect(await world.store.records('conversations')).toEqual([])
})

test('by default only operators talk to the agent, and bots never do', async () => {
  const world = await startChat({ config, chat: { conversations: undefined } })
  await world.say('hello', { by: BOB })
  await world.say('hello', { by: { name: 'users/1', type: 'BOT' } })
  expect(await world.sessions()).toEqual([])
})

test('a message that is refused is explained in its thread', async () => {
  const world = await startChat({ config: { limits: { textBytes: 10 } } })
  const { thread } = await world.say('far more than ten bytes')
  expect((await world.posted('10 bytes at most')).thread).toEqual(thread)
})

test('by polling, a mention starts a session, its thread is heard, and an action waits for a typed yes', async () => {
  const world = await startChat({
    config,
    chat: { webhook: undefined, poll: { every: '5s', spaces: ['spaces/team'] } },
  })
  await world.until(() => world.google.calls.some((call) => call.includes('/messages')))
  await world.clock.advance('1s')
  write(world.google, 'lunch, anyone?', { mention: false })
  const { thread } = write(world.google, 'email bob')
  await world.posted('Reply "yes"')
  await world.restart()
  await world.pass(120_000)
  expect(world.did.effects).toEqual([])
  write(world.google, 'yes', { thread, mention: false })
  await world.until(() => world.did.effects.length === 1)
  expect(world.did.inputs).toEqual(['email bob'])
})

test('in a direct conversation, an option is for the conversation if that has spoken since the card', async () => {
  const world = await startChat({ config, chat: DM })
  await world.ask()
  await world.say('hello', DM)
  await world.posted('Heard: hello')
  await world.say('staging', DM)
  await world.posted('Heard: staging')
  expect((await world.question()).state).toBe('open')
})

test('without buttons, an operator in a direct conversation gets the code to type', async () => {
  const world = await startChat({ config, chat: { ...PUBSUB, pubsub: { ...PUBSUB.pubsub, addOn: true } } })
  const say = (text) => world.google.publish(messageEvent(write(world.google, text, DM), 'add-on'))
  say('wipe disk')
  say(/approve \d{4}/.exec((await world.posted('Approval needed')).text)[0])
  await world.until(() => world.did.effects.length === 1)
})
