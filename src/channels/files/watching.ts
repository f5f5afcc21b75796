import { type FSWatcher, watch } from 'node:fs'
import type { Clock } from '../../runtime/clock.ts'
import { sleep } from '../../runtime/clock.ts'
import type { Responses } from './responses.ts'

/** Network and container mounts send no events, so the folder is also listed this often while a response may come. */
const SWEEP_MS = 5000
const IDLE_SWEEP_MS = 10 * 60_000
/** A save is several events. */
const GATHER_MS = 50

/** Scans the folder whenever it changes, and when a file has been still for long enough. */
export class Watcher {
  readonly #path: string
  readonly #clock: Clock
  #nudged = new AbortController()

  constructor(path: string, clock: Clock) {
    this.#path = path
    this.#clock = clock
  }

  /** Has the folder scanned now. */
  nudge(): void {
    this.#nudged.abort()
  }

  async run(scan: Responses['scan'], signal: AbortSignal): Promise<void> {
    const nudge = (): void => this.nudge()
    let watcher: FSWatcher | undefined
    signal.addEventListener('abort', nudge)
    try {
      while (!signal.aborted) {
        this.#nudged = new AbortController()
        // A watcher goes deaf when its folder is replaced, so each round has a new one.
        watcher?.close()
        watcher = this.#watch()
        const { stillAtMs, isAwaiting } = await scan()
        const sweepMs = isAwaiting ? SWEEP_MS : IDLE_SWEEP_MS
        const waitMs = stillAtMs === undefined ? sweepMs : stillAtMs - this.#clock.elapsed()
        await sleep(this.#clock, waitMs, this.#nudged.signal, isAwaiting ? undefined : { background: true })
        if (this.#nudged.signal.aborted) await sleep(this.#clock, GATHER_MS, signal)
      }
    } finally {
      watcher?.close()
      signal.removeEventListener('abort', nudge)
    }
  }

  #watch(): FSWatcher | undefined {
    try {
      return watch(this.#path, { persistent: false }, () => this.nudge()).on('error', () => this.nudge())
    } catch {
      // The folder is missing, or the system has no watches left. The sweep still finds every file.
      return undefined
    }
  }
}
