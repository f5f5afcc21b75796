import { causeOf } from '../../core/errors.ts'
import type { Cluster } from '../../stores/cluster.ts'
import { repeat } from '../clock.ts'
import type { Environment } from '../environment.ts'

/** With the poll, another process carries on within 7 s of this one's death. */
const LEASE_MS = 6000
const RENEW_EVERY_MS = 1000

interface LeaseObserver {
  /** A renewal has failed. The lease may outlast that. */
  unreachable(): void
  lost(): void
}

/** Keeps this process's lease, and gives up its work no later than the store could hand it to another. */
export class Lease {
  readonly #env: Environment
  readonly #cluster: Cluster
  readonly #observer: LeaseObserver
  /** Undefined while there is no lease. */
  #held: { untilMs: number; cancelExpiry: () => void } | undefined
  #stopRenewing: (() => void) | undefined
  #isStopped = false

  constructor(env: Environment, cluster: Cluster, observer: LeaseObserver) {
    this.#env = env
    this.#cluster = cluster
    this.#observer = observer
  }

  /** A process that was frozen sees here that its lease is over, before any timer has told it. */
  get isHeld(): boolean {
    if (!this.isInForce) this.#lose()
    return this.#held !== undefined
  }

  /** The same without giving anything up, so that it can be asked in the middle of a decision. */
  get isInForce(): boolean {
    return this.#held !== undefined && this.#env.clock.now() < this.#held.untilMs
  }

  async start(): Promise<void> {
    const { clock, problems } = this.#env
    await this.#keep()
    this.#stopRenewing = repeat(clock, RENEW_EVERY_MS, async () => {
      try {
        await this.#keep()
        problems.set('lease', null)
      } catch (error) {
        if (this.#isStopped) return
        problems.set('lease', `This server cannot reach its database: ${causeOf(error)}`)
        this.#observer.unreachable()
      }
    })
  }

  stop(): void {
    this.#isStopped = true
    this.#stopRenewing?.()
    this.#held?.cancelExpiry()
  }

  async #keep(): Promise<void> {
    const { clock } = this.#env
    // Counted from before the request, so that it never outlasts what the store has granted.
    const untilMs = clock.now() + LEASE_MS
    if (this.isHeld && !(await this.#cluster.renew(LEASE_MS))) this.#lose()
    if (this.#isStopped) return
    // Work that was given up is taken up again only by adoption, so a lost lease is never resumed.
    if (!this.isHeld) await this.#cluster.join(LEASE_MS)
    if (this.#isStopped) return
    this.#held?.cancelExpiry()
    this.#held = { untilMs, cancelExpiry: clock.after(untilMs - clock.now(), () => this.#lose()) }
  }

  #lose(): void {
    if (!this.#held) return
    this.#held.cancelExpiry()
    this.#held = undefined
    this.#env.log.warn({}, 'This server has lost its lease, and has aborted its work.')
    this.#observer.lost()
  }
}
