import { type Card, type Channel, type ChannelContext, ChannelError, type Post } from '../../src/channels/index.ts'
import type { SimulatedProcess } from '../support/process.ts'
import { Dice } from './dice.ts'
import type { Commit, Moment } from './ledger.ts'
import type { ChatPlan } from './plan.ts'
import type { World } from './world.ts'

/** The address that only operators read. */
export const HOME = 'staff'

const LATENCIES_MS = [0, 0, 20, 100]
const ANSWER_DELAYS_MS = [0, 0, 20, 100, 2500]

/** A message of the app, as the service has it. */
export interface ChatPost {
  id: string
  key: string
  to: string
  sessionId?: string
  card?: Card
  /** All that it has ever shown, the latest last. A card's is its JSON. */
  versions: string[]
  posted: Moment
  isRemoved?: true
}

/** A request that changes what the service shows, at the moment that it left its server. */
export interface ChatWrite {
  to: string
  sent: Commit
  /** Set for a new post of a session. */
  sessionId?: string
  /** Set if it was refused with a wait: from when its server heard that, until when. */
  wait?: { fromMs: number; untilMs: number }
}

/** A message that somebody wrote in the chat app. */
export interface ChatMessage {
  id: string
  thread: string
  /** When a server first said that it had taken care of it. */
  acknowledged?: Moment
}

/** The part of a server that the service deals with. */
interface Client {
  serial: number
  process: SimulatedProcess
  chat?: ChannelContext
}

const textOf = ({ text, card }: Pick<Post, 'text' | 'card'>): string => text ?? JSON.stringify(card)

/** A chat app that refuses posts, limits their rate and loses their confirmations. It keeps all that it was really sent. */
export class ChatService {
  readonly posts: ChatPost[] = []
  readonly writes: ChatWrite[] = []
  readonly messages: ChatMessage[] = []
  readonly #world: World
  readonly #dice: Dice

  constructor(world: World) {
    this.#world = world
    this.#dice = new Dice(world.plan.seed, 4)
  }

  /** The channel by which one server talks to the service. */
  channelFor(client: Client): Channel {
    const plan = this.#world.plan.chat as ChatPlan
    const { hasKeys, partChars, gapMs } = plan
    const change = (key: string, to: string, apply: (post: ChatPost) => void) =>
      this.#write(client, { to }, () => {
        const post = this.#withKey(key)
        if (post) apply(post)
      })
    const channel: Channel = {
      name: 'chat',
      home: plan.hasHome ? HOME : undefined,
      buttons: true,
      idempotent: hasKeys,
      start(context) {
        client.chat = context
      },
      send: (post) => this.#write(client, post, () => this.#take(post, hasKeys)),
      find: async ({ key, to }) => {
        const post = this.#withKey(key)
        return post && { id: post.id, thread: to }
      },
      update: ({ key, to, card }) => change(key, to, (post) => post.versions.push(textOf({ card }))),
      remove: ({ key, to }) => change(key, to, (post) => Object.assign(post, { isRemoved: true })),
      format: (text) => text.match(new RegExp(`.{1,${partChars}}`, 'gs')) ?? [],
      limits: (to) => [{ scope: to, gapMs }],
    }
    if (plan.drafts === 'edit')
      channel.edit = ({ key, to, text }) => change(key, to, (post) => post.versions.push(text))
    if (plan.drafts === 'stream') channel.stream = () => {}
    return channel
  }

  #withKey(key: string): ChatPost | undefined {
    return this.posts.find((post) => post.key === key)
  }

  #take(post: Post, hasKeys: boolean): { id: string; thread: string } {
    const { key, to, sessionId, card } = post
    const known = hasKeys ? this.#withKey(key) : undefined
    const id = known?.id ?? `post${this.posts.length}`
    if (!known) this.posts.push({ id, key, to, sessionId, card, versions: [textOf(post)], posted: this.#world.now() })
    return { id, thread: to }
  }

  /** A request that has left arrives whatever becomes of its server. Only the answer needs that to be running. */
  async #write<Answer>(
    { serial, process }: Client,
    { to, sessionId }: Pick<ChatWrite, 'to' | 'sessionId'>,
    apply: () => Answer,
  ): Promise<Answer> {
    const world = this.#world
    const dice = this.#dice
    const onServer = (delayMs: number) => new Promise<void>((resolve) => process.clock.after(delayMs, resolve))
    if (process.state() !== 'running') await onServer(0)
    const write: ChatWrite = { to, sessionId, sent: { ...world.now(), process: serial } }
    this.writes.push(write)
    await world.clock.sleep(dice.pick(LATENCIES_MS))
    const fault = world.faultsEnded ? 'none' : dice.weighted((world.plan.chat as ChatPlan).faults)
    if (fault !== 'none') world.faults.push({ fault, struck: world.now() })
    const isTaken = fault === 'none' || fault === 'loseConfirmation' || fault === 'crashAtPost'
    const answer = isTaken ? apply() : undefined
    if (fault === 'crashAtPost') process.kill()
    await onServer(world.faultsEnded ? 0 : dice.pick(ANSWER_DELAYS_MS))
    if (fault === 'none') return answer as Answer
    const retryAfterMs = fault === 'limitRate' ? dice.pick([1000, 8000]) : undefined
    if (retryAfterMs) write.wait = { fromMs: world.clock.now(), untilMs: world.clock.now() + retryAfterMs }
    throw new ChannelError(fault, { unsent: fault === 'refusePost', retryAfterMs })
  }
}
