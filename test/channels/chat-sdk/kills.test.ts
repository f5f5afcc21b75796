import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { test } from 'vitest'
import { expectKillsToLoseNothing, KILLS_TIMEOUT_MS } from '../kills.ts'
import { DiscordMock, user } from './discord-mock.ts'
import { startMock } from './support.ts'
import { TelegramMock } from './telegram-mock.ts'
import { WhatsAppMock } from './whatsapp-mock.ts'

const options = { timeout: KILLS_TIMEOUT_MS }

const run = (mock, adapter, access, service) =>
  expectKillsToLoseNothing({
    bin: join(import.meta.dirname, 'serve.ts'),
    config: { bridge: { adapter, url: mock.url, options: access } },
    shown: mock.shown,
    onWrite(listener) {
      mock.afterWrite = () => void listener()
    },
    ...service,
  })

test('on Discord, kills lose no message and answer none twice', options, async () => {
  const mock = await startMock(DiscordMock)
  const count = Math.ceil(Number(process.env.KILL_MESSAGES ?? 24) / 10)
  const participants = Array.from({ length: count }, (_, index) => `7000000000000${10_000 + index}`)
  const say = (number, text) => mock.write(mock.dm(participants[number]), user(participants[number]), text)
  console.info(await run(mock, 'discord', { participants }, { say, isOwing: () => false }))
})

test('on Telegram, kills lose no message and answer none twice', options, async () => {
  const mock = await startMock(TelegramMock)
  const service = { say: (number, text) => mock.write(100 + number, text), isOwing: () => mock.updates.length > 0 }
  console.info(await run(mock, 'telegram', { conversations: 'everyone' }, service))
})

test('on WhatsApp, kills lose no message, and repeat only the post that each cut off', options, async () => {
  const mock = await startMock(WhatsAppMock)
  let owed = 0
  async function deliver(event, serverUrl) {
    const isTaken = () =>
      fetch(mock.request(event, { url: `${serverUrl()}/v1/channels/whatsapp` })).then(
        ({ ok }) => ok,
        () => false,
      )
    for (owed++; !(await isTaken()); ) await sleep(500)
    owed--
  }
  // It was the last post of a server to this reader, and the next server's first is the same.
  const isRepeated = (post, index) => {
    const next = mock.posts.slice(index + 1).find(({ to }) => to === post.to)
    return next?.token !== post.token && next?.text === post.text
  }
  const service = {
    say: (number, text, serverUrl) => void deliver(mock.message(`1650555${1000 + number}`, text), serverUrl),
    shown: () => mock.posts.filter((post, index) => !isRepeated(post, index)).map(({ text }) => text),
    isOwing: () => owed > 0,
  }
  const result = await run(mock, 'whatsapp', { conversations: 'everyone' }, service)
  console.info({ ...result, repeated: mock.posts.filter(isRepeated).length })
})
