import type { GoogleChatConfig } from '../../config/channels.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { ChannelContext, IncomingFile, IncomingMessage, Quote } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import { keyOf } from '../records.ts'
import { shownName } from '../toolkit/access.ts'
import { INPUT_NAME, VALUE_PARAMETER } from './card.ts'
import type { ChatApi } from './chat-api.ts'
import { appMentions, Identity, type IsOurs } from './identity.ts'
import {
  type ChatAttachment,
  type ChatMessage,
  type Interaction,
  isDirect,
  type Space,
  spaceOf,
  type User,
} from './payloads.ts'

/** Whether something is passed on out of its turn, and why. */
type OutOfTurn = Pick<IncomingMessage, 'ifStop' | 'early'>

/** For what waits behind a slow message, and will be passed on again in its turn. */
export const EARLY: OutOfTurn = { ifStop: true, early: true }

type Heard = Pick<IncomingMessage, 'addressed' | 'text'> & OutOfTurn & { sender: User; timeZone?: string }

/** Turns what people do in Chat into messages and presses, by whichever way it arrived. */
export class Hearing {
  readonly #config: GoogleChatConfig
  readonly #api: ChatApi
  readonly #context: ChannelContext
  readonly #identity: Identity

  constructor(config: GoogleChatConfig, api: ChatApi, context: ChannelContext) {
    this.#config = config
    this.#api = api
    this.#context = context
    this.#identity = new Identity(api, context)
  }

  async interaction(interaction: Interaction, outOfTurn: OutOfTurn = {}): Promise<void> {
    const { kind, user, space, message, time, parameters, formInputs } = interaction
    const timeZone = interaction.timeZone?.id
    if (!message) return
    if (kind === 'message') {
      const sender = user ?? message.sender
      if (sender?.type !== 'HUMAN') return
      if (!isDirect(space)) this.#identity.learnFromEvent(message)
      // An event must be answered soon, and is ours whatever else it mentions.
      const text = textOf(message, this.#identity.knownTest())
      return this.#context.receive(
        this.#incoming(message, space, { sender, timeZone, text, addressed: true, ...outOfTurn }),
      )
    }
    const value = parameters?.[VALUE_PARAMETER]
    if (kind !== 'click' || !user || value === undefined) return
    const text = formInputs?.[INPUT_NAME]?.stringInputs?.value.join('\n')
    const to = isDirect(space) ? spaceOf(message.name) : threadOf(message)
    const id = keyOf(message.name, user.name, value, JSON.stringify(time ?? null))
    await this.#context.press({
      value,
      text,
      by: this.#personOf(user, timeZone),
      origin: { id, to },
      ifStop: outOfTurn.ifStop,
    })
  }

  /** Takes a message of a space's list. `overheard` is set if it is read again at each poll, and `taken` if only a change is new. */
  async listed(
    message: ChatMessage,
    space: Space,
    { overheard, taken, ...outOfTurn }: OutOfTurn & { overheard?: boolean; taken?: boolean },
  ): Promise<void> {
    const { name: id, sender, deleteTime, lastUpdateTime = '' } = message
    if (deleteTime) return outOfTurn.early ? undefined : this.#context.deleted({ id, thread: threadOf(message) })
    const editedMs = Date.parse(lastUpdateTime)
    if (sender?.type !== 'HUMAN' || (taken && !editedMs)) return
    const isOurs = await this.#identity.testFor(message)
    const mentions = appMentions(message)
    const mentionsUs = mentions.some(isOurs)
    if (mentions.length > 0 && !mentionsUs) return
    const addressed = mentionsUs && !overheard && !taken
    const incoming = this.#incoming(message, space, { sender, text: textOf(message, isOurs), addressed, ...outOfTurn })
    if (!taken) await this.#context.receive(incoming)
    if (editedMs) await this.#context.edited({ ...incoming, addressed: false, editedMs })
  }

  #incoming(
    message: ChatMessage,
    space: Space | undefined,
    { sender, timeZone, text, ...heard }: Heard,
  ): IncomingMessage {
    const { conversations, webhook, pubsub } = this.#config
    const direct = isDirect(space) ? spaceOf(message.name) : undefined
    return {
      ...heard,
      id: message.name,
      thread: threadOf(message),
      direct,
      by: this.#personOf(sender, timeZone),
      ...this.#contentOf(text.trim(), message.attachment),
      quote: this.#quoteOf(message),
      sentMs: Date.parse(message.createTime ?? '') || undefined,
      // In a space, a reply without a mention never arrives as an event.
      hearsEveryReply: direct !== undefined && (webhook ?? pubsub) !== undefined,
      cardsOnly: conversations === 'off',
      operatorsOnly: conversations === 'operators',
    }
  }

  #contentOf(text: string, attached: readonly ChatAttachment[] = []): { text: string; files: IncomingFile[] } {
    return {
      text: [text, ...attached.flatMap(driveLink)].filter(Boolean).join('\n'),
      files: attached.filter(({ driveDataRef }) => !driveDataRef).map((attachment) => this.#fileOf(attachment)),
    }
  }

  #quoteOf({ quotedMessageMetadata: quoted }: ChatMessage): Quote | undefined {
    if (!quoted) return undefined
    const { sender: author, text = '', attachments } = quoted.quotedMessageSnapshot ?? {}
    return { id: quoted.name, author, forwarded: quoted.quoteType === 'FORWARD', ...this.#contentOf(text, attachments) }
  }

  #fileOf({ contentName, contentType = '', attachmentDataRef }: ChatAttachment): IncomingFile {
    const fetch = async (signal: AbortSignal): Promise<Response> => {
      if (!attachmentDataRef?.resourceName)
        throw new ChannelError('Chat gave no reference to a file.', { permanent: true })
      return this.#api.download(attachmentDataRef.resourceName, signal)
    }
    return { name: contentName, mediaType: contentType, fetch }
  }

  #personOf({ name: id, displayName, email }: User, timeZone?: string): Person {
    const isOperator = this.#config.operators.some(
      (listed) => listed === id || listed.toLowerCase() === email?.toLowerCase(),
    )
    return { id, name: shownName({ id, name: displayName }), role: isOperator ? 'operator' : 'participant', timeZone }
  }
}

const threadOf = ({ thread, name }: ChatMessage): string => thread?.name ?? spaceOf(name)

/** The text without the mentions of our app. Chat's `argumentText` lacks those of other apps too. */
function textOf(message: ChatMessage, isOurs: IsOurs): string {
  const { text = '', argumentText, slashCommand } = message
  const mentions = appMentions(message)
  // Chat strips the command from a slash command's arguments, and "/stop" is all command.
  if (slashCommand) return text
  // It leaves `argumentText` out when that is empty, as it is for a bare mention.
  if (mentions.every(isOurs)) return argumentText ?? (mentions.length > 0 ? '' : text)
  const ours = mentions.filter(isOurs).sort((a, b) => b.start - a.start)
  return ours.reduce((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), text)
}

/** An app cannot read a file in Drive, so the agent gets its address as words. */
const driveLink = ({ contentName = '', driveDataRef }: ChatAttachment): string[] =>
  driveDataRef ? [`${contentName} https://drive.google.com/open?id=${driveDataRef.driveFileId}`.trim()] : []
