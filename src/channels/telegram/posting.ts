import type { InlineKeyboardMarkup, Message } from 'grammy/types'
import type { FilePost, Post, Posted } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import { type Addresses, messageAt, messageId, type Place } from './addresses.ts'
import { type Bot, saidSo, TelegramError } from './bot.ts'
import { drawCard } from './card.ts'

/** For a preview Telegram would fetch whatever address an agent writes, with whatever has been put into it. */
const AS_HTML = { parse_mode: 'HTML', link_preview_options: { is_disabled: true } } as const

/** Writes to chats. Each call is one attempt. */
export class Posting {
  readonly #bot: Bot
  readonly #addresses: Addresses

  constructor(bot: Bot, addresses: Addresses) {
    this.#bot = bot
    this.#addresses = addresses
  }

  async send({ to, text, card, quiet }: Post, signal: AbortSignal): Promise<Posted> {
    const { html, keyboard, shortened } = card ? drawCard(card) : { html: text }
    const content = { ...AS_HTML, text: html, reply_markup: keyboard, disable_notification: quiet }
    const posted = await this.#post(to, (place) => this.#bot.call('sendMessage', { ...place, ...content }, signal))
    return { ...posted, shortened }
  }

  /** A picture is a document too, since Telegram would compress it. */
  sendFile({ to, file, quiet }: FilePost, signal: AbortSignal): Promise<Posted> {
    const content = { document: this.#bot.upload(file.data, file.name), disable_notification: quiet }
    return this.#post(to, (place) => this.#bot.call('sendDocument', { ...place, ...content }, signal))
  }

  /** Without a keyboard, the one that it had goes. */
  async edit(
    { id }: Posted,
    { html, keyboard }: { html: string; keyboard?: InlineKeyboardMarkup },
    signal: AbortSignal,
  ): Promise<void> {
    const content = { ...AS_HTML, text: html, reply_markup: keyboard }
    try {
      await this.#bot.call('editMessageText', { ...messageAt(this.#bot.id, id), ...content }, signal)
    } catch (error) {
      if (!saidSo(error, /not modified/i)) throw error
    }
  }

  async remove(posted: Posted, signal: AbortSignal): Promise<void> {
    try {
      await this.#bot.call('deleteMessage', messageAt(this.#bot.id, posted.id), signal)
    } catch (error) {
      // After 48 hours a message can only be emptied.
      if (saidSo(error, /can't be deleted/i)) await this.edit(posted, { html: '…' }, signal)
      else if (!saidSo(error, /not found/i)) throw error
    }
  }

  async react(id: string, signal: AbortSignal): Promise<void> {
    const message = messageAt(this.#bot.id, id)
    await this.#bot.call('setMessageReaction', { ...message, reaction: [{ type: 'emoji', emoji: '👀' }] }, signal)
  }

  async typing(to: string, signal: AbortSignal): Promise<void> {
    await this.#at(to, (place) => this.#bot.call('sendChatAction', { ...place, action: 'typing' }, signal))
  }

  async #post(to: string, call: (place: Place) => Promise<Message>): Promise<Posted> {
    return { id: messageId(this.#bot.id, await this.#at(to, call)), thread: to }
  }

  async #at<Value>(to: string, call: (place: Place) => Promise<Value>): Promise<Value> {
    const place = await this.#addresses.placeOf(to)
    try {
      return await call(place)
    } catch (error) {
      if (!(error instanceof TelegramError && error.movedTo)) throw error
      await this.#addresses.noteMove(place.chat_id, error.movedTo)
      throw new ChannelError('The group has become a supergroup, which is tried next.', { unsent: true })
    }
  }
}
