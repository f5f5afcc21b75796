import { isStopPhrase, plainWords } from '../core/phrases.ts'
import { toMs } from '../core/time.ts'
import { readStop } from '../judges/stop/judge.ts'
import { toPerson } from '../runtime/people/person.ts'
import { errorFor } from '../view/audience/projection.ts'
import { readAnswer } from './answer-text.ts'
import type { Channel, IncomingMessage } from './channel.ts'
import { obey, predatesCommand, readCommand } from './commands.ts'
import { hasMessage, isBoundTo, noteWriter, sessionsUntilOpen } from './conversations.ts'
import { type Hub, hasCode, isRefusal, threadKey } from './hub.ts'
import { standingOf } from './lookup.ts'
import { pressValue } from './press-values.ts'
import { explain, takePress } from './presses.ts'
import { isStaff, personBehind, readerAt } from './readers.ts'
import { keyOf } from './records.ts'
import { predatesRestore } from './restores.ts'
import type { Subject } from './subjects.ts'
import { Lines } from './waiting.ts'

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
      if (message.ifStop && !this.#callsOff(message)) return
      try {
        const subject = await this.#subjectOf(message)
        if (subject) await this.#replyToCard(subject, message)
        else if (!message.cardsOnly) await this.#converse(to, message)
      } catch (error) {
        if (!isRefusal(error)) throw error
        // A reused id is a message that was edited before it was read again.
        if (!message.addressed || hasCode(error, 'id_reused')) return
        const reader = await readerAt(this.#hub, this.#channel, to)
        await explain(this.#hub, this.#channel, { id: message.id, to }, errorFor(reader, error).message)
      }
    })
  }

  /** "/pause" and "/stop" are stop phrases too. */
  #callsOff({ text }: IncomingMessage): boolean {
    const phrases = new Set(this.#hub.host.config.stop.phrases.map(plainWords))
    return isStopPhrase(text, phrases) || readStop(text).finding !== 'none'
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
    else if (subject.kind === 'take_over') {
      if (/^\W*take[\s_-]?over[.!\s]*$/i.test(text)) await take('approve')
      else if (origin) await explain(this.#hub, this.#channel, origin, await this.#takeOverHint(subject))
    } else if (subject.kind === 'pause') {
      if (/^\W*resume[.!\s]*$/i.test(text)) await take('approve')
      else if (origin) await explain(this.#hub, this.#channel, origin, this.#hub.sentences.resumeByReply)
    } else if (reason !== undefined) await take('reject', reason)
    else if (isApproval) await take('approve')
    else if (origin) await explain(this.#hub, this.#channel, origin, this.#hub.sentences.approveByReply)
  }

  async #takeOverHint(subject: Subject): Promise<string> {
    const { host, sentences } = this.#hub
    return (await standingOf(host, subject)).request?.end ? sentences.takeOverHint : sentences.takeOverByReply
  }

  async #converse(thread: string, message: IncomingMessage): Promise<void> {
    const hub = this.#hub
    const { id, text, attachments, sentMs, direct, addressed, hearsEveryReply } = message
    const { name, stream } = this.#channel
    const address = { channel: name, thread }
    const known = await hub.conversations.get(threadKey(name, thread))
    if (known ? await hasMessage(hub, address, known, id) : !addressed) return
    const by = await personBehind(hub, this.#channel, message.by)
    if (message.operatorsOnly && !isStaff(by)) return

    const sessionIds = await sessionsUntilOpen(hub, address, known)
    const sessionId = sessionIds.at(-1) ?? ''
    const command = readCommand(text, by)
    if (command) return obey(hub, address, sessionId, message, { ...command, by })
    if (!addressed) {
      const state = await hub.host.state(sessionId)
      if (!state && sessionId !== known?.sessionIds.at(-1)) return
      // What an operator told a participant before giving back is no instruction to the agent, however late it is heard.
      if (isStaff(by) && !state?.takenOver && (await predatesCommand(hub, address, sentMs))) return
    }

    const account = direct === undefined ? undefined : toPerson(message.by)
    await noteWriter(hub, address, known, { sessionIds, writer: by, account }).catch((error: unknown) => {
      // A stop holds even if it cannot be stored, so it must get as far as the session.
      if (sessionId !== known?.sessionIds.at(-1) || !this.#callsOff(message)) throw error
    })
    const channel = { name, thread, streams: stream !== undefined, hearsEveryReply }
    try {
      await hub.host.receive(sessionId, { id, text, attachments }, by, {
        channel,
        sentMs,
        predatesRestore: predatesRestore(hub, sentMs),
        predecessorId: sessionIds.at(-2),
      })
    } catch (error) {
      // Somebody may have opened a session under this id just now.
      const state = isRefusal(error) ? await hub.host.state(sessionId) : undefined
      if (!state || isBoundTo(state, address)) throw error
      await this.#converse(thread, message)
    }
  }
}
