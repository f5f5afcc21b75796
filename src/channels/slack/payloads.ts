import { z } from 'zod'
import { present } from '../../core/invariants.ts'

// What we read of Slack's payloads. A detail that has another shape than expected must not cost the message.

const detail = <Type extends z.ZodType>(type: Type): z.ZodCatch<z.ZodOptional<Type>> => type.optional().catch(undefined)
const words = detail(z.string())
const flag = detail(z.boolean())
const id = z.string().regex(/^\w+$/)
const ts = z.string().regex(/^\d+\.\d+$/)

export const fileSchema = z.object({
  id,
  name: words,
  mimetype: words,
  size: detail(z.number()),
  is_external: flag,
  file_access: words,
  url_private: words,
  url_private_download: words,
})

const files = detail(z.array(fileSchema))

export const messageSchema = z.object({
  ts,
  subtype: words,
  user: detail(id),
  bot_id: words,
  username: words,
  text: words,
  thread_ts: detail(ts),
  latest_reply: detail(ts),
  edited: detail(z.object({ ts })),
  files,
  attachments: detail(
    z.array(
      z.object({ is_share: flag, is_msg_unfurl: flag, author_id: words, author_name: words, text: words, files }),
    ),
  ),
  metadata: detail(z.object({ event_payload: z.object({ key: z.string(), shortened: flag }) })),
})

export const eventSchema = z.object({
  event: messageSchema.extend({
    type: z.enum(['message', 'app_mention']),
    channel: id,
    message: detail(messageSchema),
    deleted_ts: detail(ts),
    previous_message: detail(messageSchema),
  }),
})

export const pressSchema = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id }),
  channel: z.object({ id }),
  message: z.object({ ts, thread_ts: detail(ts) }),
  actions: z.array(z.object({ value: z.string(), action_ts: words })),
  state: detail(z.object({ values: z.record(z.string(), z.record(z.string(), z.object({ value: words }))) })),
})

export const commandSchema = z.object({
  command: z.string(),
  text: z.string().default(''),
  user_id: id,
  channel_id: id,
  trigger_id: z.string(),
})

export type SlackFile = z.output<typeof fileSchema>
export type SlackMessage = z.output<typeof messageSchema>
export type MessageEvent = z.output<typeof eventSchema>['event']
export type ButtonPress = z.output<typeof pressSchema>
export type SlashCommand = z.output<typeof commandSchema>

/** A conversation's address is its id. A message's id, which is also its thread's address, is `CHANNEL/TS`. */
export const idOf = (channel: string, ts: string): string => `${channel}/${ts}`

export function partsOf(address: string): { channel: string; ts?: string } {
  const [channel = '', ts] = address.split('/')
  return { channel, ts }
}

export function messageAt(id: string): { channel: string; ts: string } {
  const { channel, ts } = partsOf(id)
  return { channel, ts: present(ts, "the timestamp in a Slack message's id") }
}

export const isDirect = (channel: string): boolean => channel.startsWith('D')

export function placeOf(
  channel: string,
  { ts, thread_ts }: Pick<SlackMessage, 'ts' | 'thread_ts'>,
): { id: string; thread: string; direct?: string } {
  const direct = isDirect(channel) ? channel : undefined
  return { id: idOf(channel, ts), thread: idOf(channel, thread_ts ?? ts), direct }
}

export const msOf = (ts: string): number => Math.round(Number(ts) * 1000)

export const tsAt = (ms: number): string => (Math.max(0, ms) / 1000).toFixed(6)
