import { DiscordFormatConverter } from '@chat-adapter/discord'
import { Message } from 'chat'
import { beforeAll, expect, test } from 'vitest'
import { chatSdkChannel } from '../../../src/channels/chat-sdk/index.ts'
import { keepToLoopback } from './loopback.ts'
import { startOn } from './support.ts'

beforeAll(keepToLoopback)

/** An adapter that the bridge knows nothing of, but what the catalog says of its name. */
function adapterNamed(name) {
  const adapter = {
    name,
    userName: 'helper',
    posts: [],
    initialize: async (chat) => void Object.assign(adapter, { chat }),
    handleWebhook: async () => new Response(),
    channelIdFromThreadId: (id) => id,
    isDM: () => true,
    async postMessage(threadId, message) {
      return { id: String(adapter.posts.push(new DiscordFormatConverter().renderPostable(message))), threadId }
    },
  }
  return adapter
}

const message = (id, text, author = {}) =>
  new Message({
    id,
    text,
    threadId: 'dm',
    author: { userId: 'ann', fullName: 'Ann', isBot: 'unknown', isMe: false, ...author },
    metadata: { dateSent: new Date(), edited: false },
    attachments: [],
  })

test('what an adapter can do follows from the catalog, and from `can`', () => {
  const abilities = (name, can) => {
    const channel = chatSdkChannel(adapterNamed(name), { can })
    return ['buttons', 'edit', 'update', 'remove', 'react', 'typing', 'sendFile', 'find'].filter((key) => channel[key])
  }
  expect(abilities('teams')).toEqual(['buttons', 'edit', 'update', 'remove', 'react', 'typing', 'sendFile'])
  expect(abilities('messenger')).toEqual(['typing'])
  expect(abilities('unlisted')).toEqual([])
  expect(abilities('messenger', { buttons: 3, typing: false, edit: undefined })).toEqual(['buttons'])
})

test('work that is handed to waitUntil is waited for, with its edits and deletions', async () => {
  const adapter = adapterNamed('unlisted')
  adapter.handleWebhook = async (_, { waitUntil }) => {
    const later = async () => {
      await new Promise((resolve) => setTimeout(resolve, 20))
      const { chat } = adapter
      await chat.processMessage(adapter, 'dm', async () => message('1', 'one')).catch(() => {})
      chat.processMessage(adapter, 'dm', message('2', 'two'))
      chat.processMessage(adapter, 'dm', message('3', 'own', { isMe: true }))
      chat.processMessage(adapter, 'dm', message('4', 'beep', { isBot: true }))
      chat.processMessageUpdated({ adapter, threadId: 'dm', message: message('1', 'uno') })
      chat.processMessageDeleted({ adapter, threadId: 'dm', messageId: '2' })
      throw new Error('A typing sign failed.')
    }
    waitUntil(later())
    return new Response()
  }
  const channel = chatSdkChannel(adapter, { operators: ['ann'] })
  const world = await startOn(channel, { receipts: 'off' })
  const deliver = async () => (await channel.webhook(new Request('http://127.0.0.1/', { method: 'POST' }))).status
  world.isBroken = true
  expect(await deliver()).toBe(503)
  world.isBroken = false
  await world.pass(5000)
  expect(await deliver()).toBe(200)
  await world.until(() => adapter.posts.length > 0)
  expect(adapter.posts).toEqual(['Heard: uno'])
})

const PINGS = [
  '@everyone @here a@everyone <@&12> <!channel> <!subteam^S1> <users/all> <at>All</at> @staff',
  '&#64;everyone &commat;here \\@everyone &lt;@&amp;12> <\\!here>',
  'a@every<!-- -->one a@every[one][r] <[@][r]&12>\n\n[r]: https://example.com',
  '[@everyone](https://example.com/@here "@here") ![&#64;everyone](https://example.com)',
  '```@everyone\n@here\n```\n\n`@everyone`\n\n| @here |\n|-|\n| &#64;everyone |',
  `\`${'a '.repeat(1200)}&#64;everyone\``,
]

test.each(['markdown', 'plain'])('no %s text pings a group, whatever the adapter makes of it', async (syntax) => {
  const adapter = adapterNamed('unlisted')
  const channel = chatSdkChannel(adapter)
  await startOn(channel)
  for (const text of PINGS.flatMap((ping) => channel.format(ping, syntax)))
    await channel.send({ key: 'k', to: 'dm', text }, new AbortController().signal)
  expect(adapter.posts.length).toBeGreaterThan(PINGS.length)
  expect(adapter.posts.join('\n')).not.toMatch(/@everyone|@here|<@[&\w]|<![chs]|<users\/|<at>/)
})

test('code and addresses stay whole, and a code block that is cut is closed and reopened', () => {
  const { format } = chatSdkChannel(adapterNamed('discord'))
  const text = 'Mail ann@example.com, see https://example.com/@ann and `npm i @types/node`.'
  expect(format(text, 'markdown')).toEqual([text])
  const lines = Array.from({ length: 300 }, (_, index) => `  @Override int a${index} = b ** 2;`)
  const parts = format(`~~~java\n${lines.join('\n')}\n~~~`, 'markdown')
  expect(Math.max(...parts.map(({ length }) => length))).toBeLessThanOrEqual(2000)
  expect(parts.flatMap((part) => /^```java\n(.*)\n```$/s.exec(part)[1].split('\n'))).toEqual(lines)
})
