import type { Attachment, Json, PersonInput } from '../core/vocabulary.ts'
import type { Clock } from '../runtime/clock.ts'

/**
 * A way to reach people. It only talks to its service: storing, order, retries, pacing and active hours are done for it.
 * `describeChannel` in `turnwise/testing` checks an implementation.
 */
export interface Channel {
  /** Lower-case letters, digits and hyphens. It names the channel in the config, the log and its webhook's address. */
  name: string
  /** Where cards for operators go, each as a thread of its own. Without it the channel carries only conversations. */
  home?: string
  /** A silent channel alerts nobody, so it is written at any hour, and gets only questions. */
  silent?: boolean
  /** Whether presses on a card's buttons arrive. If not, cards ask for a typed reply. */
  buttons?: boolean

  /** Called once on every server, before anything else. If it throws, the runtime doesn't start. */
  start?(context: ChannelContext): void | Promise<void>
  /** Resolves once the service has confirmed the post. It is called again after a failure or a crash, with the same key. */
  send(post: Post, signal: AbortSignal): Promise<Posted>
  /** Redraws a card without alerting anybody. If its sending was never confirmed there may be none, which is no fault. */
  update?(post: SentCard & { card: Card }, signal: AbortSignal): Promise<void>
  /** Takes down a card that was open when its session was deleted. There may be none. */
  remove?(card: SentCard, signal: AbortSignal): Promise<void>
  /** Erases what it keeps of a session outside its records. If it throws, the session is not deleted. */
  erase?(sessionId: string): Promise<void>
  /** Turns text into posts in the service's own format and size. It must always give the same ones. Default: one, as it is. */
  format?(text: string, syntax: 'markdown' | 'plain'): string[]
  /** The rate limits that a write to this address counts against. */
  limits?(to: string): RateLimit[]
  /** Shows a reply while it is being written. A channel that has this streams; the finished reply comes with the same key. */
  stream?(draft: { key: string; to: string; markdown: string }): void

  /** Hears people until the signal aborts, on one server at a time. If it throws, it is called again after a while. */
  listen?(signal: AbortSignal): Promise<void>
  /** Reads what is waiting. Called at start, at each heartbeat while a card is open or a thread is taken over, and before an undo window starts. */
  poll?(signal: AbortSignal): Promise<void>
  /** Answers `POST /v1/channels/NAME`, on any server. Nothing has checked who sent the request. */
  webhook?(request: Request): Promise<Response>
}

export type Post = {
  /** The idempotency key, of 32 hex digits: two posts with the same key must make one message. */
  key: string
  /** The channel's own address: its `home`, or the `thread` or `direct` of a message that it received. */
  to: string
  sessionId?: string
} & ({ text: string; card?: undefined } | { card: Card; text?: undefined })

export interface Posted {
  /** The service's id of the message. */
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
  /** Missing if the sending was never confirmed. */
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
  kind: 'question' | 'approval' | 'undo' | 'take_over' | 'pause' | 'held'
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
  /** The service's id, which is the same when it is redelivered. */
  id: string
  thread: string
  /** The address of the direct conversation, if it is in one. All of that is one session, whatever its threads. */
  direct?: string
  /** The account that wrote it, by its `id` or else its `name`. A link of that account overrides the rest. */
  by: PersonInput
  text: string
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
  /** Set if it is out of turn, because an earlier one failed. It is then taken only if it stops or pauses the work. */
  ifStop?: boolean
}

export interface Press {
  /** The `value` of a card's button or input. */
  value: string
  by: PersonInput
  text?: string
  /** Where to explain a refusal, and the service's id of the event, so that it is explained once. */
  origin?: { id: string; to: string }
  /** As on a message: it is taken only if it calls an action off. */
  ifStop?: boolean
}

export type PressOutcome = { taken: true } | { taken: false; reason: string }

/** `receive` and `press` resolve after the commit, and may be repeated. If one rejects, have the service redeliver. */
export interface ChannelContext {
  clock: Clock
  timeZone: string
  receive(message: IncomingMessage): Promise<void>
  press(press: Press): Promise<PressOutcome>
  /** This channel's cards that are not settled yet. */
  openCards(): Promise<SentCard[]>
  /** This channel's threads that a person has taken over. People there talk to each other, and mention no app. */
  takenThreads(): Promise<TakenThread[]>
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
