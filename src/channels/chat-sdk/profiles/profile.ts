import type { Adapter, Message } from 'chat'
import type { IncomingMessage, RateLimit, WriteKind } from '../../channel.ts'
import type { Syntax } from '../text.ts'

/** What a message says, where the service's own payload tells it better than the adapter does. */
export type MessageContent = Partial<
  Pick<IncomingMessage, 'text' | 'quote' | 'album' | 'addressed' | 'hearsEveryReply'>
>

/** What the bridge must know of an adapter, and cannot see from its members: all of them have `editMessage`, for one. */
export interface Profile {
  edit: boolean
  remove: boolean
  react: boolean
  typing: boolean
  sendFile: boolean
  fileBytes?: number
  /** The most on one card. */
  buttons: number
  labelChars: number
  /** Adapters cut a longer text or card short without a word, or make several messages of it. */
  textBytes: number
  cardBytes: number
  syntax: Syntax
  limits(to: string, write: WriteKind, isDirect: boolean): RateLimit[]
  /** Undefined for one that is not a person's message to us. */
  read(message: Message, adapter: Adapter): MessageContent | undefined
  /** The text of a post as `fetchMessages` gives it. Set if that reads the service's own history. */
  textInHistory?(message: Message): string
  /** A redrawn card keeps its old buttons unless it has new ones. */
  keepsButtons?: true
  /** A quote comes as an id alone, so the start of each post is kept. */
  quotesById?: true
  /** `startTyping` looks for the latest message in the adapter's state. */
  typesAtMessage?: true
  /** The `raw` of a slash command is a message. */
  commandsAreMessages?: true
  /** A refusal for lack of permission is about the token, which can be mended, and not about the conversation. */
  permissionsPass?: true
  /** What a verified webhook says of posts that were accepted and then not delivered. */
  undelivered?(body: unknown): string | undefined
}
