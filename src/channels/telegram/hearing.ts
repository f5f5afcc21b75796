import type { CallbackQuery, Message, Update, User } from 'grammy/types'
import type { TelegramConfig } from '../../config/telegram.ts'
import type { ChannelContext, IncomingMessage, Records } from '../channel.ts'
import { keyOf } from '../records.ts'
import { senderOf } from '../toolkit/access.ts'
import { clipped } from '../toolkit/split.ts'
import { type Addresses, messageId } from './addresses.ts'
import type { Bot } from './bot.ts'
import { commandOf, contentOf, entitiesOf, isMentionOf, nameOf, repliedTo, wordsOf } from './content.ts'
import { isOurCommand } from './menu.ts'

export const UPDATE_KINDS = ['message', 'edited_message', 'callback_query'] as const

/** What somebody writes this soon after calling the bot in a group is the rest of what they are saying. */
const BURST_MS = 15_000
/** For this long their "stop" is meant for the agent. */
const STOP_MS = 15 * 60_000
/** Telegram takes 200 characters, and one goes to the ellipsis. */
const ALERT_BYTES = 199
const ALERT_TIME_MS = 5000

export const chatIdOf = ({ message, edited_message, callback_query }: Update): number | undefined =>
  (message ?? edited_message ?? callback_query?.message)?.chat.id

/** When somebody lately called the bot in a group. They are known by a hash, since they may be a stranger. */
type Call = { caller: string; sentMs: number }

/** Passes updates on. Each resolves after its commit. */
export class Hearing {
  readonly #config: TelegramConfig
  readonly #bot: Bot
  readonly #addresses: Addresses
  readonly #context: ChannelContext
  readonly #calls: Records<Call[]>

  constructor(config: TelegramConfig, bot: Bot, addresses: Addresses, context: ChannelContext) {
    this.#config = config
    this.#bot = bot
    this.#addresses = addresses
    this.#context = context
    this.#calls = context.records('calls')
  }

  async take({ message, edited_message: edited, callback_query: query }: Update, ifStop = false): Promise<void> {
    if (query) await this.#press(query, ifStop)
    else if (message?.migrate_to_chat_id) await this.#addresses.heardOfMove(message.chat.id, message.migrate_to_chat_id)
    else if (message?.migrate_from_chat_id)
      await this.#addresses.heardOfMove(message.migrate_from_chat_id, message.chat.id)
    else if (message) await this.#hear(message, ifStop, (heard) => this.#context.receive(heard))
    // A live location is an edit every few seconds.
    else if (edited && wordsOf(edited) !== undefined)
      await this.#hear(edited, ifStop, (heard) => this.#context.edited({ ...heard, editedMs: edited.edit_date * 1000 }))
  }

  /** Offers an update that is waiting for its turn, in case it is a stop. */
  async early({ message, callback_query: query }: Update): Promise<void> {
    if (query) await this.#press(query, true)
    else if (message)
      await this.#hear(message, true, (heard) =>
        // A date is in whole seconds, and what a stop overtakes must count as earlier.
        this.#context.receive({ ...heard, early: true, sentMs: message.date * 1000 + 999 }),
      )
  }

  #senderOf(user: User): ReturnType<typeof senderOf> {
    return senderOf(this.#config, { id: String(user.id), name: nameOf(user) })
  }

  async #hear(message: Message, ifStop: boolean, pass: (heard: IncomingMessage) => Promise<void>): Promise<void> {
    const { from, chat } = message
    // Whoever writes in the name of a group or a channel cannot be told from others who may.
    if (!from || from.is_bot || message.sender_chat || !message.message_id) return
    const me = await this.#bot.me()
    const content = contentOf(this.#bot, me, message)
    const namedBot = commandOf(message)?.bot
    if (!content || (namedBot && namedBot !== me.username.toLowerCase())) return
    const thread = await this.#addresses.of(message)
    const isDirect = chat.type === 'private'
    const sentMs = message.date * 1000
    const heard: IncomingMessage = {
      ...content,
      ...this.#senderOf(from),
      id: messageId(this.#bot.id, message),
      thread,
      direct: isDirect ? thread : undefined,
      album: message.media_group_id !== undefined,
      sentMs,
      addressed: isDirect || isAddressed(me, message),
      hearsEveryReply: isDirect,
      ifStop,
    }
    if (isDirect) return pass(heard)
    const call = { caller: keyOf(from.id), sentMs }
    if (!heard.addressed) return this.#overhear(message, heard, call, pass)
    await pass(heard)
    if (!ifStop) await this.#noteCall(thread, call)
  }

  async #noteCall(thread: string, call: Call): Promise<void> {
    if (!(await this.#context.isKnown(thread))) return
    const others = ((await this.#calls.get(thread)) ?? []).filter(
      ({ caller, sentMs }) => sentMs > call.sentMs - STOP_MS && !(caller === call.caller && sentMs === call.sentMs),
    )
    await this.#calls.put(thread, [...others, call])
  }

  /** A group is not about the agent, as a thread would be, so its chatter reaches the session only for a reason. */
  async #overhear(
    message: Message,
    heard: IncomingMessage,
    { caller, sentMs }: Call,
    pass: (heard: IncomingMessage) => Promise<void>,
  ): Promise<void> {
    const { thread } = heard
    const calls = isForOthers(message) ? [] : ((await this.#calls.get(thread)) ?? [])
    const calledWithin = (spanMs: number): boolean =>
      calls.some((call) => call.caller === caller && call.sentMs <= sentMs && sentMs <= call.sentMs + spanMs)
    if (calledWithin(BURST_MS) || (await this.#context.takenThreads()).some((taken) => taken.thread === thread))
      return pass(heard)
    if (thread === this.#config.chat) await pass({ ...heard, cardsOnly: true })
    if (calledWithin(STOP_MS)) await pass({ ...heard, ifStop: true })
  }

  /** A refusal is an alert that only the presser sees. If it is too late for one, it is posted. */
  async #press({ id, from, data, message }: CallbackQuery, ifStop: boolean): Promise<void> {
    if (data === undefined) return
    const { by, stranger } = this.#senderOf(from)
    const press = { value: data, by, stranger, ifStop }
    const outcome = await this.#context.press(press)
    if (ifStop && !outcome.taken) return
    const alert = outcome.taken ? {} : { text: clipped(outcome.reason, ALERT_BYTES), show_alert: true }
    try {
      await this.#bot.call(
        'answerCallbackQuery',
        { callback_query_id: id, ...alert },
        AbortSignal.timeout(ALERT_TIME_MS),
      )
    } catch {
      if (!outcome.taken && message)
        await this.#context.press({ ...press, origin: { id, to: await this.#addresses.of(message) } })
    }
  }
}

/** Forwarded words are not the sender's, so a mention in them calls nobody. */
function isAddressed(me: User, message: Message): boolean {
  if (message.forward_origin) return false
  const command = commandOf(message)
  if (command && (command.bot || isOurCommand(command.name))) return true
  return (
    repliedTo(message)?.from?.id === me.id || entitiesOf(message).some((entity) => isMentionOf(me, message, entity))
  )
}

function isForOthers(message: Message): boolean {
  const replied = repliedTo(message)
  const callsSomebody = entitiesOf(message).some(({ type, offset }) => offset === 0 && /mention|command/.test(type))
  return (replied !== undefined && replied.from?.id !== message.from?.id) || (callsSomebody && !message.forward_origin)
}
