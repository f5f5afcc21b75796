import {
  type ActionEvent,
  type Attachment,
  type Author,
  Message,
  type SlashCommandEvent,
  ThreadHistoryCache,
} from 'chat'
import type { IncomingFile, IncomingMessage, Quote } from '../channel.ts'
import { keyOf } from '../records.ts'
import { senderOf } from '../toolkit/access.ts'
import { type Bridge, isDirect, uniqueId } from './bridge.ts'
import type { Deliveries } from './delivery.ts'
import { called } from './errors.ts'
import type { AdapterState } from './state.ts'

export type AdapterAction = Omit<ActionEvent, 'thread' | 'openModal'>
export type AdapterCommand = Omit<SlashCommandEvent, 'channel' | 'openModal'> & { channelId: string }

const isPerson = ({ isMe, isBot, isSystem }: Author): boolean => !isMe && isBot !== true && !isSystem

/** Passes what an adapter has heard on to the runtime. */
export class Hearing {
  readonly #bridge: Bridge
  readonly #deliveries: Deliveries
  readonly #latest: ThreadHistoryCache

  constructor(bridge: Bridge, state: AdapterState, deliveries: Deliveries) {
    this.#bridge = bridge
    this.#deliveries = deliveries
    this.#latest = new ThreadHistoryCache(state, { maxMessages: 1 })
  }

  /** Undefined unless it is a person's, and says something. */
  incoming(thread: string, message: Message, isMention = message.isMention): IncomingMessage | undefined {
    const { adapter, profile } = this.#bridge
    const content = isPerson(message.author) ? profile.read(message, adapter) : undefined
    if (!content) return undefined
    const { attachments, replyTo, author, metadata } = message
    const {
      text: written,
      quote,
      addressed,
      ...rest
    } = { text: message.text, quote: replyTo && quoteOf(replyTo), ...content }
    const words = this.#withoutOurName(written)
    const links = attachments.flatMap(({ url, data, fetchData }) => (url && !data && !fetchData ? [url] : []))
    const files = attachments.flatMap((attachment) => this.#fileOf(attachment) ?? [])
    const text = [words || (quote || files.length > 0 ? '' : written), ...links].filter(Boolean).join('\n')
    if (text.trim() === '' && !quote?.forwarded && files.length === 0) return undefined
    const place = this.#place(thread)
    return {
      ...place,
      ...this.#sender(author),
      id: uniqueId(adapter, thread, message.id),
      text,
      quote: quote && { ...quote, id: quote.id && uniqueId(adapter, thread, quote.id) },
      files,
      sentMs: metadata.dateSent.getTime() || undefined,
      addressed: place.direct !== undefined || isMention === true || (addressed ?? quote?.own === true),
      ...rest,
    }
  }

  async message(thread: string, message: Message, isEdit = message.metadata.edited): Promise<void> {
    const { context, profile } = this.#bridge
    const incoming = this.incoming(thread, message)
    if (!incoming) return void (await this.#wasTurnedAway(thread, message.author))
    const { quote } = incoming
    if (quote?.id && profile.quotesById) quote.text = (await context.records<string>('texts').get(quote.id)) ?? '…'
    const editedMs = message.metadata.editedAt?.getTime() ?? context.clock.now()
    await (isEdit ? context.edited({ ...incoming, editedMs }) : context.receive(incoming))
    if (await this.#wasTurnedAway(thread, message.author)) return
    if (profile.typesAtMessage) await this.#latest.append(thread, withoutContent(message))
  }

  /** If so, what the adapter has noted of them is not stored. A stranger who is linked has a conversation by now. */
  async #wasTurnedAway(thread: string, author: Author): Promise<boolean> {
    const isTurnedAway =
      isPerson(author) && this.#sender(author).stranger && !(await this.#bridge.context.isKnown(thread))
    if (isTurnedAway) this.#deliveries.current?.strangers.add(author.userId)
    return isTurnedAway
  }

  deleted(thread: string, id: string): Promise<void> {
    const { adapter, context } = this.#bridge
    return context.deleted({ ...this.#place(thread), id: uniqueId(adapter, thread, id) })
  }

  /** An event has no id of its own here, but is the same in each redelivery. */
  async action({ actionId, user, threadId, raw }: AdapterAction): Promise<void> {
    if (!isPerson(user)) return
    const { by, stranger } = this.#sender(user)
    const origin = { id: keyOf(JSON.stringify(raw)), to: threadId }
    await this.#bridge.context.press({ value: actionId, by, stranger, origin })
    await this.#wasTurnedAway(threadId, user)
  }

  async command({ command, text: rest, user, channelId: thread, raw }: AdapterCommand): Promise<void> {
    const { adapter, context, profile } = this.#bridge
    if (!isPerson(user)) return
    const text = `${command} ${rest}`.trim()
    if (profile.commandsAreMessages)
      return this.message(thread, Object.assign(adapter.parseMessage(raw), { text, isMention: true }))
    const id = keyOf(JSON.stringify(raw))
    await context.receive({ ...this.#place(thread), ...this.#sender(user), id, text, addressed: true })
  }

  #place(thread: string): Pick<IncomingMessage, 'thread' | 'direct' | 'hearsEveryReply'> {
    const direct = isDirect(this.#bridge.adapter, thread) ? thread : undefined
    // In a group, most services pass on only what mentions the app.
    return { thread, direct, hearsEveryReply: direct !== undefined }
  }

  #sender({ userId, fullName, userName }: Author): ReturnType<typeof senderOf> {
    return senderOf(this.#bridge.access, { id: userId, name: fullName || userName })
  }

  /** A "stop" or a command counts only without the mention at either end of it. */
  #withoutOurName(text: string): string {
    const { userName, botUserId } = this.#bridge.adapter
    const names = [`@${userName}`, `@${botUserId}`, `<@${botUserId}>`, `<@!${botUserId}>`]
    const isOurs = (word = ''): boolean => names.some((name) => name.toLowerCase() === word.toLowerCase())
    const whole = text.trim()
    const [opening = '', first] = /^([^\s,:]+)[\s,:]*/.exec(whole) ?? []
    if (isOurs(first)) return whole.slice(opening.length)
    const last = whole.slice(whole.lastIndexOf(' ') + 1)
    return isOurs(last) ? whole.slice(0, -last.length).trimEnd() : text
  }

  #fileOf({ name, mimeType, size, data, fetchData }: Attachment): IncomingFile | undefined {
    if (!data && !fetchData) return undefined
    const fetch = async (signal: AbortSignal): Promise<Uint8Array> => {
      const got = data ?? (await called(this.#bridge, async () => fetchData?.(), signal))
      return got instanceof Uint8Array ? got : new Uint8Array(await new Response(got).arrayBuffer())
    }
    return { name, mediaType: mimeType?.split(';')[0] ?? 'application/octet-stream', bytes: size, fetch }
  }
}

const quoteOf = ({ id, text, author }: Message): Quote => ({ id, text, author: author.fullName, own: author.isMe })

/** The adapter's state is not erased with a session, so it gets nobody's words or name. */
const withoutContent = ({ id, threadId, author, metadata }: Message): Message =>
  new Message({
    id,
    threadId,
    metadata,
    author: { ...author, userName: '', fullName: '' },
    text: '',
    formatted: { type: 'root', children: [] },
    attachments: [],
    raw: null,
  })
