import type { Adapter, Message } from 'chat'
import { blocksOf } from '../../toolkit/markdown.ts'
import { type Syntax, withoutGroupPings } from '../text.ts'
import type { MessageContent, Profile } from './profile.ts'

interface Raw {
  phoneNumberId: string
  message: {
    type: string
    from?: string
    from_user_id?: string
    context?: { id?: string; from?: string; forwarded?: boolean; frequently_forwarded?: boolean }
    video?: { caption?: string }
  }
}

interface Webhook {
  entry?: { changes?: { value?: { statuses?: { status: string; errors?: { code: number }[] }[] } }[] }[]
}

const OUTSIDE_WINDOW = 131047

function read({ raw, text: given, author }: Message, { botUserId }: Adapter): MessageContent | undefined {
  const { phoneNumberId, message } = raw as Raw
  // An app's webhook gets the messages of all of its numbers, and the adapter would answer from this one.
  if (phoneNumberId !== botUserId) return undefined
  const { context, video, from = author.userId } = message
  const text = video?.caption ?? given
  if (context?.forwarded || context?.frequently_forwarded) return { text: '', quote: { text, forwarded: true } }
  if (!context?.id) return { text }
  const own = context.from !== undefined && context.from !== from
  return { text, quote: { id: context.id, text: '', own, author: own ? undefined : author.fullName } }
}

function undelivered(body: unknown): string | undefined {
  const changes = (body as Webhook).entry?.flatMap((entry) => entry.changes ?? []) ?? []
  const failed = changes.flatMap(({ value }) => value?.statuses ?? []).find(({ status }) => status === 'failed')
  if (!failed) return undefined
  const code = Number(failed.errors?.[0]?.code)
  const cause = code === OUTSIDE_WINDOW ? ', because its reader has not written for 24 hours' : ''
  return `WhatsApp accepted a post and then did not deliver it${cause} (error ${code}). It is still in its session.`
}

/** WhatsApp has Google Chat's marks, but no links with labels. The adapter's conversion would show its escapes, and alter code. */
const syntax: Syntax = {
  blocksOf: (markdown) =>
    blocksOf(markdown).map(({ text, isCode }) =>
      isCode
        ? { text, fence: ['```', '```'] }
        : { text: text.replace(/<((?:https?:\/\/|mailto:)[^\s<>|]+)\|([^<>]*)>/gi, '$2 ($1)') },
    ),
  escape: withoutGroupPings,
  postable: (raw) => ({ raw }),
}

export const WHATSAPP: Partial<Profile> = {
  buttons: 3,
  labelChars: 20,
  textBytes: 4096,
  cardBytes: 1024,
  syntax,
  limits: (to, write) => [
    { scope: write === 'sign' ? `signs ${to}` : to, gapMs: 1000 },
    { scope: 'all', gapMs: 15 },
  ],
  read,
  quotesById: true,
  typesAtMessage: true,
  permissionsPass: true,
  undelivered,
}
