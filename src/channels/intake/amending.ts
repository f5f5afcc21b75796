import { hasCode } from '../../core/errors.ts'
import { fill } from '../../core/language/sentences.ts'
import { OPERATOR, personNamed } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { SessionEvent } from '../../extended-core.ts'
import type { Channel, DeletedMessage, EditedMessage, IncomingMessage, Records } from '../channel.ts'
import type { ChannelsEnv } from '../env.ts'
import { isClosed } from '../extension/index.ts'
import { keyOf, messageKey, recordsIn, threadKey } from '../records.ts'
import { findMessage } from '../sessions/conversations.ts'
import { eventAt } from '../sessions/log-reading.ts'
import { personBehind } from '../sessions/readers.ts'
import { explain, tell } from './explaining.ts'
import { withOmissions, withQuote } from './message-text.ts'

/** An edit this soon may have overtaken its message, or added the mention that it lacked. */
const FRESH_MS = 10 * 60_000

/** The latest that was heard of a message. */
type Amendment = {
  editedMs?: number
  /** A hash, which tells an edit from a link's preview being added. */
  words?: string
  /** The sentences about its files that were left out, which no edit makes untrue. */
  omissions?: string[]
  deleted?: true
}

type Found = { state: SessionState; received: SessionEvent<'message_received'> }

/** Follows what people do to their messages in the app. */
export class Amending {
  readonly #env: ChannelsEnv
  readonly #channel: Channel
  readonly #amendments: Records<Amendment>

  constructor(env: ChannelsEnv, channel: Channel) {
    this.#env = env
    this.#channel = channel
    this.#amendments = recordsIn(env.host.store, 'amendments')
  }

  /** A deletion can overtake its message. */
  async wasDeleted(id: string): Promise<boolean> {
    return (await this.#amendments.get(this.#key(id)))?.deleted === true
  }

  /** For a message whose text in the session has more than its sender's words, such as a quote. */
  noteWords({ id, text }: IncomingMessage, omissions: string[], sessionId: string): Promise<void> {
    return this.#amendments.put(this.#key(id), { words: keyOf(text), omissions }, sessionId)
  }

  /** `take` is how a new message is taken, which an edit becomes if there is nothing left to change. */
  async edit(message: EditedMessage, take: (message: IncomingMessage) => Promise<void>): Promise<void> {
    const env = this.#env
    const { id, text, editedMs, sentMs = editedMs, direct, thread } = message
    const found = await this.#find(message)
    if (!found) return editedMs - sentMs < FRESH_MS ? take(message) : undefined
    const { state, received } = found
    const last = await this.#amendments.get(this.#key(id))
    const words = keyOf(text)
    if (last?.deleted || editedMs < (last?.editedMs ?? 0) || isClosed(state)) return
    if (words === (last?.words ?? keyOf(received.text))) return
    const by = await personBehind(env, this.#channel, message.by)
    const omissions = last?.omissions
    try {
      await env.host.runtime.edit(
        state.id,
        id,
        { text: withOmissions(withQuote(env, message, undefined), omissions) },
        by,
      )
    } catch (error) {
      if (!hasCode(error, 'wrong_state')) throw error
      const editId = `edit-${keyOf(id, editedMs, words)}`
      if (received.control && received.control !== 'take_over')
        await explain(env, this.#channel, { id: editId, to: direct ?? thread }, env.sentences.editTooLate)
      else {
        const told = fill(env.sentences.editedLate, { text })
        await take({
          ...message,
          id: editId,
          text: told,
          sentMs: editedMs,
          files: [],
          attachments: [],
          quote: undefined,
        })
      }
    }
    await this.#amendments.put(this.#key(id), { editedMs, words, omissions }, state.id)
  }

  async delete(message: DeletedMessage): Promise<void> {
    const env = this.#env
    const { id, direct, thread } = message
    const to = direct ?? thread
    const known = await env.conversations.get(threadKey(this.#channel.name, to))
    if (!known || (await this.wasDeleted(id))) return
    const found = await this.#find(message)
    if (found) {
      const { state, received } = found
      try {
        await env.host.runtime.withdraw(state.id, id, personNamed(state, received.author))
      } catch (error) {
        if (!hasCode(error, 'wrong_state')) throw error
        // Tidying up an old conversation deserves no remark.
        if (!received.control && (await this.#isAtWorkOn(found)))
          await tell(env, this.#channel, { id: `deletion-${id}`, to }, env.sentences.deletedLate)
      }
    }
    await this.#amendments.put(this.#key(id), { deleted: true }, found?.state.id ?? known.sessionIds.at(-1))
  }

  async #isAtWorkOn({ state, received }: Found): Promise<boolean> {
    if (!state.turn) return false
    const { messages } = await this.#env.host.runtime.view(state.id, { turns: 1 })
    return messages.some(({ id, turnId }) => id === received.id && turnId === state.turn?.id)
  }

  #key(id: string): string {
    return messageKey(this.#channel.name, id)
  }

  async #find({ id, direct, thread }: DeletedMessage): Promise<Found | undefined> {
    const address = { channel: this.#channel.name, thread: direct ?? thread }
    const known = await this.#env.conversations.get(threadKey(address.channel, address.thread))
    const found = known && (await findMessage(this.#env, address, known, id))
    const received = found && (await eventAt(this.#env.host, found.state, found.seq, OPERATOR))
    return found && received?.type === 'message_received' ? { state: found.state, received } : undefined
  }
}
