import { EventEmitter, once } from 'node:events'
import type { AcpSettings } from '../../config/acp.ts'
import type { AgentHost } from '../../runtime/agent/agent.ts'
import { Connection } from './connection.ts'
import { encloseLaunch, type Launch } from './launch.ts'

interface Entry {
  started: Promise<Connection>
  /** Set once it has started. */
  connection?: Connection
  /** Set while no step uses the process. */
  idleTimer?: NodeJS.Timeout
}

/** A process for each active session, so that a crash or a forced stop in one never touches another. */
export class Pool {
  readonly #launch: Launch
  readonly #settings: AcpSettings
  readonly #host: AgentHost
  /** The longest unused comes first. A symbol is the key of a process that serves one step only. */
  readonly #entries = new Map<string | symbol, Entry>()
  readonly #ending = new Set<Promise<void>>()
  readonly #changes = new EventEmitter().setMaxListeners(0)
  #hasStartedOnce = false

  constructor(launch: Launch, settings: AcpSettings, host: AgentHost) {
    this.#launch = launch
    this.#settings = settings
    this.#host = host
  }

  /** Waits until the key's last step has wound down and there is room for its process, and opens its session. */
  async use(
    key: string | symbol,
    { signal, earlierId }: { signal: AbortSignal; earlierId?: string },
    work: (connection: Connection) => Promise<void>,
  ): Promise<void> {
    signal.throwIfAborted()
    let entry = this.#take(key)
    for (; !entry; entry = this.#take(key)) {
      await once(this.#changes, 'room', { signal })
      signal.throwIfAborted()
    }
    try {
      entry.connection = await entry.started
      await entry.connection.open(earlierId)
      this.#hasStartedOnce = true
      this.#changes.emit('room')
      await work(entry.connection)
    } finally {
      this.#giveBack(key, entry)
    }
  }

  async forget(key: string): Promise<void> {
    await this.#entries.get(key)?.connection?.erase()
    await this.#drop(key)
  }

  async close(): Promise<void> {
    for (const key of this.#entries.keys()) void this.#drop(key)
    await Promise.all(this.#ending)
  }

  #take(key: string | symbol): Entry | undefined {
    const own = this.#entries.get(key)
    if (own && !own.idleTimer) return undefined
    if (own?.connection && !own.connection.isClosed && !own.connection.isStale) {
      clearTimeout(own.idleTimer)
      own.idleTimer = undefined
      return own
    }
    void this.#drop(key)
    // An agent may set up its database at its first start, and opencode fails if two do that at once.
    if (!this.#hasStartedOnce && this.#entries.size > 0) return undefined
    if (this.#entries.size >= this.#settings.processes) {
      const [idleKey] = [...this.#entries].find(([, { idleTimer }]) => idleTimer) ?? []
      if (idleKey === undefined) return undefined
      void this.#drop(idleKey)
    }
    const entry = { started: this.#start() }
    this.#entries.set(key, entry)
    return entry
  }

  async #start(): Promise<Connection> {
    return new Connection(this.#launch, await encloseLaunch(this.#launch, false), this.#settings, this.#host.log)
  }

  #giveBack(key: string | symbol, entry: Entry): void {
    if (this.#entries.get(key) !== entry) return
    if (typeof key === 'symbol' || !entry.connection || entry.connection.isClosed) return void this.#drop(key)
    entry.idleTimer = setTimeout(() => this.#drop(key), this.#settings.idleTimeMs)
    this.#entries.delete(key)
    this.#entries.set(key, entry)
    this.#changes.emit('room')
  }

  async #drop(key: string | symbol): Promise<void> {
    const entry = this.#entries.get(key)
    if (!entry) return
    this.#entries.delete(key)
    clearTimeout(entry.idleTimer)
    const ended = entry.started.then(
      (connection) => connection.close(),
      () => {},
    )
    this.#ending.add(ended)
    this.#changes.emit('room')
    await ended
    this.#ending.delete(ended)
  }
}
