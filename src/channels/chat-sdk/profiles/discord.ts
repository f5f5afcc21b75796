import type { Adapter, Message } from 'chat'
import type { Quote } from '../../channel.ts'
import { MARKDOWN } from '../text.ts'
import type { MessageContent, Profile } from './profile.ts'

/** Of a message from the gateway the adapter keeps only `content` and `author`. */
interface Raw {
  type?: number
  content: string
  author: { id: string; username: string; global_name?: string | null }
  mentions?: { id: string }[]
  message_reference?: { message_id?: string }
  referenced_message?: Raw | null
  message_snapshots?: { message: { content: string } }[]
  embeds?: { description?: string }[]
}

const [DEFAULT, REPLY, THREAD_STARTER] = [0, 19, 21]

function read({ raw, text, threadId }: Message, { botUserId }: Adapter): MessageContent | undefined {
  const outer = raw as Raw
  const message = outer.type === THREAD_STARTER ? outer.referenced_message : outer
  if (!message || ![DEFAULT, REPLY].includes(message.type ?? DEFAULT)) return undefined
  const thread = threadId.split(':')[3]
  // The adapter makes a thread for a mention in a channel, so one that is read in the channel itself is that thread's.
  const addressed = thread !== undefined && message.mentions?.some(({ id }) => id === botUserId) === true
  return {
    text: message.content,
    quote: quoteOf(message, text, botUserId),
    hearsEveryReply: true,
    addressed,
  }
}

function quoteOf(message: Raw, flattened: string, botUserId: string | undefined): Quote | undefined {
  const { type, content, message_snapshots: snapshots, referenced_message: quoted } = message
  if (snapshots?.length) return { text: snapshots.map(({ message }) => message.content).join('\n\n'), forwarded: true }
  // The adapter puts forwarded words after the sender's own.
  if (type === undefined && flattened !== content)
    return { text: flattened.slice(content.length).trim(), forwarded: true }
  if (type !== REPLY) return undefined
  return {
    id: message.message_reference?.message_id,
    author: quoted?.author.global_name ?? quoted?.author.username,
    text: quoted ? textOf(quoted) : '',
    own: quoted?.author.id === botUserId,
  }
}

const textOf = ({ content, embeds }: Raw): string => content || (embeds?.[0]?.description ?? '')

export const DISCORD: Partial<Profile> = {
  labelChars: 80,
  textBytes: 2000,
  cardBytes: 3900,
  fileBytes: 10 * 2 ** 20,
  // Discord reads Markdown itself. The adapter's conversion would drop headings and escapes.
  syntax: { ...MARKDOWN, postable: (raw) => ({ raw }) },
  limits: (to, write) => [
    { scope: write === 'sign' ? `signs ${to}` : to, gapMs: write === 'sign' ? 300 : 1000 },
    { scope: 'all', gapMs: 25 },
  ],
  read,
  textInHistory: ({ raw }) => textOf(raw as Raw),
  keepsButtons: true,
}
