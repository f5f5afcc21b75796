import { plainWords } from '../core/phrases.ts'
import type { SessionState } from '../core/state.ts'
import { toMs } from '../core/time.ts'
import { readAnswer } from './answer-text.ts'
import type { Channel, IncomingMessage } from './channel.ts'
import { type Conversation, type Hub, hasCode, isRefusal, type Subject, threadKey } from './hub.ts'
import { standingOf } from './lookup.ts'
import { pressValue } from './press-values.ts'
import { explain, takePress } from './presses.ts'
import { keyOf } from './records.ts'
import { Lines } from './waiting.ts'

/** How many of a conversation's sessions are searched for a message that is delivered again. */
const SESSIONS_KEPT = 20

/** Gives each message that a channel hears to the card that it replies to, or else to its conversation's session. */
export class Intake {
  readonly #hub: Hub
  readonly #channel: Channel
  readonly #lines = new Lines()

  constructor(hub: Hub, channel: Channel) {
    this.#hub = hub
    this.#channel = channel
  }

  receive(message: IncomingMessage): Promise<void> {
    const to = message.direct ?? message.thread
    return this.#lines.run(to, async () => {
      try {
        const subject = await this.#subjectOf(message)
        if (subject) await this.#replyToCard(subject, message)
        else if (!message.cardsOnly) await this.#converse(to, message)
      } catch (error) {
        if (!isRefusal(error)) throw error
        // A reused id is a message that was edited before it was read again.
        if (message.addressed && !hasCode(error, 'id_reused'))
          await explain(this.#hub, this.#channel, { id: message.id, to }, error.message)
      }
    })
  }

  async #subjectOf(message: IncomingMessage): Promise<Subject | undefined> {
    const { cardThreads } = this.#hub
    const { name, home } = this.#channel
    const subject = await cardThreads.get(threadKey(name, message.thread))
    if (subject || message.direct === undefined || message.direct !== home) return subject
    // Noted for a redelivery, under the message alone: its thread may be the whole conversation.
    const key = threadKey(name, keyOf(message.id))
    const chosen = (await cardThreads.get(key)) ?? (await this.#onlyQuestionChosenFrom(message))
    if (chosen) await cardThreads.put(key, chosen, chosen.sessionId)
    return chosen
  }

  /** In a direct conversation people answer below a card, not in its thread. Only a bare option counts there. */
  async #onlyQuestionChosenFrom({ text, direct, sentMs }: IncomingMessage): Promise<Subject | undefined> {
    const [card, another] = await this.#hub.openCards(
      ({ channel, to, subject, posted }) =>
        channel === this.#channel.name && to === direct && subject.kind === 'question' && posted !== undefined,
    )
    if (!card || another) return undefined
    const { question } = await standingOf(this.#hub.host, card.subject)
    if (question?.state !== 'open' || !question.sent) return undefined
    const { choice, text: remark } = readAnswer(text, question.options)
    if (!choice || remark || (sentMs !== undefined && sentMs < toMs(question.at))) return undefined
    // A "yes" or a "stop" is for the conversation, if that is busy or has spoken since.
    const conversation = await this.#hub.conversations.get(threadKey(this.#channel.name, card.to))
    const state = conversation && (await this.#hub.host.state(conversation.sessionIds.at(-1) ?? ''))
    const isTalking = state && (state.turn || state.batches.length > 0 || state.updatedAt >= question.sent.at)
    return isTalking ? undefined : card.subject
  }

  async #replyToCard(subject: Subject, { id, thread, direct, by, text, addressed }: IncomingMessage): Promise<void> {
    const origin = addressed ? { id, to: direct ?? thread } : undefined
    const [, reason] = /^\W*reject(?:ed)?\b[\s:,.—–-]*(.*)$/is.exec(text) ?? []
    const isApproval = /^approved?$/.test(plainWords(text)) && !text.includes('?')
    const take = (verb: 'text' | 'approve' | 'reject', said?: string): Promise<unknown> =>
      takePress(this.#hub, this.#channel, { value: pressValue(subject, verb), by, text: said, origin })
    if (subject.kind === 'question') await take('text', text)
    else if (reason !== undefined) await take('reject', reason)
    else if (isApproval) await take('approve')
    else if (origin) await explain(this.#hub, this.#channel, origin, this.#hub.sentences.approveByReply)
  }

  async #converse(thread: string, message: IncomingMessage): Promise<void> {
    const { host, conversations } = this.#hub
    const { id, by, text, attachments, sentMs, addressed, hearsEveryReply } = message
    const { name, stream } = this.#channel
    const key = threadKey(name, thread)
    const known = await conversations.get(key)
    if (!known && !addressed) return
    for (const sessionId of known?.sessionIds ?? []) if (await host.store.findMessage(sessionId, id)) return

    const sessionIds = await this.#untilOpen(known?.sessionIds ?? [`${name}-${keyOf(thread).slice(0, 16)}`])
    if (!addressed && sessionIds.at(-1) !== known?.sessionIds.at(-1)) return
    const sessionId = sessionIds.at(-1) ?? ''
    const conversation: Conversation = {
      sessionIds: sessionIds.slice(-SESSIONS_KEPT),
      people: [...new Set(known?.people).add(by.name)],
      confidential: message.direct !== undefined && by.role === 'operator',
    }
    if (JSON.stringify(conversation) !== JSON.stringify(known && inOrder(known)))
      await conversations.put(key, conversation, sessionId)
    const channel = { name, thread, streams: stream !== undefined, hearsEveryReply }
    await host.receive(sessionId, { id, text, attachments }, by, { channel, sentMs, predecessorId: sessionIds.at(-2) })
  }

  /** Adds successors until the last session takes messages. Their ids follow from each other, so servers agree on them. */
  async #untilOpen(sessionIds: readonly string[]): Promise<string[]> {
    const { host } = this.#hub
    const state = await host.state(sessionIds.at(-1) ?? '')
    if (!state || !isClosed(state)) return [...sessionIds]
    const restarted = state.ended?.successorId ? await host.state(state.ended.successorId) : undefined
    const successorId = restarted?.channel ? restarted.id : `${this.#channel.name}-${keyOf(state.id).slice(0, 16)}`
    return this.#untilOpen([...sessionIds, successorId])
  }
}

const isClosed = ({ ended, verdict }: SessionState): boolean => ended !== null || verdict !== null

/** A store may give an object's fields back in any order. */
const inOrder = ({ sessionIds, people, confidential }: Conversation): Conversation => ({
  sessionIds,
  people,
  confidential,
})
