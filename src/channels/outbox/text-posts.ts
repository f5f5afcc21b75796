import type { Courier, IsWanted } from './courier.ts'
import { type Entry, partKey, type ThreadTask } from './entries.ts'

interface TextPost {
  text?: string
  syntax?: 'markdown' | 'plain'
  quiet?: boolean
  isWanted?: IsWanted
}

/** Posts a text in as many parts as the channel needs, and notes each, so that a retry goes on where this ended. */
export async function postText(
  courier: Courier,
  entry: Entry,
  { channel: name, to }: ThreadTask,
  { text = '', syntax = 'plain', quiet, isWanted }: TextPost,
): Promise<void> {
  if (text.trim() === '') return
  const { hub } = courier
  const { key, sessionId } = entry
  const channel = hub.channel(name)
  const parts = channel.format?.(text, syntax) ?? [text]
  for (const [index, part] of parts.entries()) {
    if (index < (entry.partsSent ?? 0)) continue
    const sent = await courier.send(
      channel,
      { key: partKey(key, name, index), to, sessionId, quiet, text: part },
      isWanted,
    )
    if (!sent || index === parts.length - 1) return
    if (!(await hub.outbox.get(key))) return
    Object.assign(entry, { partsSent: index + 1, failures: 0 })
    await hub.outbox.put(key, entry, sessionId)
  }
}
