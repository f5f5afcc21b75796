import { EventEmitter, once } from 'node:events'
import type { AcpSettings } from '../../config/acp.ts'
import type { AgentHost } from '../../runtime/agent/agent.ts'
import { AcpConnection } from './connection.ts'
import { encloseLaunch, type Launch } from './launch.ts'

interface PooledProcess {
  started: Promise<AcpConnection>
  /** Set once it has started. */
  connection?: AcpConnection
  /** Set while no step uses the process. */
  idleTimer?: NodeJS.Timeout
}

/** A process for each active session, so that a crash or a forced stop in one never touches another. */
export class Pool {
  readonly #launch: Launch
  readonly #settings: AcpSettings
  readonly #host: AgentHost
  /** The longest unused comes first. A symbol is the key of a process that serves one step only. */
  readonly #processes = new Map<string | symbol, PooledProcess>()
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
    work: (connection: AcpConnection) => Promise<void>,
  ): Promise<void> {
    signal.throwIfAborted()
    let pooled = this.#take(key)
    for (; !pooled; pooled = this.#take(key)) {
      await once(this.#changes, 'room', { signal })
      signal.throwIfAborted()
    }
    try {
      pooled.connection = await pooled.started
      await pooled.connection.open(earlierId)
      this.#hasStartedOnce = true
      this.#changes.emit('room')
      await work(pooled.connection)
    } finally {
      this.#giveBack(key, pooled)
    }
  }

  async forget(key: string): Promise<void> {
    await this.#processes.get(key)?.connection?.erase()
    await this.#drop(key)
  }

  async close(): Promise<void> {
    for (const key of this.#processes.keys()) void this.#drop(key)
    await Promise.all(this.#ending)
  }

  #take(key: string | symbol): PooledProcess | undefined {
    const own = this.#processes.get(key)
    if (own && !own.idleTimer) return undefined
    if (own?.connection && !own.connection.isClosed && !own.connection.isStale) {
      clearTimeout(own.idleTimer)
      own.idleTimer = undefined
      return own
    }
    void this.#drop(key)
    // An agent may set up its database at its first start, and opencode fails if two do that at once.
    if (!this.#hasStartedOnce && this.#processes.size > 0) return undefined
    if (this.#processes.size >= this.#settings.processes) {
      const [idleKey] = [...this.#processes].find(([, { idleTimer }]) => idleTimer) ?? []
      if (idleKey === undefined) return undefined
      void this.#drop(idleKey)
    }
    const pooled = { started: this.#start() }
    this.#processes.set(key, pooled)
    return pooled
  }

  async #start(): Promise<AcpConnection> {
    return new AcpConnection(this.#launch, await encloseLaunch(this.#launch, false), this.#settings, this.#host.log)
  }

  #giveBack(key: string | symbol, pooled: PooledProcess): void {
    if (this.#processes.get(key) !== pooled) return
    if (typeof key === 'symbol' || !pooled.connection || pooled.connection.isClosed) return void this.#drop(key)
    pooled.idleTimer = setTimeout(() => this.#drop(key), this.#settings.idleTimeMs)
    this.#processes.delete(key)
    this.#processes.set(key, pooled)
    this.#changes.emit('room')
  }

  async #drop(key: string | symbol): Promise<void> {
    const pooled = this.#processes.get(key)
    if (!pooled) return
    this.#processes.delete(key)
    clearTimeout(pooled.idleTimer)
    const ended = pooled.started.then(
      (connection) => connection.close(),
      () => {},
    )
    this.#ending.add(ended)
    this.#changes.emit('room')
    await ended
    this.#ending.delete(ended)
  }
}
