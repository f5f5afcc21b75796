import { fill } from '../../core/language/sentences.ts'
import type { Attachment } from '../../core/vocabulary.ts'
import { readAttachment } from '../../runtime/messages/attachments.ts'
import type { MessageView } from '../../view/types.ts'
import { attachmentLine } from '../cards/wording.ts'
import type { Channel } from '../channel.ts'
import { isPermanent } from '../channel-error.ts'
import { keyOf } from '../records.ts'
import type { OutboxAttempt } from './attempt.ts'
import { type OutboxEntry, sessionIdOf, type ThreadTask } from './entries.ts'
import { postText } from './text-posts.ts'

const takes = ({ sendFile, fileBytes = Number.POSITIVE_INFINITY }: Channel, { bytes }: Attachment): boolean =>
  sendFile !== undefined && bytes !== undefined && bytes <= fileBytes

/**
 * Posts what a person wrote elsewhere, under their name, since the service shows every post as the app's. Their files
 * follow, and one that the channel cannot take is named.
 */
export async function relay(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: ThreadTask,
  message: MessageView | undefined,
): Promise<void> {
  if (!message || message.state === 'withdrawn') return
  const { sentences, host } = attempt.env
  const sessionId = sessionIdOf(entry)
  const { to } = task
  const channel = attempt.env.channel(task.channel)
  const named = message.attachments.filter((each) => !takes(channel, each))
  const text = [message.text, ...named.map((each) => attachmentLine(sentences, each))].filter(Boolean).join('\n')
  await postText(attempt, entry, task, { text: fill(sentences.personWrites, { name: message.author, text }) })
  for (const [index, attachment] of message.attachments.entries()) {
    const data = takes(channel, attachment) && (await readAttachment(host.store, sessionId, attachment))
    if (!data) continue
    const { name = 'file', mediaType } = attachment
    const key = keyOf(entry.key, channel.name, 'file', index)
    await attempt
      .send(channel, { key, to, sessionId, file: { name, mediaType, data } })
      .catch(async (error: unknown) => {
        if (!isPermanent(error)) throw error
        const line = attachmentLine(sentences, attachment)
        await attempt.send(channel, {
          key: keyOf(key, 'named'),
          to,
          sessionId,
          text: channel.format?.(line, 'plain')[0] ?? line,
        })
      })
  }
}
