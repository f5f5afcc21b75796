import { setTimeout as sleep } from 'node:timers/promises'
import { DiscordMock, user } from '../chat-sdk/discord-mock.ts'
import { startMock } from '../chat-sdk/support.ts'
import { TelegramMock as BridgedTelegramMock } from '../chat-sdk/telegram-mock.ts'
import { WhatsAppMock } from '../chat-sdk/whatsapp-mock.ts'
import { chatConfig, messageEvent, PUBSUB, shown as shownInChat, write } from '../chat-support.ts'
import { GoogleMock } from '../google-mock.ts'
import { APP, SlackMock, shown as shownInSlack } from '../slack-mock.ts'
import { slackConfig } from '../slack-support.ts'
import { ANN, shown as shownInTelegram, TelegramMock, telegramConfig } from '../telegram-mock.ts'

/** A mock of a chat service, as the kill test drives it. */
export interface Service {
  /** The config's keys for its channel. */
  config?: object
  /** Its adapter of Chat SDK, if it is reached through one. */
  bridge?: { adapter: string; url: string; options: object }
  /** Has a person write in the conversation with this number. Redelivering that until it is confirmed is the service's job. */
  say(conversation: number, text: string): void
  /** The text of each message that the service shows now. */
  shown(): string[]
  /** Whether the service still has something to deliver. */
  isOwing(): boolean
  /** Figures of its own for the report. */
  figures?(): object
}

export interface Setting {
  conversations: number
  /** The address of the latest server. */
  serverUrl(): string
  /** To be called when the service has taken a write. The answer must wait for it. */
  tookWrite(): Promise<void>
}

async function googleChat({ tookWrite }: Setting): Promise<Service> {
  const google = await GoogleMock.start(Date.now)
  google.after = (call) => call.includes('/messages') && tookWrite()
  return {
    config: { googleChat: chatConfig(google, PUBSUB) },
    say: (number, text) => google.publish(messageEvent(write(google, text, { space: `spaces/dm-${number}` }))),
    shown: () => google.posts.map(shownInChat),
    isOwing: () => google.queue.length > 0,
  }
}

async function slack({ tookWrite }: Setting): Promise<Service> {
  const mock = await SlackMock.start(Date.now)
  // Each start reads every conversation, and Slack's allowance for that is not made for a start every few seconds.
  mock.perMinute = { 'conversations.history': 100_000, 'conversations.replies': 100_000, 'users.conversations': 1000 }
  mock.after = (method) => (method.startsWith('chat.') ? tookWrite() : undefined)
  const threads = new Map()
  let givenUp = 0
  return {
    config: { slack: slackConfig(mock) },
    say(number, text) {
      const channel = `${number % 2 ? 'C' : 'D'}${number}`
      mock.joined.add(channel)
      const message = mock.add(channel, { text: `<@${APP}> ${text}`, thread_ts: threads.get(channel) })
      if (number % 2 && !threads.has(channel)) threads.set(channel, message.ts)
      // As after a long downtime, what comes while no server is connected is never delivered.
      if (mock.sockets.length === 0) givenUp++
      else mock.announce(message).then((isConfirmed) => isConfirmed || givenUp++)
    },
    shown: () => mock.posts.map(shownInSlack),
    isOwing: () => mock.owed > 0 || mock.sockets.length === 0,
    figures: () => ({ readFromHistory: givenUp }),
  }
}

async function telegram({ tookWrite }: Setting): Promise<Service> {
  const mock = await TelegramMock.start()
  mock.after = (method) => /^(?:send|edit)Message/.test(method) && tookWrite()
  return {
    config: { telegram: telegramConfig(mock, { conversations: 'everyone' }) },
    say: (number, text) => mock.write(text, { from: { ...ANN, id: 100 + number } }),
    shown: () => mock.posts.map(shownInTelegram),
    isOwing: () => mock.updates.length > 0,
    figures: () => ({ leftOverPlaceholders: mock.posts.filter(({ text }) => text === '…').length }),
  }
}

async function discord({ conversations, tookWrite }: Setting): Promise<Service> {
  const mock = Object.assign(await startMock(DiscordMock), { afterWrite: tookWrite })
  const participants = Array.from({ length: conversations }, (_, index) => `7000000000000${10_000 + index}`)
  return {
    bridge: { adapter: 'discord', url: mock.url, options: { participants } },
    say: (number, text) => mock.write(mock.dm(participants[number]), user(participants[number]), text),
    shown: mock.shown,
    isOwing: () => false,
  }
}

async function bridgedTelegram({ tookWrite }: Setting): Promise<Service> {
  const mock = Object.assign(await startMock(BridgedTelegramMock), { afterWrite: tookWrite })
  return {
    bridge: { adapter: 'telegram', url: mock.url, options: { name: 'bridged-telegram', conversations: 'everyone' } },
    say: (number, text) => mock.write(100 + number, text),
    shown: mock.shown,
    isOwing: () => mock.updates.length > 0,
  }
}

/** WhatsApp can neither edit nor look for a post, so the one that a kill cuts off may be repeated, and no other. */
async function whatsapp({ serverUrl, tookWrite }: Setting): Promise<Service> {
  const mock = Object.assign(await startMock(WhatsAppMock), { afterWrite: tookWrite })
  let owed = 0
  async function deliver(event) {
    const isTaken = () =>
      fetch(mock.request(event, { url: `${serverUrl()}/v1/channels/whatsapp` })).then(
        ({ ok }) => ok,
        () => false,
      )
    for (owed++; mock.server.listening && !(await isTaken()); ) await sleep(500)
    owed--
  }
  // It was the last post of a server to this reader, and the next server's first is the same.
  const isRepeated = (post, index) => {
    const next = mock.posts.slice(index + 1).find(({ to }) => to === post.to)
    return next?.token !== post.token && next?.text === post.text
  }
  return {
    bridge: { adapter: 'whatsapp', url: mock.url, options: { conversations: 'everyone' } },
    say: (number, text) => void deliver(mock.message(`1650555${1000 + number}`, text)),
    shown: () => mock.posts.filter((post, index) => !isRepeated(post, index)).map(({ text }) => text),
    isOwing: () => owed > 0,
    figures: () => ({ repeated: mock.posts.filter(isRepeated).length }),
  }
}

export const SERVICES = {
  'google-chat': googleChat,
  slack,
  telegram,
  discord,
  'bridged-telegram': bridgedTelegram,
  whatsapp,
}
