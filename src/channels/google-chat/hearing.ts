import type { GoogleChatConfig } from '../../config/channels.ts'
import type { Attachment, Person } from '../../core/vocabulary.ts'
import type { ChannelContext } from '../channel.ts'
import { keyOf } from '../records.ts'
import { INPUT_NAME, VALUE_PARAMETER } from './card.ts'
import { type Interaction, isDirect, type Message, type Space, spaceOf, type User } from './payloads.ts'

/** Turns what people do in Chat into messages and presses, by whichever way it arrived. */
export class Hearing {
  readonly #config: GoogleChatConfig
  readonly #context: ChannelContext

  constructor(config: GoogleChatConfig, context: ChannelContext) {
    this.#config = config
    this.#context = context
  }

  async interaction(
    { kind, user, space, message, time, parameters, formInputs }: Interaction,
    ifStop?: boolean,
  ): Promise<void> {
    if (!message) return
    if (kind === 'message')
      return this.message(message, space, { sender: user ?? message.sender, addressed: true, ifStop })
    const value = parameters?.[VALUE_PARAMETER]
    if (kind !== 'click' || !user || value === undefined) return
    const text = formInputs?.[INPUT_NAME]?.stringInputs?.value.join('\n')
    const to = isDirect(space) ? spaceOf(message.name) : (message.thread?.name ?? spaceOf(message.name))
    const id = keyOf(message.name, user.name, value, JSON.stringify(time ?? null))
    await this.#context.press({ value, text, by: this.#personOf(user), origin: { id, to }, ifStop })
  }

  async message(
    message: Message,
    space: Space | undefined,
    heard: { sender?: User; addressed: boolean; ifStop?: boolean },
  ): Promise<void> {
    const { sender, addressed, ifStop } = heard
    if (sender?.type !== 'HUMAN') return
    const { conversations, webhook, pubsub } = this.#config
    const by = this.#personOf(sender)
    const direct = isDirect(space) ? spaceOf(message.name) : undefined
    // Chat strips the command from a slash command's arguments, and "/stop" is all command.
    const text = (message.slashCommand ? message.text : (message.argumentText ?? withoutAppMention(message))) ?? ''
    await this.#context.receive({
      id: message.name,
      thread: message.thread?.name ?? spaceOf(message.name),
      direct,
      by,
      text: text.trim(),
      attachments: attachmentsOf(message),
      sentMs: Date.parse(message.createTime ?? '') || undefined,
      addressed: addressed || direct !== undefined,
      // In a space, a reply without a mention never arrives as an event.
      hearsEveryReply: direct !== undefined && (webhook ?? pubsub) !== undefined,
      cardsOnly: conversations === 'off',
      operatorsOnly: conversations === 'operators',
      ifStop,
    })
  }

  /** Anybody can choose a display name, so the id is part of who they are. */
  #personOf({ name, displayName = '', email }: User): Person {
    const isOperator = this.#config.operators.some(
      (listed) => listed === name || listed.toLowerCase() === email?.toLowerCase(),
    )
    const shown = displayName
      .replace(/\p{Cc}/gu, ' ')
      .slice(0, 100)
      .toWellFormed()
      .trim()
    return { id: name, name: shown ? `${shown} (${name})` : name, role: isOperator ? 'operator' : 'participant' }
  }
}

export const mentionsApp = ({ annotations = [] }: Message): boolean =>
  annotations.some(({ userMention }) => userMention?.user?.type === 'BOT')

/** Chat leaves `argumentText` out when it is empty, as it is for a bare mention. */
const withoutAppMention = (message: Message): string | undefined => (mentionsApp(message) ? '' : message.text)

const attachmentsOf = ({ attachment = [] }: Message): Attachment[] =>
  attachment.flatMap(({ name, contentName, contentType, downloadUri, driveDataRef }) => {
    const url = downloadUri ?? (driveDataRef ? `https://drive.google.com/open?id=${driveDataRef.driveFileId}` : name)
    return url ? [{ url, mediaType: contentType || 'application/octet-stream', name: contentName?.slice(0, 500) }] : []
  })
