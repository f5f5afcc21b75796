import type { Chat, ExternalReplyInfo, Message, MessageEntity, MessageOrigin, User } from 'grammy/types'
import type { IncomingFile, IncomingMessage, Quote } from '../channel.ts'
import { messageId } from './addresses.ts'
import type { Bot } from './bot.ts'

/** What the agent reads for the Start button, and for a bare mention. "Start" could be taken for a go-ahead. */
const GREETING = 'Hello'

export const nameOf = ({ first_name, last_name }: User): string => [first_name, last_name].filter(Boolean).join(' ')

export const wordsOf = ({ text, caption }: Message): string | undefined => text ?? caption

export const entitiesOf = (message: Message): MessageEntity[] => message.entities ?? message.caption_entities ?? []

const coveredBy = (message: Message, { offset, length }: MessageEntity): string =>
  wordsOf(message)?.slice(offset, offset + length) ?? ''

/** Every message in a topic replies to the one that made the topic, unless it replies to another. */
export const repliedTo = ({ reply_to_message: replied }: Message): Message | undefined =>
  replied?.forum_topic_created ? undefined : replied

export function isMentionOf(me: User, message: Message, entity: MessageEntity): boolean {
  if (entity.type === 'text_mention') return entity.user.id === me.id
  return entity.type === 'mention' && coveredBy(message, entity).toLowerCase() === `@${me.username?.toLowerCase()}`
}

/** The command that the sender begins with, and the bot that it names. */
export function commandOf(message: Message): { name: string; bot?: string } | undefined {
  const [, name, bot] = /^\/([\w-]+)(?:@(\w+))?(?=\s|$)/.exec(wordsOf(message) ?? '') ?? []
  return name && !message.forward_origin ? { name: name.toLowerCase(), bot: bot?.toLowerCase() } : undefined
}

/** What a message says, points at and carries; undefined for Telegram's own, such as that somebody has joined. */
export function contentOf(
  bot: Bot,
  me: User,
  message: Message,
): Pick<IncomingMessage, 'text' | 'quote' | 'files'> | undefined {
  const files = filesOf(bot, message)
  if (wordsOf(message) === undefined && !describe(message) && files.length === 0) return undefined
  const origin = message.forward_origin
  if (origin) return { text: '', files, quote: { author: authorOf(origin), text: textOf(message), forwarded: true } }
  const quote = quoteOf(bot, message)
  const text = textOf(message, me).replace(/^(\/[\w-]+)@\w+/, '$1')
  const isGreeting = commandOf(message)?.name === 'start' || (text === '' && !quote && files.length === 0)
  return { text: isGreeting ? GREETING : text, quote, files }
}

/** Its words with what their formatting hides. With `me`, a mention that only calls the bot is left out. */
function textOf(message: Message, me?: User): string {
  const words = wordsOf(message)
  if (words === undefined) return describe(message) ?? ''
  let [text, end] = ['', 0]
  for (const entity of entitiesOf(message)) {
    const covered = coveredBy(message, entity)
    const after = entity.offset + entity.length
    const isCall = me && isMentionOf(me, message, entity) && (entity.offset === 0 || after === words.length)
    const shown = isCall ? '' : spelledOut(entity, covered)
    if (shown === covered || entity.offset < end) continue
    text += words.slice(end, entity.offset) + shown
    end = after + (isCall && /[,:]/.test(words.charAt(after)) ? 1 : 0)
  }
  return (text + words.slice(end)).trim()
}

function spelledOut(entity: MessageEntity, text: string): string {
  if (entity.type === 'text_link') return `[${text}](${entity.url})`
  return entity.type === 'pre' ? `\n\`\`\`${entity.language ?? ''}\n${text}\n\`\`\`\n` : text
}

/** What has neither words nor a file. */
function describe(message: Message): string | undefined {
  const { sticker, venue, location, contact, poll, dice } = message
  const note = (kind: string, ...parts: unknown[]): string => `[${kind}: ${parts.filter(Boolean).join(', ')}]`
  if (location) return note('Location', venue?.title, venue?.address, `${location.latitude} ${location.longitude}`)
  if (contact) return note('Contact', contact.first_name, contact.last_name, contact.phone_number)
  if (poll) return note('Poll', poll.question, ...poll.options.map(({ text }) => text))
  if (sticker) return note('Sticker', sticker.emoji ?? sticker.set_name)
  if (dice) return note('Dice', dice.value)
  const unread = (['story', 'game', 'checklist', 'paid_media', 'rich_message'] as const).find((kind) => kind in message)
  return unread && note('Not readable', unread.replace('_', ' '))
}

/** "What is this?" in reply to a picture needs the picture. */
function quoteOf(bot: Bot, message: Message): Quote | undefined {
  const { quote, external_reply: elsewhere } = message
  const replied = repliedTo(message)
  if (!replied)
    return elsewhere && { author: authorOf(elsewhere.origin), text: quote?.text ?? '', files: filesOf(bot, elsewhere) }
  const { from, sender_chat: chat, forward_origin: origin } = replied
  const own = from?.id === bot.id
  return {
    id: messageId(bot.id, replied),
    author: origin ? authorOf(origin) : chat ? titleOf(chat) : from && nameOf(from),
    text: quote?.text ?? textOf(replied),
    own,
    files: own ? [] : filesOf(bot, replied),
  }
}

const titleOf = ({ title, first_name }: Chat): string | undefined => title ?? first_name

function authorOf(origin: MessageOrigin): string | undefined {
  if (origin.type === 'user') return nameOf(origin.sender_user)
  if (origin.type === 'hidden_user') return origin.sender_user_name
  return titleOf(origin.type === 'chat' ? origin.sender_chat : origin.chat)
}

function filesOf(bot: Bot, message: Message | ExternalReplyInfo): IncomingFile[] {
  const { photo, voice, video_note: videoNote, video, audio, document, animation } = message
  const largest = photo?.toSorted((a, b) => a.width - b.width).at(-1)
  const file: { file_id: string; file_size?: number; file_name?: string; mime_type?: string } | undefined =
    (largest && { file_name: 'photo.jpg', mime_type: 'image/jpeg', ...largest }) ??
    (voice && { file_name: 'voice.ogg', mime_type: 'audio/ogg', ...voice }) ??
    (videoNote && { file_name: 'video.mp4', mime_type: 'video/mp4', ...videoNote }) ??
    video ??
    audio ??
    document ??
    animation
  if (!file) return []
  const { file_id: id, file_name: name, file_size: bytes, mime_type: mediaType = 'application/octet-stream' } = file
  return [{ name, mediaType, bytes, fetch: (signal) => bot.download(id, signal) }]
}
