import { readAnswer, readDecision } from '../../core/language/replies.ts'
import { toMs } from '../../core/time.ts'
import { isAnswerable } from '../cards/faces.ts'
import { factsOf } from '../cards/facts.ts'
import type { CardSubject } from '../cards/subjects.ts'
import { replyHint } from '../cards/wording.ts'
import type { Channel, IncomingMessage } from '../channel.ts'
import type { ChannelsEnv } from '../env.ts'
import { cardKey, currentSessionId, messageKey, threadKey } from '../records.ts'
import { explain } from './explaining.ts'
import { callsOff } from './message-text.ts'
import { takeReply } from './presses.ts'

/** The subject of the card that a message replies to; undefined if it is for the conversation. */
export async function subjectRepliedTo(
  env: ChannelsEnv,
  channel: Channel,
  message: IncomingMessage,
): Promise<CardSubject | undefined> {
  const { cardThreads } = env
  const { name, home } = channel
  const { id, thread, direct, quote } = message
  const subject = await cardThreads.get(threadKey(name, thread))
  const isBelowCards = (direct ?? thread) === home && (direct !== undefined || channel.threads === false)
  if (subject || !(isBelowCards || quote?.id)) return subject
  // Noted for a redelivery, under the message alone: its thread may be the whole conversation.
  const key = messageKey(name, id)
  const meant =
    (await cardThreads.get(key)) ??
    (quote ? await quotedSubject(env, channel, message) : await onlyQuestionChosenFrom(env, channel, message))
  if (meant) await cardThreads.put(key, meant, meant.sessionId)
  return meant
}

/** Under a card in a session's own thread, whatever doesn't settle it is still a message to the agent. */
async function quotedSubject(
  env: ChannelsEnv,
  { name }: Channel,
  message: IncomingMessage,
): Promise<CardSubject | undefined> {
  const { quote, text, direct, thread, files = [], attachments = [] } = message
  const subject = quote?.id && !quote.forwarded ? await env.cardThreads.get(cardKey(name, quote.id)) : undefined
  if (!subject) return undefined
  const conversation = await env.conversations.get(threadKey(name, direct ?? thread))
  if (!conversation?.sessionIds.includes(subject.sessionId)) return subject
  if (subject.kind !== 'question') return readDecision(text, subject.kind) && subject
  const { question } = await factsOf(env.host, subject)
  if (!question || !isAnswerable(question) || files.length + attachments.length > 0) return undefined
  const isForSession = text.startsWith('/') || callsOff(env, text)
  return isForSession && !readAnswer(text, question.options).choice ? undefined : subject
}

/** Where cards have no threads, people answer below them. Only a bare option counts there. */
async function onlyQuestionChosenFrom(
  env: ChannelsEnv,
  { name, home }: Channel,
  { text, sentMs }: IncomingMessage,
): Promise<CardSubject | undefined> {
  const [card, another] = await env.openCards(
    ({ channel, to, subject, posted }) =>
      channel === name && to === home && subject.kind === 'question' && posted !== undefined,
  )
  if (!card || another) return undefined
  const { question } = await factsOf(env.host, card.subject)
  if (question?.state !== 'open' || !question.sent) return undefined
  const { choice, text: remark } = readAnswer(text, question.options)
  if (!choice || remark || (sentMs !== undefined && sentMs < toMs(question.at))) return undefined
  // A "yes" or a "stop" is for the conversation, if that is busy or has spoken since.
  const conversation = await env.conversations.get(threadKey(name, card.to))
  const state = conversation && (await env.host.state(currentSessionId(conversation)))
  const isTalking = state && (state.turn || state.batches.length > 0 || state.updatedAt >= question.sent.at)
  return isTalking ? undefined : card.subject
}

export async function replyToCard(
  env: ChannelsEnv,
  channel: Channel,
  subject: CardSubject,
  message: IncomingMessage,
): Promise<void> {
  const { id, thread, direct, by, text, sentMs, addressed } = message
  const origin = addressed ? { id, to: direct ?? thread } : undefined
  const read =
    subject.kind === 'question' ? ({ verb: 'text', reason: text } as const) : readDecision(text, subject.kind)
  if (read) await takeReply(env, channel, { subject, verb: read.verb }, { by, text: read.reason, origin, sentMs })
  else if (origin) await explain(env, channel, origin, await hintFor(env, channel, subject))
}

async function hintFor({ host, sentences }: ChannelsEnv, channel: Channel, subject: CardSubject): Promise<string> {
  const { kind } = subject
  if (kind === 'take_over' && (await factsOf(host, subject)).request?.end) return sentences.takeOverHint
  return replyHint(sentences, channel, kind === 'take_over' || kind === 'pause' ? kind : 'approval')
}
