import type { Message } from 'chat'
import type { MessageContent, Profile } from './profile.ts'

interface Raw {
  media_group_id?: string
  forward_origin?: { sender_user?: { first_name: string }; sender_user_name?: string; chat?: { title?: string } }
  reply_to_message?: { forum_topic_created?: object }
}

function read({ raw, text }: Message): MessageContent {
  const { media_group_id: albumId, forward_origin: origin, reply_to_message: quoted } = raw as Raw
  const album = albumId !== undefined
  // Each message in a topic counts as a reply to the topic's creation.
  if (!origin) return quoted?.forum_topic_created ? { album, quote: undefined } : { album }
  const author = origin.sender_user?.first_name ?? origin.sender_user_name ?? origin.chat?.title
  return { album, text: '', quote: { author, text, forwarded: true } }
}

/** The default sizes hold: the adapter cuts a text at 4,096 characters after escapes, which can double it. */
export const TELEGRAM: Partial<Profile> = {
  buttons: 4,
  fileBytes: 50_000_000,
  limits: (to, write, isDirect) => [
    { scope: write === 'sign' ? `signs ${to}` : to, gapMs: isDirect || write === 'sign' ? 1000 : 3000 },
    { scope: 'all', gapMs: 35 },
  ],
  read,
  commandsAreMessages: true,
}
