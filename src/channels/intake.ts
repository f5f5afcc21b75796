import type { Person } from '../core/vocabulary.ts'
import { errorFor } from '../view/audience/projection.ts'
import { Amending } from './amending.ts'
import { replyToCard, subjectRepliedTo } from './card-replies.ts'
import type { Channel, DeletedMessage, EditedMessage, IncomingMessage, Press, PressOutcome } from './channel.ts'
import { obey, predatesCommand, readCommand } from './commands.ts'
import { findMessage, isBoundTo, noteWriter, sessionsUntilOpen } from './conversations.ts'
import { type Downloaded, Downloads } from './downloads.ts'
import { explain, tell } from './explaining.ts'
import { type Hub, hasCode, isRefusal, threadKey } from './hub.ts'
import { takePress } from './presses.ts'
import { accountOf, isLinked, isStaff, personBehind, readerAt } from './readers.ts'
import { predatesRestore } from './restores.ts'
import { Strangers } from './strangers.ts'
import { ifSlow, Lines, pause } from './waiting.ts'
import { callsOff, stopsWork, withQuote } from './wording.ts'

const LEAST_TYPING_GAP_MS = 500

/** Gives each message that a channel hears to the card that it replies to, or else to its conversation's session. */
export class Intake {
  readonly #hub: Hub
  readonly #channel: Channel
  readonly #lines = new Lines()
  /** A message that is taken early is also in its conversation's line, and must not be taken by both at once. */
  readonly #copies = new Lines()
  readonly #amending: Amending
  readonly #downloads: Downloads
  readonly #strangers: Strangers

  constructor(hub: Hub, channel: Channel) {
    this.#hub = hub
    this.#channel = channel
    this.#amending = new Amending(hub, channel)
    this.#downloads = new Downloads(hub)
    this.#strangers = new Strangers(hub, channel.name)
  }

  receive(message: IncomingMessage): Promise<void> {
    if (message.ifStop && !callsOff(this.#hub, message.text)) return Promise.resolve()
    if (message.early) return this.#takeEarly(message)
    const inTurn = this.#inTurn(message, () => this.#copies.run(message.id, () => this.#take(message)))
    return ifSlow(this.#hub.host.clock, inTurn, () => this.#takeEarly(message))
  }

  async press(press: Press): Promise<PressOutcome> {
    if (!(await this.#isStranger(press))) return takePress(this.#hub, this.#channel, press)
    this.#turnAway({ by: press.by, addressed: true })
    return { taken: false, reason: 'You have not been let in here.' }
  }

  edited(message: EditedMessage): Promise<void> {
    if (message.ifStop) return Promise.resolve()
    return this.#inTurn(message, () => this.#amending.edit(message, (told) => this.#take(told)))
  }

  deleted(message: DeletedMessage): Promise<void> {
    return this.#lines.run(message.direct ?? message.thread, () => this.#amending.delete(message))
  }

  /** Runs after whatever came earlier in the conversation, unless the sender is a stranger, and explains a refusal. */
  #inTurn(message: IncomingMessage, task: () => Promise<void>): Promise<void> {
    const to = message.direct ?? message.thread
    return this.#lines.run(to, async () => {
      if (await this.#isStranger(message)) return this.#turnAway(message)
      try {
        await task()
      } catch (error) {
        if (!isRefusal(error)) throw error
        // A reused id is a message that was edited before it was read again.
        if (!message.addressed || hasCode(error, 'id_reused')) return
        const reader = await readerAt(this.#hub, this.#channel, to)
        await explain(this.#hub, this.#channel, { id: message.id, to }, errorFor(reader, error).message)
      }
    })
  }

  /** A stop must not wait for a file's download. By its `sentMs`, the session holds what it has overtaken. */
  async #takeEarly(message: IncomingMessage): Promise<void> {
    const hub = this.#hub
    const { id, text, files = [], sentMs, cardsOnly, direct, thread } = message
    if (sentMs === undefined || cardsOnly || files.length > 0 || !callsOff(hub, text)) return
    const known = await hub.conversations.get(threadKey(this.#channel.name, direct ?? thread))
    const state = known && (await hub.host.state(known.sessionIds.at(-1) ?? ''))
    if (state && stopsWork(hub, text, state) && !(await this.#isStranger(message)))
      await this.#copies.run(id, () => this.#take(message))
  }

  async #isStranger({ stranger, by }: Pick<Press, 'stranger' | 'by'>): Promise<boolean> {
    return stranger === true && !(await isLinked(this.#hub, this.#channel, by))
  }

  #turnAway({ by, addressed }: Pick<IncomingMessage, 'by' | 'addressed'>): void {
    if (addressed) this.#strangers.turnedAway({ ...by, id: by.id ?? by.name })
  }

  async #take(message: IncomingMessage): Promise<void> {
    const subject = await subjectRepliedTo(this.#hub, this.#channel, message)
    if (subject) await replyToCard(this.#hub, this.#channel, subject, message)
    else if (!message.cardsOnly) await this.#converse(message.direct ?? message.thread, message)
  }

  async #converse(thread: string, message: IncomingMessage): Promise<void> {
    const hub = this.#hub
    const { id, sentMs, direct, addressed, hearsEveryReply } = message
    const { name, stream } = this.#channel
    const address = { channel: name, thread }
    const known = await hub.conversations.get(threadKey(name, thread))
    if (known ? (await findMessage(hub, address, known, id)) || (await this.#amending.wasDeleted(id)) : !addressed)
      return
    const by = await personBehind(hub, this.#channel, message.by)
    if (message.operatorsOnly && !isStaff(by)) return this.#turnAway(message)
    this.#strangers.letIn(message.by.id ?? message.by.name)

    const sessionIds = await sessionsUntilOpen(hub, address, known)
    const sessionId = sessionIds.at(-1) ?? ''
    const command = readCommand(message.text, by)
    if (command) return obey(hub, address, sessionId, message, { ...command, by })
    const state = await hub.host.state(sessionId)
    if (!addressed) {
      if (!state && sessionId !== known?.sessionIds.at(-1)) return
      // What an operator told a participant before giving back is no instruction to the agent, however late it is heard.
      if (isStaff(by) && !state?.takenOver && (await predatesCommand(hub, address, sentMs))) return
    }

    const said = withQuote(hub, message, state)
    const files = [...(message.files ?? []), ...((said !== message.text && message.quote?.files) || [])]
    const { attachments, omissions } = await this.#download({ ...message, files }, said, state && { sessionId, by })
    const text = [said, ...omissions.map((omission) => `[${omission}]`)].filter(Boolean).join('\n\n')
    const account = direct === undefined ? undefined : accountOf(message.by)
    await noteWriter(hub, address, known, { sessionIds, writer: by, account }).catch((error: unknown) => {
      // A stop holds even if it cannot be stored, so it must get as far as the session.
      if (sessionId !== known?.sessionIds.at(-1) || !callsOff(hub, message.text)) throw error
    })
    const channel = {
      name,
      thread,
      streams: stream !== undefined,
      hearsEveryReply,
      ...(direct !== undefined && { direct: true as const }),
    }
    const { windowMs, typingWindowMs } = hub.host.config.batch
    // An album's messages come apart by up to a second or two, which a short window would not bridge.
    const reportsTyping = (message.album && windowMs < typingWindowMs) || undefined
    try {
      await hub.host.receive(sessionId, { id, text, attachments, reportsTyping }, by, {
        channel,
        sentMs,
        predatesRestore: predatesRestore(hub, sentMs),
        predecessorId: sessionIds.at(-2),
      })
    } catch (error) {
      // Somebody may have opened a session under this id just now.
      const opened = isRefusal(error) ? await hub.host.state(sessionId) : undefined
      if (!opened || isBoundTo(opened, address)) throw error
      return this.#converse(thread, message)
    }
    if (text !== message.text) await this.#amending.noteWords(message, sessionId)
    if (omissions.length > 0) await tell(hub, this.#channel, { id, to: thread }, omissions.join('\n'))
  }

  /** While files are on their way their sender counts as typing, which keeps their batch and any undo window open. */
  async #download(
    message: IncomingMessage,
    text: string,
    typist?: { sessionId: string; by: Person },
  ): Promise<Downloaded> {
    if (!typist || !message.files?.length) return this.#downloads.of(message, text)
    const { runtime, clock, config } = this.#hub.host
    const fetched = new AbortController()
    const keepTyping = async (): Promise<void> => {
      while (!fetched.signal.aborted) {
        await runtime.typing(typist.sessionId, { active: true }, typist.by)
        await pause(clock, Math.max(config.batch.typingLapseMs / 2, LEAST_TYPING_GAP_MS), fetched.signal)
      }
    }
    // If the session cannot be told, taking the message will show why.
    const typing = keepTyping().catch(() => {})
    return this.#downloads.of(message, text).finally(() => {
      fetched.abort()
      return typing
    })
  }
}
