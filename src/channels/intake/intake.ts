import { hasCode } from '../../core/errors.ts'
import type { Person } from '../../core/vocabulary.ts'
import { sleep } from '../../runtime/clock.ts'
import { errorFor } from '../../view/audience/projection.ts'
import type { Channel, DeletedMessage, EditedMessage, IncomingMessage, Press, PressOutcome } from '../channel.ts'
import { isRefusal } from '../channel-error.ts'
import type { ChannelsEnv } from '../env.ts'
import { currentSessionId, threadKey } from '../records.ts'
import { findMessage, moveOn, noteWriter, sessionsUntilOpen, takesMessagesFrom } from '../sessions/conversations.ts'
import { accountOf, isLinked, isStaff, personBehind, readerAt } from '../sessions/readers.ts'
import { predatesRestore } from '../sessions/restores.ts'
import { ifSlow, KeyedQueue } from '../waiting.ts'
import { Amending } from './amending.ts'
import { replyToCard, subjectRepliedTo } from './card-replies.ts'
import { obey, predatesCommand, readCommand } from './commands.ts'
import { type Downloaded, Downloads } from './downloads.ts'
import { explain, tell } from './explaining.ts'
import { callsOff, stopsWork, withOmissions, withQuote } from './message-text.ts'
import { takePress } from './presses.ts'
import { Strangers } from './strangers.ts'

const LEAST_TYPING_GAP_MS = 500

/** Gives each message that a channel hears to the card that it replies to, or else to its conversation's session. */
export class Intake {
  readonly #env: ChannelsEnv
  readonly #channel: Channel
  readonly #queue = new KeyedQueue()
  /** A message that is taken early is also in its conversation's line, and must not be taken by both at once. */
  readonly #copies = new KeyedQueue()
  readonly #amending: Amending
  readonly #downloads: Downloads
  readonly #strangers: Strangers

  constructor(env: ChannelsEnv, channel: Channel) {
    this.#env = env
    this.#channel = channel
    this.#amending = new Amending(env, channel)
    this.#downloads = new Downloads(env)
    this.#strangers = new Strangers(env, channel.name)
  }

  receive(message: IncomingMessage): Promise<void> {
    if (message.ifStop && !callsOff(this.#env, message.text)) return Promise.resolve()
    if (message.early) return this.#takeEarly(message)
    const inTurn = this.#inTurn(message, () => this.#copies.run(message.id, () => this.#take(message)))
    return ifSlow(this.#env.host.clock, inTurn, () => this.#takeEarly(message))
  }

  async press(press: Press): Promise<PressOutcome> {
    if (!(await this.#isStranger(press))) return takePress(this.#env, this.#channel, press)
    this.#turnAway({ by: press.by, addressed: true })
    return { taken: false, reason: 'You have not been let in here.' }
  }

  edited(message: EditedMessage): Promise<void> {
    if (message.ifStop) return Promise.resolve()
    return this.#inTurn(message, () => this.#amending.edit(message, (told) => this.#take(told)))
  }

  deleted(message: DeletedMessage): Promise<void> {
    return this.#queue.run(message.direct ?? message.thread, () => this.#amending.delete(message))
  }

  /** Runs after whatever came earlier in the conversation, unless the sender is a stranger, and explains a refusal. */
  #inTurn(message: IncomingMessage, task: () => Promise<void>): Promise<void> {
    const to = message.direct ?? message.thread
    return this.#queue.run(to, async () => {
      if (await this.#isStranger(message)) return this.#turnAway(message)
      try {
        await task()
      } catch (error) {
        if (!isRefusal(error)) throw error
        // A reused id is a message that was edited before it was read again.
        if (!message.addressed || hasCode(error, 'id_reused')) return
        const reader = await readerAt(this.#env, this.#channel, to)
        await explain(this.#env, this.#channel, { id: message.id, to }, errorFor(reader, error).message)
      }
    })
  }

  /** A stop must not wait for a file's download. By its `sentMs`, the session holds what it has overtaken. */
  async #takeEarly(message: IncomingMessage): Promise<void> {
    const env = this.#env
    const { id, text, files = [], sentMs, cardsOnly, direct, thread } = message
    if (sentMs === undefined || cardsOnly || files.length > 0 || !callsOff(env, text)) return
    const known = await env.conversations.get(threadKey(this.#channel.name, direct ?? thread))
    const state = known && (await env.host.state(currentSessionId(known)))
    if (state && stopsWork(env, text, state) && !(await this.#isStranger(message)))
      await this.#copies.run(id, () => this.#take(message))
  }

  async #isStranger({ stranger, by }: Pick<Press, 'stranger' | 'by'>): Promise<boolean> {
    return stranger === true && !(await isLinked(this.#env, this.#channel, by))
  }

  #turnAway({ by, addressed }: Pick<IncomingMessage, 'by' | 'addressed'>): void {
    if (addressed) this.#strangers.turnedAway({ ...by, id: by.id ?? by.name })
  }

  async #take(message: IncomingMessage): Promise<void> {
    const subject = await subjectRepliedTo(this.#env, this.#channel, message)
    if (subject) await replyToCard(this.#env, this.#channel, subject, message)
    else if (!message.cardsOnly) await this.#converse(message.direct ?? message.thread, message)
  }

  async #converse(thread: string, message: IncomingMessage): Promise<void> {
    const env = this.#env
    const { id, sentMs, direct, addressed, hearsEveryReply } = message
    const { name, stream } = this.#channel
    const address = { channel: name, thread }
    const known = await env.conversations.get(threadKey(name, thread))
    if (known ? await this.#amending.wasDeleted(id) : !addressed) return
    const { sessionIds, leaving } = await sessionsUntilOpen(env, address, known)
    // Asked last, since an earlier session may take this message from another server until the thread has moved on.
    if (await findMessage(env, address, { sessionIds }, id)) return
    const by = await personBehind(env, this.#channel, message.by)
    if (message.operatorsOnly && !isStaff(by)) return this.#turnAway(message)
    this.#strangers.letIn(message.by.id ?? message.by.name)

    const sessionId = currentSessionId({ sessionIds })
    const command = readCommand(message.text, by)
    if (command) return obey(env, address, sessionId, message, { ...command, by })
    const state = await env.host.state(sessionId)
    if (!addressed) {
      if (!state && sessionId !== known?.sessionIds.at(-1)) return
      // What an operator told a participant before giving back is no instruction to the agent, however late it is heard.
      if (isStaff(by) && !state?.takenOver && (await predatesCommand(env, address, sentMs))) return
    }
    if (leaving.length > 0) {
      await moveOn(env, { sessionIds, leaving })
      return this.#converse(thread, message)
    }

    const said = withQuote(env, message, state)
    const files = [...(message.files ?? []), ...((said !== message.text && message.quote?.files) || [])]
    const { attachments, omissions } = await this.#download({ ...message, files }, said, state && { sessionId, by })
    const text = withOmissions(said, omissions)
    const account = direct === undefined ? undefined : accountOf(message.by)
    await noteWriter(env, address, known, { sessionIds, writer: by, account }).catch((error: unknown) => {
      // A stop holds even if it cannot be stored, so it must get as far as the session.
      if (sessionId !== known?.sessionIds.at(-1) || !callsOff(env, message.text)) throw error
    })
    const channel = {
      name,
      thread,
      streams: stream !== undefined,
      hearsEveryReply,
      ...(direct !== undefined && { direct: true as const }),
    }
    const { windowMs, typingWindowMs } = env.host.config.batch
    // An album's messages come apart by up to a second or two, which a short window would not bridge.
    const reportsTyping = (message.album && windowMs < typingWindowMs) || undefined
    try {
      await env.host.receive(sessionId, { id, text, attachments, reportsTyping }, by, {
        channel,
        sentMs,
        predatesRestore: predatesRestore(env, sentMs),
        predecessorId: sessionIds.at(-2),
      })
    } catch (error) {
      if (!isRefusal(error)) throw error
      // Somebody may have closed it, or opened another under its id, just now. A tick is answered once that is stored.
      await env.host.dispatch(sessionId, { type: 'tick' }).catch(() => {})
      const opened = await env.host.state(sessionId)
      if (!opened || takesMessagesFrom(opened, address)) throw error
      return this.#converse(thread, message)
    }
    if (text !== message.text) await this.#amending.noteWords(message, omissions, sessionId)
    if (omissions.length > 0) await tell(env, this.#channel, { id, to: thread }, omissions.join('\n'))
  }

  /** While files are on their way their sender counts as typing, which keeps their batch and any undo window open. */
  async #download(
    message: IncomingMessage,
    text: string,
    typist?: { sessionId: string; by: Person },
  ): Promise<Downloaded> {
    if (!typist || !message.files?.length) return this.#downloads.of(message, text)
    const { runtime, clock, config } = this.#env.host
    const fetched = new AbortController()
    const keepTyping = async (): Promise<void> => {
      while (!fetched.signal.aborted) {
        await runtime.typing(typist.sessionId, { active: true }, typist.by)
        await sleep(clock, Math.max(config.batch.typingLapseMs / 2, LEAST_TYPING_GAP_MS), fetched.signal)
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
