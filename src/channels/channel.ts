import type { Attachment, Json, PersonInput } from '../core/vocabulary.ts'
import type { Clock } from '../runtime/clock.ts'

/**
 * A way to reach people. It only talks to its service: storing, order, retries, pacing and active hours are done for it.
 * It says what it can do by the members that it has, and whatever it lacks has a fallback.
 * `describeChannel` in `turnwise/testing` checks an implementation.
 */
export interface Channel {
  /** Lower-case letters, digits and hyphens. It names the channel in the config, the log and its webhook's address. */
  name: string
  /** Put before an account's id to make its person's, so that the service's user 42 is not your application's. */
  idPrefix?: string
  /** Where cards for operators go. Without it the channel carries only conversations. */
  home?: string
  /** A silent channel alerts nobody, so it is written at any hour, and gets only questions. */
  silent?: boolean
  /** Whether presses on a card's buttons arrive. If not, cards ask for a typed reply. */
  buttons?: boolean
  /** The most that a button's `value` can have. Ours need 28, so with less cards ask for a typed reply. */
  buttonBytes?: number
  /** False if a card can have no field for text. It then says how to reply in words. */
  inputs?: boolean
  /** False if a card in `home` begins no thread. A reply to it is then known by its `quote.id`. */
  threads?: boolean
  /** False if the service has no idempotency key, so that a repeated `send` would make a second message. */
  idempotent?: boolean

  /** Called once on every server, before anything else. If it throws, the runtime doesn't start. */
  start?(context: ChannelContext): void | Promise<void>
  /** Resolves once the service has confirmed the post. It must make one attempt, and leave retries to the outbox. */
  send(post: Post, signal: AbortSignal): Promise<Posted>
  /**
   * For a channel that is not `idempotent`: looks for a post whose confirmation was lost. If it gives none, or fails for
   * good, the post is sent again.
   */
  find?(post: UnconfirmedPost, signal: AbortSignal): Promise<Posted | undefined>
  /** Replaces the text of a post without alerting anybody. The same text again is no fault. With it, replies are drafted in place. */
  edit?(post: { key: string; to: string; posted: Posted; text: string }, signal: AbortSignal): Promise<void>
  /** The least time between two edits of a draft. Default: 1,500. */
  draftGapMs?: number
  /** Redraws a card without alerting anybody. If its sending was never confirmed there may be none, which is no fault. */
  update?(post: SentCard & { card: Card }, signal: AbortSignal): Promise<void>
  /** Takes down a card, or a part of a draft. There may be none. */
  remove?(card: SentCard, signal: AbortSignal): Promise<void>
  /** Posts a file, as `send` posts a text. Without it, files are only named. */
  sendFile?(post: FilePost, signal: AbortSignal): Promise<Posted>
  /** The largest file that `sendFile` takes. A larger one is only named. */
  fileBytes?: number
  /** Marks a person's message as received. With it, no receipt is posted. A second call for one message is no fault. */
  react?(message: { to: string; id: string }, signal: AbortSignal): Promise<void>
  /** Shows that the agent is at work. It is called about every 4 s while that lasts. */
  typing?(to: string, signal: AbortSignal): Promise<void>
  /** Erases what it keeps of a session outside its records. If it throws, the session is not deleted. */
  erase?(sessionId: string): Promise<void>
  /** Turns text into posts in the service's own format and size. It must always give the same ones. Default: one, as it is. */
  format?(text: string, syntax: 'markdown' | 'plain'): string[]
  /** The rate limits that a write to this address counts against. */
  limits?(to: string, write: WriteKind): RateLimit[]
  /** For a channel that shows drafts by its own means, in place of those by `edit`. The finished reply comes with the same key. */
  stream?(draft: { key: string; to: string; markdown: string }): void

  /** Hears people until the signal aborts, on one server at a time. If it throws, it is called again after a while. */
  listen?(signal: AbortSignal): Promise<void>
  /**
   * Resolves once all that is waiting has been taken. It is called at the start, when its conversations wait for it, at
   * each heartbeat while a card is open or a thread is taken over, and before an undo window starts. Only then is there a
   * `thread`, and no other needs reading. It may run while `listen` does.
   */
  poll?(signal: AbortSignal, thread?: string): Promise<void>
  /** Answers `POST /v1/channels/NAME`, on any server. Nothing has checked who sent the request. */
  webhook?(request: Request): Promise<Response>
  /** Answers `GET /v1/channels/NAME`, by which some services check an address before they use it. */
  handshake?(request: Request): Promise<Response>
  /** For `turnwise doctor`, which doesn't call `start`. Each says what it found, or throws what to fix. None may post. */
  checks?(): Record<string, () => Promise<string>>
}

/** `post` makes a message, `edit` changes or removes one, and `sign` is a reaction or a typing sign. */
export type WriteKind = 'post' | 'edit' | 'sign'

export interface Envelope {
  /** The idempotency key, of 32 hex digits. A post has the same one each time that it is tried. */
  key: string
  /** The channel's own address: its `home`, or the `thread` or `direct` of a message that it received. */
  to: string
  sessionId?: string
  /** Set if it is not worth a notification. */
  quiet?: boolean
}

export type Post = Envelope & ({ text: string; card?: undefined } | { card: Card; text?: undefined })

export interface FilePost extends Envelope {
  file: { name: string; mediaType: string; data: Uint8Array }
}

/** A post that the service may or may not have. Its `text` or `card` is there if that is still known. */
export interface UnconfirmedPost {
  key: string
  to: string
  /** It was not sent before this time, by our clock. */
  sinceMs: number
  text?: string
  card?: Card
}

export interface Posted {
  /** The service's id of the message, which no other in this channel has. */
  id: string
  /** The thread that it is in, as replies to it will name it. */
  thread: string
  /** Set if a card had to be cut short. Nothing can be approved from such a one. */
  shortened?: boolean
}

export interface SentCard {
  key: string
  to: string
  /** When what it is about arose. */
  atMs: number
  /** Missing if the sending was never confirmed. A channel that is not `idempotent` is then not asked to change it. */
  posted?: Posted
}

export interface TakenThread {
  /** The `thread` or `direct` of its messages. */
  thread: string
  /** When it was taken over. */
  atMs: number
}

/** Something that a person can settle. All of its text is plain, and may be anybody's, so it must be escaped. */
export interface Card {
  kind: 'question' | 'approval' | 'undo' | 'take_over' | 'pause' | 'held' | 'work'
  title: string
  text: string
  /** A question's option labels, which stand for A to D. */
  options: string[]
  context?: { label: string; text: string }
  details: { label: string; text: string }[]
  /** A `binding` button must be left out if the card cannot be shown whole. */
  buttons: { label: string; value: string; binding?: true }[]
  /** A field for free text. Press `value` to send it alone; any other button takes it along. */
  input?: { label: string; button: string; value: string }
  /** How to reply, or what became of it. */
  note?: string
  /** What to add if it has to be cut short. */
  shortenedNote: string
  settled: boolean
}

/** The part of a card that differs by its kind. */
export type Face = Omit<Card, 'kind' | 'shortenedNote'>

export interface RateLimit {
  scope: string
  /** The least time between two writes in that scope. */
  gapMs: number
}

export interface IncomingMessage {
  /** The service's id, which is the same when it is redelivered, and which no other message in this channel has. */
  id: string
  thread: string
  /** The address of the direct conversation, if it is in one. All of that is one session, whatever its threads. */
  direct?: string
  /** The account that wrote it, by its `id` or else its `name`. A link of that account overrides the rest. */
  by: PersonInput
  text: string
  /** The message that it replies to, or passes on. Keep that out of `text`, which is the sender's own words. */
  quote?: Quote
  /** Files that the service holds. They are fetched only if the message is taken, and are stored with it. */
  files?: IncomingFile[]
  /** Set if it is one of several that were sent together, so that the rest are waited for. */
  album?: boolean
  /** Attachments that are ready as they are: `data:` URLs, or links that need no sign-in. */
  attachments?: Attachment[]
  /** When it was written. Without it, a backlog cannot be told from what was said after a stop or a restore. */
  sentMs?: number
  /** Whether it was meant for the agent, as by a mention. One that was only overheard starts no session. */
  addressed: boolean
  /** Whether every reply in this conversation arrives within seconds. If not, an undo window waits for a go-ahead. */
  hearsEveryReply: boolean
  /** Set if this person may reply to cards, but not talk to the agent. */
  cardsOnly?: boolean
  /** Like `cardsOnly`, unless the sender is an operator, which a link can make them. */
  operatorsOnly?: boolean
  /** Set if the config doesn't let the sender in. Unless a link does, they get nothing, and operators are told. */
  stranger?: boolean
  /** Set if it is out of turn, because an earlier one failed. It is then taken only if it stops or pauses the work. */
  ifStop?: boolean
  /** Set if it is still waiting behind a slow one, and will be passed again in its turn. It is taken only if it stops work in hand. */
  early?: boolean
  /** What its sender has to type in place of the "/" of a command, if the service keeps that for itself. */
  commandPrefix?: string
}

export interface Quote {
  /** The `id` of the quoted message. If that is a card's, this is a reply to the card. */
  id?: string
  author?: string
  text: string
  /** Set if the app itself posted it. */
  own?: boolean
  forwarded?: boolean
  /** Its files. They are left out with the quote, as for a stop. */
  files?: IncomingFile[]
}

export interface IncomingFile {
  name?: string
  mediaType: string
  /** Its size, if the service says, so that one that is too large is not fetched. */
  bytes?: number
  /** A response is read only as far as the limit. Throw a `permanent` error if it will never be there. */
  fetch(signal: AbortSignal): Promise<Response | Uint8Array>
}

/** A message as it reads after an edit. `editedMs` keeps an edit that is delivered late from undoing a newer one. */
export type EditedMessage = IncomingMessage & { editedMs: number }

export type DeletedMessage = Pick<IncomingMessage, 'id' | 'thread' | 'direct'>

export interface Press {
  /** The `value` of a card's button or input. */
  value: string
  by: PersonInput
  text?: string
  /** Where to explain a refusal, and the service's id of the event, so that it is explained once. */
  origin?: { id: string; to: string }
  /** As on a message. */
  stranger?: boolean
  /** As on a message: it is taken only if it calls an action off. */
  ifStop?: boolean
}

export type PressOutcome = { taken: true } | { taken: false; reason: string }

/** `receive`, `edited`, `deleted` and `press` resolve after the commit, and may be repeated. If one rejects, have the service redeliver. */
export interface ChannelContext {
  clock: Clock
  timeZone: string
  receive(message: IncomingMessage): Promise<void>
  edited(message: EditedMessage): Promise<void>
  deleted(message: DeletedMessage): Promise<void>
  press(press: Press): Promise<PressOutcome>
  /** This channel's cards that are not settled yet. */
  openCards(): Promise<SentCard[]>
  /** This channel's threads that a person has taken over. People there talk to each other, and mention no app. */
  takenThreads(): Promise<TakenThread[]>
  /** Whether this `thread` or `direct` has a session, or was begun by a card. */
  isKnown(thread: string): Promise<boolean>
  /** Durable data of the channel's own, shared by all servers. */
  records<Value extends NonNullable<Json>>(name: string): Records<Value>
  /** Shows a lasting fault in the console and the log, until it is called with null. */
  setProblem(topic: string, message: string | null): void
}

export interface Records<Value> {
  get(key: string): Promise<Value | undefined>
  all(): Promise<Value[]>
  /** With a `sessionId` it is erased with that session. */
  put(key: string, value: Value, sessionId?: string): Promise<void>
  delete(key: string): Promise<void>
}
