import type { Command } from '../core/decide.ts'
import { refuse } from '../core/errors.ts'
import type { SessionEvent } from '../core/events/index.ts'
import type { SessionState } from '../core/state.ts'
import type { Person } from '../core/vocabulary.ts'
import type { Environment } from './environment.ts'
import { identifier, type MessageInput, parseInput } from './inputs.ts'
import type { Origin } from './plugin.ts'
import { checkMessage, type Receipt, send } from './sending.ts'
import type { Session } from './session.ts'
import { Sessions } from './sessions.ts'

/** The few operations that every public method, and every plugin, is built from. */
export class Engine {
  readonly env: Environment
  readonly sessions: Sessions
  #closing: Promise<void> | undefined

  constructor(env: Environment) {
    this.env = env
    this.sessions = new Sessions(env)
  }

  /** Runs a task with a session that may not exist yet. */
  async open<Value>(sessionId: string, task: (session: Session) => Value | Promise<Value>): Promise<Value> {
    return this.sessions.use(
      this.sessions.peek(sessionId)?.id ?? parseInput(identifier, sessionId, 'The session id'),
      task,
    )
  }

  /** Runs a task with a session that must exist. */
  use<Value>(sessionId: string, task: (session: Session) => Value | Promise<Value>): Promise<Value> {
    return this.open(sessionId, (session) =>
      session.committed.seq > 0 ? task(session) : refuse('not_found', `There is no session "${sessionId}".`),
    )
  }

  state(sessionId: string): Promise<SessionState | undefined> {
    return this.open(sessionId, ({ committed }) => (committed.seq > 0 ? committed : undefined))
  }

  /** Decides commands in the order that they were given, and resolves after the commit. */
  dispatch(sessionId: string, command: Command): Promise<SessionEvent[]> {
    return this.open(sessionId, async (session) => {
      const { committed } = await session.inOrder(() => ({ committed: session.dispatch(command) }))
      return committed
    })
  }

  async receive(sessionId: string, input: MessageInput, by: Person, origin?: Origin): Promise<Receipt> {
    const message = checkMessage(this.env.config, input, by)
    return this.open(sessionId, (session) => send(session, message, origin))
  }

  erase(sessionId: string): Promise<void> {
    const { store, plugins, agent, hub } = this.env
    return this.use(sessionId, (session) =>
      this.sessions.erase(session, async () => {
        for (const plugin of plugins.all) await plugin.erasing?.(sessionId)
        await agent.forget?.(sessionId)
        await store.erase(sessionId)
        hub.erased(sessionId)
      }),
    )
  }

  close(graceMs: number): Promise<void> {
    this.#closing ??= this.#shutDown(graceMs)
    return this.#closing
  }

  async #shutDown(graceMs: number): Promise<void> {
    const { plugins, hub, agent, store, duties } = this.env
    try {
      await this.sessions.close(graceMs)
      duties.hold([])
      await plugins.close()
      hub.close()
      await agent.close?.()
    } finally {
      await store.close()
    }
  }
}
