import { resolve } from 'node:path'
import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import type { Channel } from './channel.ts'

export interface ChannelOptions {
  /** Channels of your own, beside those in the config. */
  channels?: readonly Channel[]
}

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

/** Where question files go; undefined if there are to be none. */
export function questionsFolder({ questions, dir }: Config, { channels }: ChannelOptions = {}): string | undefined {
  if (channels?.some(({ name }) => name === 'files') || questions.channels?.includes('files') === false)
    return undefined
  return (questions.dir ?? questions.channels) ? resolve(dir, questions.dir ?? 'questions') : undefined
}

/** The channels that questions go to, in order of preference. */
export function routeOf({ questions }: Config, channels: readonly Channel[]): Channel[] {
  const names = channels.map(({ name }) => name)
  const misnamed = names.find((name, index) => !/^[a-z][a-z0-9-]{0,39}$/.test(name) || names.indexOf(name) < index)
  if (misnamed !== undefined)
    refuse('invalid_config', `channels: "${misnamed}" must be unique, and of lower-case letters, digits and hyphens.`)
  const reachable = channels.filter(({ home }) => home !== undefined)
  const known = reachable.map(({ name }) => name).join(', ') || 'none'
  const find = (name: string): Channel => {
    const homeKey = SERVICES.find((service) => service.name === name)?.homeKey
    const fault = homeKey
      ? `${name} needs ${homeKey}, the place that questions go to.`
      : `"${name}" is not a channel that takes questions (those are: ${known}).`
    return (
      reachable.find((channel) => channel.name === name) ?? refuse('invalid_config', `questions.channels: ${fault}`)
    )
  }
  return questions.channels?.map(find) ?? reachable
}
