import type { SessionState } from '../state/index.ts'
import type { Message } from '../vocabulary.ts'

/** A message up to this size is never refused for its size, so that one can always add a word. Counts bound those. */
const SHORT_CHARS = 1000

/** What messages weigh: the characters of their texts and links, and the bytes of their files. */
export interface Load {
  chars: number
  bytes: number
}

export function loadOf(messages: readonly Pick<Message, 'text' | 'attachments'>[]): Load {
  const load = { chars: 0, bytes: 0 }
  for (const { text, attachments } of messages) {
    load.chars += text.length
    for (const { url, name = '', mediaType, bytes = 0 } of attachments) {
      load.chars += url.length + name.length + mediaType.length
      load.bytes += bytes
    }
  }
  return load
}

export const isLight = ({ chars, bytes }: Load): boolean => bytes === 0 && chars <= SHORT_CHARS

/** The messages that the agent has not finished with: undelivered, held, or given to a step or a tool that is open. */
export function openMessages({ batches, held, turn, actions }: SessionState): Message[] {
  const open = held.map(({ message }) => message)
  for (const { messages } of batches) for (const message of messages) open.push(message)
  for (const { step, next } of turn?.rounds ?? []) open.push(...(step?.messages ?? next.messages))
  for (const { input } of actions) open.push(...input)
  return open
}

/** What `added` would take past its limit, in words; undefined if there is room. A lone message always has room. */
export function excessOf(present: Load, added: Load, most: Load): string | undefined {
  const isOver = (key: keyof Load): boolean =>
    added[key] > 0 && present[key] > 0 && present[key] + added[key] > most[key]
  if (isOver('bytes')) return `${most.bytes} bytes of attachments`
  return isOver('chars') && added.chars > SHORT_CHARS ? `${most.chars} characters` : undefined
}
