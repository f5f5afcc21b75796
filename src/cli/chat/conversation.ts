import { randomBytes } from 'node:crypto'
import type { Client, LiveSession, ServerInfo, SessionSnapshot, SessionView } from '../../client/index.ts'
import { hasCode, refuse } from '../../core/errors.ts'
import type { Mode, Strategy } from '../../core/vocabulary.ts'
import type { MessageInput } from '../../runtime/inputs.ts'
import type { FollowedServer } from '../remote/connect.ts'
import { type Reader, readerOf } from './reader.ts'

const TURNS_SHOWN = 20
const NOT_BEGUN: SessionSnapshot = { view: null, connection: 'live', error: null, unsent: [] }

export interface SessionFields {
  title?: string
  goal?: string
  mode?: Mode
}

/** The session that the chat is in. A new one is made only when it is first needed, so that a look leaves nothing. */
export class Conversation {
  readonly server: FollowedServer
  readonly client: Client
  readonly info: ServerInfo
  id = ''
  /** What messages ask for during a live turn; unset leaves it to the agent. */
  whileBusy: Strategy | undefined
  readonly #fields: SessionFields
  readonly #listeners = new Set<() => void>()
  #following: { live: LiveSession; stop(): void } | undefined

  constructor(server: FollowedServer, info: ServerInfo, fields: SessionFields) {
    this.server = server
    this.client = server.client
    this.info = info
    this.#fields = fields
  }

  get snapshot(): SessionSnapshot {
    return this.#following?.live.snapshot ?? NOT_BEGUN
  }

  get reader(): Reader {
    return readerOf(this.snapshot.view, this.info.person)
  }

  get exists(): boolean {
    return this.#following !== undefined
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  /** Moves to a session, or to a new one. */
  async open(id = randomBytes(4).toString('hex')): Promise<void> {
    const found = await this.client.view(id, { turns: 1 }).catch((error: unknown) => {
      if (!hasCode(error, 'not_found')) throw error
    })
    this.close()
    this.id = id
    if (found) await this.#follow()
    else this.#changed()
  }

  /** Makes the session if it is new. */
  async begin(): Promise<LiveSession> {
    if (this.#following) return this.#following.live
    if (this.info.sessionId === undefined) {
      await this.client.create({ id: this.id, ...this.#fields }).catch((error: unknown) => {
        if (!hasCode(error, 'already_exists')) throw error
      })
    }
    return this.#follow()
  }

  async send(
    text: string,
    how: Pick<MessageInput, 'id' | 'whileBusy' | 'reportsTyping' | 'now' | 'internal'>,
  ): Promise<void> {
    await (await this.begin()).send({ text, ...how, whileBusy: how.whileBusy ?? this.whileBusy })
  }

  /** What is open right now. The stream may be a moment behind the last command. */
  async current(): Promise<SessionView> {
    if (!this.exists) refuse('wrong_state', 'Nothing has been sent in this session yet.')
    return this.client.view(this.id, { turns: 1 })
  }

  /** Closes one's own open batch, if there is one. */
  async sendNow(): Promise<void> {
    if (!this.exists) return
    const view = await this.current()
    const { name } = readerOf(view, this.info.person)
    const waiting = view.messages.findLast(({ state, author }) => state === 'batching' && author === name)
    if (!waiting) return
    await this.client.release(this.id, waiting.id).catch((error: unknown) => {
      // Its timer was quicker.
      if (!hasCode(error, 'wrong_state')) throw error
    })
  }

  /** Resolves to true once the snapshot meets the condition, or to false if that takes too long. */
  until(isMet: (snapshot: SessionSnapshot) => boolean, limitMs?: number): Promise<boolean> {
    return new Promise((resolve) => {
      const finish = (wasMet: boolean): void => {
        clearTimeout(timer)
        stop()
        resolve(wasMet)
      }
      const timer = limitMs === undefined ? undefined : setTimeout(finish, limitMs, false)
      const stop = this.onChange(() => isMet(this.snapshot) && finish(true))
      if (isMet(this.snapshot)) finish(true)
    })
  }

  /** Resolves to the refusal once the server no longer lets this person follow the session. */
  async shutOut(): Promise<Error | null> {
    await this.until(({ connection }) => connection === 'failed')
    return this.snapshot.error
  }

  close(): void {
    this.#following?.stop()
    this.#following = undefined
  }

  async #follow(): Promise<LiveSession> {
    const live = this.client.follow(this.id, { turns: TURNS_SHOWN })
    this.#following = { live, stop: live.subscribe(() => this.#changed()) }
    await this.until(({ connection }) => connection !== 'connecting')
    return live
  }

  #changed(): void {
    for (const listener of this.#listeners) listener()
  }
}
