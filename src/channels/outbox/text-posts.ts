import type { IsWanted, OutboxAttempt } from './attempt.ts'
import { type OutboxEntry, partKey, type ThreadTask } from './entries.ts'

interface TextPost {
  text?: string
  syntax?: 'markdown' | 'plain'
  quiet?: boolean
  isWanted?: IsWanted
}

/** Posts a text in as many parts as the channel needs, and notes each, so that a retry goes on where this ended. */
export async function postText(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  { channel: name, to }: ThreadTask,
  { text = '', syntax = 'plain', quiet, isWanted }: TextPost,
): Promise<void> {
  const { env } = attempt
  const { key, sessionId } = entry
  const channel = env.channel(name)
  const parts = attempt.partsOf(channel, text, syntax)
  for (const [index, part] of parts.entries()) {
    if (index < (entry.partsSent ?? 0)) continue
    const sent = await attempt.send(
      channel,
      { key: partKey(key, name, index), to, sessionId, quiet, text: part },
      isWanted,
    )
    if (!sent || index === parts.length - 1) return
    Object.assign(entry, { partsSent: index + 1, failures: 0 })
    await attempt.saveEntry()
  }
}
