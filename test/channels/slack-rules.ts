import { z } from 'zod'

// What Slack's reference and the types of its client say about each method that we call.

const plain = (most) =>
  z.strictObject({ type: z.literal('plain_text'), text: z.string().min(1).max(most), emoji: z.boolean().optional() })
const id = z.string().max(255)
const block = (type, shape) => z.strictObject({ type: z.literal(type), block_id: id.optional(), ...shape })
const style = z.strictObject({ bold: z.boolean().optional(), italic: z.boolean().optional() })
const words = z.strictObject({ type: z.literal('text'), text: z.string().min(1), style: style.optional() })
const button = z.strictObject({
  type: z.literal('button'),
  action_id: id,
  text: plain(75),
  value: z.string().max(2000),
})
const mrkdwn = z.strictObject({
  type: z.literal('mrkdwn'),
  text: z.string().min(1).max(3000),
  verbatim: z.boolean().optional(),
})

const BLOCKS = z
  .array(
    z.discriminatedUnion('type', [
      block('section', { text: mrkdwn, expand: z.boolean().optional() }),
      block('rich_text', {
        elements: z.array(z.strictObject({ type: z.literal('rich_text_section'), elements: z.array(words).min(1) })),
      }),
      block('actions', {
        elements: z
          .array(button)
          .min(1)
          .max(25)
          .refine((all) => new Set(all.map(({ action_id }) => action_id)).size === all.length),
      }),
      block('input', {
        label: plain(2000),
        element: z.strictObject({ type: z.literal('plain_text_input'), action_id: id, multiline: z.boolean() }),
      }),
    ]),
  )
  .max(50)

const METADATA = z.strictObject({
  event_type: z.string().regex(/^[\w-]+$/),
  event_payload: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
})

/** Slack's code for what is wrong with a message. The limit on all blocks together is one that its users report. */
export function faultOf({ text = '', blocks = '[]', metadata }) {
  if (text === '' && blocks === '[]') return 'no_text'
  if (Buffer.byteLength(text) > 4000) return 'msg_too_long'
  if (!BLOCKS.safeParse(JSON.parse(blocks)).success) return 'invalid_blocks'
  if (blocks.length > 13_000) return 'msg_blocks_too_long'
  return metadata && !METADATA.safeParse(JSON.parse(metadata)).success ? 'invalid_metadata_format' : undefined
}

/** Whether a message would notify somebody. Where Slack is left to find names, a bare "@here" does. */
export function pings(method, { text = '', blocks = '[]', parse, link_names }) {
  const findsNames = link_names === 'true' || (parse ?? (method === 'chat.update' ? 'client' : 'none')) !== 'none'
  const isLoose = JSON.parse(blocks).some(({ text }) => text && !text.verbatim && /@\w/.test(text.text))
  return /<[!@]/.test(text + blocks) || isLoose || (findsNames && /@\w/.test(text))
}

const CONTENT = 'text blocks parse link_names metadata'
const RANGE = 'oldest inclusive limit cursor include_all_metadata'

/** Each method's required and optional arguments, its calls a minute, and its scope, where `*` is the conversation's kind. */
export const METHODS = {
  'apps.connections.open': ['', '', 50],
  'assistant.threads.setStatus': ['channel_id thread_ts status', '', 600, 'chat:write'],
  'auth.test': ['', '', 600],
  'chat.delete': ['channel ts', '', 50, 'chat:write'],
  'chat.postMessage': ['channel', `${CONTENT} thread_ts unfurl_links unfurl_media`, 300, 'chat:write'],
  'chat.update': ['channel ts', CONTENT, 50, 'chat:write'],
  'conversations.history': ['channel', RANGE, 50, '*:history'],
  'conversations.info': ['channel', '', 50, '*:read'],
  'conversations.replies': ['channel ts', RANGE, 50, '*:history'],
  'files.completeUploadExternal': ['files', 'channel_id thread_ts', 100, 'files:write'],
  'files.getUploadURLExternal': ['filename length', '', 100, 'files:write'],
  'files.info': ['file', '', 100, 'files:read'],
  'reactions.add': ['channel timestamp name', '', 50, 'reactions:write'],
  'reactions.remove': ['channel timestamp name', '', 20, 'reactions:write'],
  'users.conversations': ['', 'types exclude_archived limit cursor', 50, 'channels:read groups:read im:read mpim:read'],
  'users.info': ['user', '', 100, 'users:read'],
}
