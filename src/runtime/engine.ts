import { causeOf, refuse, storeFailed, TurnwiseError } from '../core/errors.ts'
import { isGentleStop, isStopPhrase } from '../core/language/phrases.ts'
import type { SessionState } from '../core/state/index.ts'
import type { PersonInput, Status } from '../core/vocabulary.ts'
import type { Command, SessionEvent } from '../extended-core.ts'
import { withinTime } from './clock.ts'
import { Coordinator } from './cluster/coordinator.ts'
import type { Environment } from './environment.ts'
import { identifier, type MessageInput, parseInput } from './inputs.ts'
import { traceOf } from './log.ts'
import { checkMessage, type Origin, type Receipt } from './messages/checking.ts'
import { send } from './messages/sending.ts'
import type { Session } from './sessions/session.ts'
import { Sessions } from './sessions/sessions.ts'
import { Unloadable } from './sessions/snapshots.ts'
import { callsOff, HeldUnstored, isOutage } from './sessions/unstored-stops.ts'

const TIDYING_MS = 10_000

type Task<Value> = (session: Session) => Value | Promise<Value>

/** The few operations that every public method, and every plugin, is built from. */
export class Engine {
  readonly env: Environment
  readonly sessions: Sessions
  readonly #coordinator: Coordinator | undefined
  #closing: Promise<void> | undefined

  constructor(env: Environment) {
    const { cluster } = env.store
    this.env = env
    this.sessions = new Sessions(env, () => this.#coordinator?.lease.isInForce ?? true)
    this.#coordinator = cluster && new Coordinator(env, cluster, this.sessions, (sessionId) => this.#forget(sessionId))
  }

  /** `beforeWaking` runs when commands can be committed, and no unfinished session has been taken up yet. */
  async start(beforeWaking: () => Promise<void>): Promise<void> {
    await this.env.store.open()
    try {
      await this.#coordinator?.join()
      await beforeWaking()
      await (this.#coordinator?.startPolling() ?? this.sessions.takeUpUnfinished())
    } catch (error) {
      await this.close(0)
      throw error
    }
  }

  /** Runs a task with a session that must exist, as it is now in the store. */
  use<Value>(sessionId: string, task: Task<Value>): Promise<Value> {
    return this.#current(sessionId, (session) =>
      session.committed.seq > 0 ? task(session) : refuse('not_found', `There is no session "${sessionId}".`),
    )
  }

  state(sessionId: string): Promise<SessionState | undefined> {
    return this.#current(sessionId, ({ committed }) => (committed.seq > 0 ? committed : undefined))
  }

  settled(sessionId: string): Promise<Status> {
    // A session that this process is running cannot come to rest without its hearing of it.
    const session = this.sessions.peek(sessionId)
    return session?.owner === 'me' && session.committed.status === 'working'
      ? this.#open(sessionId, whenSettled)
      : this.use(sessionId, whenSettled)
  }

  /** Decides commands in the order that they were given, and resolves after the commit. */
  dispatch(sessionId: string, command: Command): Promise<SessionEvent[]> {
    const { quotas } = this.env
    const decided = this.#retried(sessionId, async (session) => {
      const { committed } = await session.arrivals.inOrder(async () => {
        await caughtUp(session)
        const asking = quotas.requireRoomFor(session.head, command)
        if (asking) await asking
        return { committed: session.dispatch(command) }
      })
      const events = await committed
      if ('by' in command) quotas.count(session.head, command.by, events)
      return events
    })
    return callsOff(command) ? decided.catch((error: unknown) => this.#hold(sessionId, command, error)) : decided
  }

  /** A message is tried without catching up first: if this copy is behind, the append's conflict shows it. */
  async receive(sessionId: string, input: MessageInput, by: PersonInput, origin?: Origin): Promise<Receipt> {
    const message = checkMessage(this.env, input, by)
    this.env.plugins.receiving(sessionId, message.id)
    if (!this.#coordinator) return this.#open(sessionId, (session) => send(session, message, origin))
    try {
      return await this.#open(sessionId, (session) => send(session, message, origin))
    } catch (first) {
      // A refusal may rest on a stale copy, and a commit whose answer was lost may have gone through.
      const again = this.#current(sessionId, (session) => send(session, { ...message, mayBeKnown: true }, origin))
      if (first instanceof HeldUnstored) return again.catch(() => Promise.reject(first))
      if (message.internal || !isStopPhrase(message.text, this.env.settings.stopPhrases)) return again
      const stop = { type: 'stop', by: message.by, gentle: isGentleStop(message.text) } as const
      return again.catch((error: unknown) => this.#hold(sessionId, stop, error))
    }
  }

  #hold(sessionId: string, command: Command, error: unknown): never {
    if (!isOutage(error)) throw error
    this.sessions.keepTrying(sessionId, command)
    throw new HeldUnstored(error instanceof TurnwiseError ? error : unreadable(error))
  }

  async erase(sessionId: string): Promise<void> {
    const { store, broadcaster } = this.env
    const erase = async (): Promise<void> => {
      await this.#forget(sessionId)
      await store.erase(sessionId).catch(storeFailed)
      broadcaster.erased(sessionId)
    }
    try {
      await this.use(sessionId, (session) => this.sessions.erase(sessionId, session, erase))
    } catch (error) {
      if (!(error instanceof Unloadable)) throw error
      await this.sessions.erase(sessionId, undefined, erase)
    }
  }

  close(graceMs: number): Promise<void> {
    this.#closing ??= this.#shutDown(graceMs)
    return this.#closing
  }

  #open<Value>(sessionId: string, task: Task<Value>): Promise<Value> {
    const isKnown = this.sessions.peek(sessionId) !== undefined
    try {
      return this.sessions.use(isKnown ? sessionId : parseInput(identifier, sessionId, 'The session id'), task)
    } catch (error) {
      return Promise.reject(error)
    }
  }

  #current<Value>(sessionId: string, task: Task<Value>): Promise<Value> {
    if (!this.#coordinator) return this.#open(sessionId, task)
    return this.#retried(sessionId, async (session) => {
      await caughtUp(session)
      return task(session)
    })
  }

  /** Catching up may show that the copy in memory is of no use. The task then gets a fresh one. */
  async #retried<Value>(sessionId: string, task: Task<Value>): Promise<Value> {
    try {
      return await this.#open(sessionId, task)
    } catch (error) {
      if (!(error instanceof DroppedCopy)) throw error
      return this.#open(sessionId, task)
    }
  }

  async #forget(sessionId: string): Promise<void> {
    const { plugins, agent, histories } = this.env
    histories.forget(sessionId)
    for (const plugin of plugins.all) await plugin.erasing?.(sessionId)
    await this.#tidyUp(() => agent.forget?.(sessionId))
  }

  /** An agent that hangs or throws as it tidies up must not keep a session from being erased, or the store open. */
  async #tidyUp(tidy: () => unknown): Promise<void> {
    const { clock, log } = this.env
    await withinTime(clock, TIDYING_MS, Promise.resolve().then(tidy)).catch((error: unknown) =>
      log.warn(traceOf(error), 'The agent could not tidy up.'),
    )
  }

  async #shutDown(graceMs: number): Promise<void> {
    const { plugins, broadcaster, agent, store, duties } = this.env
    try {
      await this.sessions.close(graceMs)
      duties.hold([])
      await plugins.close()
      broadcaster.close()
      await this.#tidyUp(() => agent.close?.())
    } finally {
      this.#coordinator?.stop()
      await store.close()
    }
  }
}

class DroppedCopy extends TurnwiseError {}

const unreadable = (cause: unknown): TurnwiseError =>
  new TurnwiseError('store_failed', `The store cannot be read (${causeOf(cause)}). Try again once that is mended.`, {
    cause,
  })

async function caughtUp(session: Session): Promise<void> {
  const catchingUp = session.catchUp()
  if (!catchingUp) return
  await catchingUp.catch((error: unknown) => Promise.reject(unreadable(error)))
  if (session.isClosed) throw new DroppedCopy('store_failed', 'Another server has taken this session over. Try again.')
}

/** Resolves to the session's status once that is not `working`. */
function whenSettled({ env, id, committed }: Session): Status | Promise<Status> {
  if (committed.status !== 'working') return committed.status
  return new Promise((resolve, reject) => {
    const stopListening = env.broadcaster.listen(id, {
      events(events) {
        const status = events.findLast((event) => event.type === 'status_changed')?.status
        if (status === undefined || status === 'working') return
        stopListening()
        resolve(status)
      },
      ended: (why) =>
        reject(
          why === 'erased'
            ? new TurnwiseError('not_found', 'The session was deleted.')
            : new TurnwiseError('closed', 'The runtime is closed.'),
        ),
    })
  })
}
