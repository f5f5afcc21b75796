import { readAnswer, readDecision } from '../core/language/replies.ts'
import { toMs } from '../core/time.ts'
import { isAnswerable } from './cards.ts'
import type { Channel, IncomingMessage } from './channel.ts'
import { explain } from './explaining.ts'
import { replyHint } from './hints.ts'
import { cardKey, type Hub, messageKey, threadKey } from './hub.ts'
import { standingOf } from './lookup.ts'
import { takeReply } from './presses.ts'
import type { Subject } from './subjects.ts'
import { callsOff } from './wording.ts'

/** The subject of the card that a message replies to; undefined if it is for the conversation. */
export async function subjectRepliedTo(
  hub: Hub,
  channel: Channel,
  message: IncomingMessage,
): Promise<Subject | undefined> {
  const { cardThreads } = hub
  const { name, home } = channel
  const { id, thread, direct, quote } = message
  const subject = await cardThreads.get(threadKey(name, thread))
  const isBelowCards = (direct ?? thread) === home && (direct !== undefined || channel.threads === false)
  if (subject || !(isBelowCards || quote?.id)) return subject
  // Noted for a redelivery, under the message alone: its thread may be the whole conversation.
  const key = messageKey(name, id)
  const meant =
    (await cardThreads.get(key)) ??
    (quote ? await quotedSubject(hub, channel, message) : await onlyQuestionChosenFrom(hub, channel, message))
  if (meant) await cardThreads.put(key, meant, meant.sessionId)
  return meant
}

/** Under a card in a session's own thread, whatever doesn't settle it is still a message to the agent. */
async function quotedSubject(hub: Hub, { name }: Channel, message: IncomingMessage): Promise<Subject | undefined> {
  const { quote, text, direct, thread, files = [], attachments = [] } = message
  const subject = quote?.id && !quote.forwarded ? await hub.cardThreads.get(cardKey(name, quote.id)) : undefined
  if (!subject) return undefined
  const conversation = await hub.conversations.get(threadKey(name, direct ?? thread))
  if (!conversation?.sessionIds.includes(subject.sessionId)) return subject
  if (subject.kind !== 'question') return readDecision(text, subject.kind) && subject
  const { question } = await standingOf(hub.host, subject)
  if (!question || !isAnswerable(question) || files.length + attachments.length > 0) return undefined
  const isForSession = text.startsWith('/') || callsOff(hub, text)
  return isForSession && !readAnswer(text, question.options).choice ? undefined : subject
}

/** Where cards have no threads, people answer below them. Only a bare option counts there. */
async function onlyQuestionChosenFrom(
  hub: Hub,
  { name, home }: Channel,
  { text, sentMs }: IncomingMessage,
): Promise<Subject | undefined> {
  const [card, another] = await hub.openCards(
    ({ channel, to, subject, posted }) =>
      channel === name && to === home && subject.kind === 'question' && posted !== undefined,
  )
  if (!card || another) return undefined
  const { question } = await standingOf(hub.host, card.subject)
  if (question?.state !== 'open' || !question.sent) return undefined
  const { choice, text: remark } = readAnswer(text, question.options)
  if (!choice || remark || (sentMs !== undefined && sentMs < toMs(question.at))) return undefined
  // A "yes" or a "stop" is for the conversation, if that is busy or has spoken since.
  const conversation = await hub.conversations.get(threadKey(name, card.to))
  const state = conversation && (await hub.host.state(conversation.sessionIds.at(-1) ?? ''))
  const isTalking = state && (state.turn || state.batches.length > 0 || state.updatedAt >= question.sent.at)
  return isTalking ? undefined : card.subject
}

export async function replyToCard(
  hub: Hub,
  channel: Channel,
  subject: Subject,
  message: IncomingMessage,
): Promise<void> {
  const { id, thread, direct, by, text, sentMs, addressed } = message
  const origin = addressed ? { id, to: direct ?? thread } : undefined
  const read =
    subject.kind === 'question' ? ({ verb: 'text', reason: text } as const) : readDecision(text, subject.kind)
  if (read) await takeReply(hub, channel, { subject, verb: read.verb }, { by, text: read.reason, origin, sentMs })
  else if (origin) await explain(hub, channel, origin, await hintFor(hub, channel, subject))
}

async function hintFor({ host, sentences }: Hub, channel: Channel, subject: Subject): Promise<string> {
  const { kind } = subject
  if (kind === 'take_over' && (await standingOf(host, subject)).request?.end) return sentences.takeOverHint
  return replyHint(sentences, channel, kind === 'take_over' || kind === 'pause' ? kind : 'approval')
}
