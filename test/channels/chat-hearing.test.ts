import { expect, test } from 'vitest'
import { checkChannels } from '../../src/channels/doctor.ts'
import { parseConfig } from '../../src/config/index.ts'
import { messageEvent, PUBSUB, startChat, write } from './chat-support.ts'
import { APP } from './google-mock.ts'

const DM = { space: 'spaces/dm' }
const config = { batch: { window: '20s' }, receipts: 'off' }
const JIRA = { name: 'users/200', type: 'BOT' }

async function startPolled() {
  const world = await startChat({
    config,
    chat: { webhook: undefined, poll: { every: '2s', spaces: ['spaces/team'] } },
  })
  await world.until(() => world.google.calls.some((call) => call.includes('/messages')))
  await world.clock.advance('1s')
  return world
}

/** Writes a text in which `@Agent` and `@Jira` are mentions. */
function mention(google, text, where) {
  const annotations = [...text.matchAll(/@(Agent|Jira)/g)].map(({ 0: word, index }) => ({
    startIndex: index,
    length: word.length,
    userMention: { user: word === '@Agent' ? APP : JIRA },
  }))
  return Object.assign(write(google, '', where), { text, annotations, argumentText: text.replace(/@\w+/g, '') })
}

test('with polling, an undo window runs in a direct conversation, which is never listed', async () => {
  const world = await startChat({ config, chat: { poll: { spaces: ['spaces/dm', 'spaces/gone'] } } })
  await world.say('email bob', DM)
  await world.until(() => world.did.effects.length === 1, 500)
  expect(world.google.calls.filter((call) => call.endsWith(' 400'))).toEqual([])
})

test('the doctor says that polling alone hears no direct conversation', async () => {
  const world = await startChat({ chat: { webhook: undefined, poll: {}, ...DM } })
  const failed = (await checkChannels(parseConfig(world.config))).filter(({ ok }) => !ok)
  expect(failed).toMatchObject([{ detail: expect.stringContaining('googleChat.pubsub') }])
})

test("an error keeps Google's explanation, without what was posted", async () => {
  const world = await startChat({ config })
  world.google.fault = (call) => (call.endsWith('/messages') ? 403 : undefined)
  world.google.explanation = 'The app is restricted by an administrator. Text: the launch is on Friday'
  await world.say('say the launch is on Friday', DM)
  const { message } = await world.until(() => world.runtime.problems()[0], 500)
  expect(message).toContain('restricted by an administrator')
  expect(message).not.toMatch(/launch|Friday/)
})

test('a mention of another app is not for us, in a thread of ours either, and stays in a message that is', async () => {
  const world = await startPolled()
  mention(world.google, '@Jira close PROJ-1')
  const { thread } = mention(world.google, '@Agent tell @Jira about it')
  mention(world.google, '@Jira close PROJ-2', { thread })
  await world.posted('Heard')
  expect([world.did.inputs, world.texts()]).toEqual([['tell @Jira about it'], ['Heard: tell @Jira about it']])
})

test('with polling, an edit and a deletion reach the messages that wait', async () => {
  const world = await startPolled()
  const first = write(world.google, 'one')
  const second = write(world.google, 'two', { thread: first.thread })
  const id = await world.until(async () => (await world.sessions())[0])
  await world.until(async () => (await world.view(id)).messages.length === 2)
  world.google.edit(first, 'uno')
  world.google.delete(second)
  await world.posted('Heard')
  expect(world.did.inputs).toEqual(['uno'])
})

test("a forwarded message comes with its file, a file in Drive as its address, and the sender's zone with them", async () => {
  const world = await startChat({ config })
  const message = write(world.google, 'look', { ...DM, file: { name: 'log.txt', content: 'E17' } })
  const quotedMessageSnapshot = { sender: 'Bo', text: 'It broke.', attachments: message.attachment }
  message.quotedMessageMetadata = { quoteType: 'FORWARD', quotedMessageSnapshot }
  message.attachment = [{ contentName: 'Plan', driveDataRef: { driveFileId: 'abc' } }]
  await world.deliver({ ...messageEvent(message), common: { timeZone: { id: 'Asia/Tokyo' } } })
  const { messages, people } = await world.view((await world.sessions())[0])
  expect(messages).toMatchObject([
    {
      text: 'look\nPlan https://drive.google.com/open?id=abc\n\nForwarded from Bo:\n> It broke.',
      attachments: [{ name: 'log.txt', bytes: 3 }],
    },
  ])
  expect(people).toMatchObject([{ timeZone: 'Asia/Tokyo' }])
})

test.each([
  ['Pub/Sub', () => startChat({ config, chat: PUBSUB }), (google, message) => google.publish(messageEvent(message))],
  ['polling', startPolled, () => {}],
])('with %s, a stop does not wait for a download, and what it overtakes is held', async (_, start, announce) => {
  const { google, until, view, sessions, did, clock } = await start()
  const say = (text, where) => {
    const message = write(google, text, where)
    announce(google, message)
    return message
  }
  const session = async () => view((await sessions())[0])
  const { thread } = say('slowly')
  await until(() => did.inputs.length, 500)
  const arrival = Promise.withResolvers()
  google.after = (call) => call.includes('/media/') && arrival.promise
  say('look', { thread, file: { name: 'a.txt', content: 'a' } })
  await until(() => google.calls.some((call) => call.includes('/media/')))
  await clock.advance('5s')
  say('stop', { thread })
  await until(async () => (await session()).status === 'stopped')
  arrival.resolve()
  await until(async () => (await session()).messages.length === 3 && google.queue.length === 0)
  const { messages } = await session()
  expect([messages.map(({ state }) => state).slice(1), did.inputs]).toEqual([['control', 'held'], ['slowly']])
})
