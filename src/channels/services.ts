import type { Config } from '../config/index.ts'
import type { Channel } from './channel.ts'

/** A chat service that a key of the config switches on. */
export interface Service {
  /** Its channel's name. */
  name: string
  /** What people call it. */
  title: string
  /** The key that says where its questions go. */
  homeKey: string
  /** Undefined if the config doesn't have it. Its code loads only if it does, and opening it calls no service. */
  open(config: Config): Promise<Channel> | undefined
}

/** In the order in which they get questions by default. Both the runtime and `turnwise doctor` go by this list. */
export const SERVICES: readonly Service[] = [
  {
    name: 'google-chat',
    title: 'Google Chat',
    homeKey: 'googleChat.space',
    open: ({ googleChat, dir }) =>
      googleChat && import('./google-chat/channel.ts').then(({ openGoogleChat }) => openGoogleChat(googleChat, dir)),
  },
  {
    name: 'slack',
    title: 'Slack',
    homeKey: 'slack.channel',
    open: ({ slack }) => slack && import('./slack/channel.ts').then(({ openSlack }) => openSlack(slack)),
  },
  {
    name: 'telegram',
    title: 'Telegram',
    homeKey: 'telegram.operators or telegram.chat',
    open: ({ telegram }) =>
      telegram && import('./telegram/channel.ts').then(({ openTelegram }) => openTelegram(telegram)),
  },
]
