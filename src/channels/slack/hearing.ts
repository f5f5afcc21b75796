import type { SlackConfig } from '../../config/slack.ts'
import type { ChannelContext, IncomingMessage, Records } from '../channel.ts'
import { keyOf } from '../records.ts'
import { senderOf } from '../toolkit/access.ts'
import { KeyedQueue } from '../waiting.ts'
import type { SlackApi } from './api.ts'
import { INPUT_ID } from './blocks.ts'
import { ContentReader } from './content.ts'
import { isGone } from './failures.ts'
import { Members } from './members.ts'
import {
  type ButtonPress,
  isDirect,
  type MessageEvent,
  msOf,
  placeOf,
  type SlackMessage,
  type SlashCommand,
} from './payloads.ts'
import { mentionsIn } from './text.ts'

/** The rest are Slack's own remarks, such as that somebody has joined. */
const WRITTEN_SUBTYPES = [undefined, 'file_share', 'thread_broadcast', 'me_message']
const SLACKBOT = 'USLACKBOT'
const VERSIONS_KEPT = 200

/** What has been taken of a conversation, so that reading it again repeats nothing, not even a refusal. */
export type Heard = {
  address: string
  latestMs: number
  /** The `ts` of its latest messages, and of their edits. */
  versions: string[]
  /** The `ts` of the message that brought the app into the thread. What was said there before is not for the agent. */
  joinedTs?: string
}

type News = { incoming: IncomingMessage; heard: Heard | undefined; wasKnown: boolean }

/** Turns what people do in Slack into messages and presses, by whichever way it arrived. */
export class Hearing {
  readonly heard: Records<Heard>
  readonly #config: SlackConfig
  readonly #api: SlackApi
  readonly #context: ChannelContext
  readonly #members: Members
  readonly #contentReader: ContentReader
  readonly #queue = new KeyedQueue()

  constructor(config: SlackConfig, api: SlackApi, context: ChannelContext) {
    this.heard = context.records('heard')
    this.#config = config
    this.#api = api
    this.#context = context
    this.#members = new Members(api)
    this.#contentReader = new ContentReader(config, api, this.#members)
  }

  async event(event: MessageEvent): Promise<void> {
    const { channel, subtype, message, deleted_ts: ts, previous_message: previous } = event
    if (ts) return this.#context.deleted(placeOf(channel, { ts, thread_ts: previous?.thread_ts }))
    if (subtype !== 'message_changed') return this.message(channel, event)
    // A deleted message that has replies leaves a tombstone.
    if (message?.subtype === 'tombstone') return this.#context.deleted(placeOf(channel, message))
    // Any other change is Slack's own, such as a link's preview.
    if (message?.edited) await this.message(channel, message, { isEdit: true })
  }

  async message(
    channel: string,
    message: SlackMessage,
    how: { isEdit?: boolean; ifStop?: boolean } = {},
  ): Promise<void> {
    const { ts, edited } = message
    const { direct, thread } = placeOf(channel, message)
    const address = direct ?? thread
    await this.#queue.run(address, async () => {
      const news = await this.#newsIn(channel, message)
      if (!news) return
      const { heard, wasKnown } = news
      const versions = heard?.versions ?? []
      const incoming = { ...news.incoming, ifStop: how.ifStop }
      const isEdit = edited && (how.isEdit || versions.includes(ts))
      await (isEdit
        ? this.#context.edited({ ...incoming, editedMs: msOf(edited.ts) })
        : this.#context.receive(incoming))

      if (how.ifStop || (incoming.stranger && !(await this.#context.isKnown(address)))) return
      await this.heard.put(address, {
        address,
        latestMs: this.#context.clock.now(),
        versions: [...new Set([...versions, ts, edited?.ts ?? ts])].slice(-VERSIONS_KEPT),
        joinedTs: wasKnown ? heard?.joinedTs : ts,
      })
    })
  }

  /** Offers a message that is waiting for its turn, in case it is a stop. */
  async early(event: MessageEvent): Promise<void> {
    const news = await this.#newsIn(event.channel, event)
    if (news) await this.#context.receive({ ...news.incoming, early: true })
  }

  /** Whether this mentions the app under another message, in a thread that the app has no part in yet. */
  async joinsThread(event: MessageEvent): Promise<boolean> {
    const { id, thread, direct } = placeOf(event.channel, event)
    if (direct !== undefined || thread === id) return false
    return mentionsIn(event.text ?? '').includes(await this.#api.ownId()) && !(await this.#context.isKnown(thread))
  }

  /** Undefined if the message is not for the app, or has been heard. */
  async #newsIn(channel: string, message: SlackMessage): Promise<News | undefined> {
    if (!isByPerson(message)) return undefined
    const { ts, edited, text = '' } = message
    const place = placeOf(channel, message)
    const address = place.direct ?? place.thread
    const ownId = await this.#api.ownId()
    const addressed = place.direct !== undefined || mentionsIn(text).includes(ownId)
    const wasKnown = await this.#context.isKnown(address)
    if (message.user === ownId || !(addressed || wasKnown)) return undefined
    const heard = await this.heard.get(address)
    if (heard?.versions.includes(edited?.ts ?? ts)) return undefined
    if (!addressed && (Number(ts) < Number(heard?.joinedTs ?? 0) || (await this.#isForAnotherApp(text))))
      return undefined
    const [member, app] = await Promise.all([this.#members.get(message.user), this.#members.get(ownId)])
    if (member.isBot) return undefined

    // In the agent's own thread, the parent is no news.
    const bringsAppIn = !wasKnown || heard?.joinedTs === ts
    const hasParent = place.thread !== place.id && (place.direct !== undefined || bringsAppIn)
    const incoming = {
      ...place,
      ...senderOf(this.#config, member),
      ...(await this.#contentReader.of(message, hasParent ? place.thread : undefined)),
      sentMs: msOf(ts),
      addressed,
      hearsEveryReply: true,
      commandPrefix: `@${app.name ?? 'app'} /`,
    }
    return { incoming, heard, wasKnown }
  }

  async #isForAnotherApp(text: string): Promise<boolean> {
    const [first] = text.startsWith('<@') ? mentionsIn(text) : []
    return first !== undefined && (await this.#members.get(first)).isBot === true
  }

  async press({ user, channel, message, actions, state }: ButtonPress): Promise<void> {
    const { by, stranger } = senderOf(this.#config, await this.#members.get(user.id))
    const { id, thread, direct } = placeOf(channel.id, message)
    const text = state?.values[INPUT_ID]?.[INPUT_ID]?.value
    for (const { value, action_ts = '' } of actions) {
      const origin = { id: keyOf(id, user.id, value, action_ts), to: direct ?? thread }
      await this.#context.press({ value, by, stranger, text, origin })
    }
  }

  /** "/turnwise new" is "/new". If it cannot be taken as that, this gives a hint that only its sender will see. */
  async command({ command, text, user_id, channel_id, trigger_id }: SlashCommand): Promise<string | undefined> {
    const sender = senderOf(this.#config, await this.#members.get(user_id))
    const words = text.trim().replace(/^\//, '')
    if (words === '' || words === 'help' || !(await this.#isWithUs(channel_id))) {
      const app = `<@${await this.#api.ownId()}>`
      const hint = `In your direct conversation with ${app}, type \`${command}\` and then new, pause, resume, reminders, memory or timezone. In a thread, write: ${app} /pause`
      // Somebody who is only linked has a conversation.
      return sender.stranger && !(await this.#context.isKnown(channel_id)) ? undefined : hint
    }
    await this.#context.receive({
      ...sender,
      id: `command-${keyOf(trigger_id)}`,
      thread: channel_id,
      direct: channel_id,
      text: `/${words}`,
      commandPrefix: `${command} `,
      sentMs: this.#context.clock.now(),
      addressed: true,
      hearsEveryReply: true,
    })
    return undefined
  }

  /** A slash command can also be typed in a direct conversation between two people. */
  async #isWithUs(channel: string): Promise<boolean> {
    if (!isDirect(channel)) return false
    if (await this.#context.isKnown(channel)) return true
    return this.#api.call('conversations.info', { channel }).then(
      () => true,
      (error: unknown) => (isGone(error) ? false : Promise.reject(error)),
    )
  }
}

export const isByPerson = (message: SlackMessage): message is SlackMessage & { user: string } =>
  message.user !== undefined &&
  message.user !== SLACKBOT &&
  !message.bot_id &&
  WRITTEN_SUBTYPES.includes(message.subtype)
