import type { Message } from 'grammy/types'
import { assert } from '../../core/invariants.ts'
import type { ChannelContext, Records } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'

// An address is a chat's id, or "CHAT/TOPIC".

export interface Place {
  chat_id: number
  message_thread_id?: number
}

export const chatOf = (address: string): number => Number.parseInt(address, 10)

export const isGroup = (address: string): boolean => chatOf(address) < 0

export function placeOf(address: string): Place {
  const [, topic] = address.split('/')
  return { chat_id: chatOf(address), message_thread_id: topic ? Number(topic) : undefined }
}

/** Messages are numbered for each bot and chat, and the same store may be used with another bot. */
export const messageId = (botId: number, { chat, message_id }: Pick<Message, 'chat' | 'message_id'>): string =>
  `${botId}:${chat.id}:${message_id}`

export function messageAt(botId: number, id: string): { chat_id: number; message_id: number } {
  const [bot, chat_id, message_id] = id.split(':').map(Number)
  if (bot !== botId) throw new ChannelError("That message is another bot's.", { permanent: true })
  assert(chat_id !== undefined && message_id !== undefined, "a Telegram message's id has its chat and number")
  return { chat_id, message_id }
}

/** A group gets a new id when it becomes a supergroup. It keeps its address, so that its conversation goes on. */
export class Addresses {
  readonly #home: string | undefined
  readonly #context: ChannelContext
  readonly #newIds: Records<number>
  readonly #oldIds: Records<number>

  constructor(context: ChannelContext, home: string | undefined) {
    this.#home = home
    this.#context = context
    this.#newIds = context.records('new-chat-ids')
    this.#oldIds = context.records('old-chat-ids')
  }

  /** Outside a topic, `message_thread_id` is only a chain of replies. */
  async of({ chat, is_topic_message, message_thread_id }: Message): Promise<string> {
    const mayHaveMoved = chat.type === 'supergroup' && !this.#isHome(chat.id)
    const id = (mayHaveMoved && (await this.#oldIds.get(String(chat.id)))) || chat.id
    return is_topic_message && message_thread_id ? `${id}/${message_thread_id}` : String(id)
  }

  async placeOf(address: string): Promise<Place> {
    const place = placeOf(address)
    const newId = isGroup(address) ? await this.#newIds.get(String(place.chat_id)) : undefined
    return { ...place, chat_id: newId ?? place.chat_id }
  }

  /** Anybody can add a bot to a group, so nothing is kept of one in which nothing has happened. */
  async heardOfMove(oldId: number, newId: number): Promise<void> {
    if (this.#isHome(oldId) || (await this.#context.isKnown(String(oldId)))) await this.noteMove(oldId, newId)
  }

  async noteMove(oldId: number, newId: number): Promise<void> {
    await this.#oldIds.put(String(newId), oldId)
    await this.#newIds.put(String(oldId), newId)
  }

  #isHome(chatId: number): boolean {
    return this.#home !== undefined && chatOf(this.#home) === chatId
  }
}
