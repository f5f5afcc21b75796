import { hasCode } from '../../core/errors.ts'
import { deferred, sleep } from '../../runtime/clock.ts'
import { traceOf } from '../../runtime/log.ts'
import type { ChannelsEnv } from '../env.ts'
import { sendable } from '../sessions/restores.ts'
import { OutboxAttempt } from './attempt.ts'
import { Delays } from './delays.ts'
import { attemptDelivery } from './delivering.ts'
import { inOrder, isOngoing, laneOf, type OutboxEntry, sendsKeyOf, subjectsOf, threadLaneOf } from './entries.ts'
import { channelFor, notifyFromMs } from './escalation.ts'
import { Rates } from './rates.ts'
import type { EntryCache } from './sends.ts'
import { ChannelPlaces, channelsWrittenBy } from './slots.ts'

const OUTBOX_RETRY_MS = 5000
/** Each reading takes in the whole outbox, so a long one earns a rest, which caps its share of the processor. */
const ENTRIES_PER_REST_MS = 20
/** Active hours go by the clock, which may be set while an entry waits for them. */
const CLOCK_CHECK_MS = 60_000
const NEVER = Number.POSITIVE_INFINITY

/** Attempts each entry when it is due, for as long as this server leads. It keeps nothing that a restart would miss. */
export class OutboxScheduler {
  readonly #env: ChannelsEnv
  readonly #signal: AbortSignal
  readonly #rates: Rates
  readonly #caches = new Map<string, EntryCache>()
  readonly #delays: Delays
  /** Each attempt that is under way, with the lane and the subjects that it holds. */
  readonly #running = new Map<Promise<void>, string[]>()
  readonly #slots = new ChannelPlaces()
  #restMs = 0

  constructor(env: ChannelsEnv, signal: AbortSignal) {
    this.#env = env
    this.#signal = signal
    this.#delays = new Delays(env.host.clock)
    this.#rates = new Rates(env.host.clock)
  }

  async run(): Promise<void> {
    const { clock, log } = this.#env.host
    const wake = (): void => this.#env.wake()
    this.#signal.addEventListener('abort', wake, { once: true })
    while (!this.#signal.aborted) {
      const woken = Promise.withResolvers<void>()
      this.#env.wake = woken.resolve
      const nextMs = await this.#startDue().catch((error: unknown) => {
        log.error(traceOf(error), 'The outbox could not be read.')
        return clock.elapsed() + OUTBOX_RETRY_MS
      })
      const cancel = nextMs === NEVER ? undefined : clock.after(nextMs - clock.elapsed(), woken.resolve)
      await woken.promise
      cancel?.()
      // Changes that come together share one reading.
      if (this.#restMs > 0) await sleep(clock, this.#restMs, this.#signal)
      await deferred(clock)
    }
    await Promise.all(this.#running.keys())
  }

  /** Starts the first entry of each lane if it is due, and gives the elapsed time at which the next one will be. */
  async #startDue(): Promise<number> {
    const { clock } = this.#env.host
    // Taken before the reading, which may still show an entry that ends meanwhile.
    const held = new Set([...this.#running.values()].flat())
    const entries = (await this.#env.outbox.all()).sort((a, b) => a.atMs - b.atMs || a.seq - b.seq)
    this.#restMs = Math.floor(entries.length / ENTRIES_PER_REST_MS)
    this.#delays.track(entries)
    const cached = new Set(entries.map(sendsKeyOf))
    for (const key of this.#caches.keys()) if (!cached.has(key)) this.#caches.delete(key)
    const lanes = Map.groupBy(await sendable(this.#env, entries), laneOf)
    const quietMsByZone = new Map<string, number>()
    let nextMs = NEVER
    for (const lane of lanes.values()) {
      const entry = lane.reduce((first, other) => (inOrder(other, first) < 0 ? other : first))
      if (isOngoing(entry) && lanes.has(threadLaneOf(entry))) continue
      const claims = [isOngoing(entry) ? threadLaneOf(entry) : laneOf(entry), ...subjectsOf(entry)]
      if (claims.some((claim) => held.has(claim))) continue
      const zone = this.#zoneToWaitIn(entry, lane)
      if (zone !== undefined && !quietMsByZone.has(zone))
        quietMsByZone.set(zone, Math.min(notifyFromMs(this.#env, zone) - clock.now(), CLOCK_CHECK_MS))
      const nowMs = clock.elapsed()
      const dueMs = Math.max(this.#delays.dueOf(entry), nowMs + ((zone && quietMsByZone.get(zone)) || 0))
      if (dueMs > nowMs) nextMs = Math.min(nextMs, dueMs)
      else if (await this.#startIfRoom(entry, claims)) for (const claim of claims) held.add(claim)
    }
    return nextMs
  }

  /** Whose active hours the entry waits for, if any. What nobody asked for goes early if a reply is behind it. */
  #zoneToWaitIn(entry: OutboxEntry, lane: readonly OutboxEntry[]): string | undefined {
    const { task, activeIn } = entry
    if (task.kind !== 'escalate') return lane.every((each) => each.activeIn) ? activeIn : undefined
    return channelFor(this.#env, entry, task.subject)?.silent ? undefined : this.#env.host.config.timeZone
  }

  async #startIfRoom(entry: OutboxEntry, claims: string[]): Promise<boolean> {
    const { clock, log } = this.#env.host
    const cache = this.#caches.get(sendsKeyOf(entry)) ?? {}
    this.#caches.set(sendsKeyOf(entry), cache)
    const channels = await channelsWrittenBy(this.#env, entry, cache)
    const freeSlots = this.#signal.aborted ? undefined : this.#slots.take(entry, channels)
    if (!freeSlots) return false
    const running = attemptDelivery(new OutboxAttempt(this.#env, this.#signal, this.#rates, entry, cache), entry)
      .then((againMs) => (againMs === undefined ? undefined : this.#delays.repeat(entry, againMs)))
      .catch((error: unknown) => {
        if (!this.#signal.aborted && !hasCode(error, 'closed'))
          log.error(traceOf(error), 'The outbox could not be written.')
        return sleep(clock, OUTBOX_RETRY_MS, this.#signal)
      })
      .finally(() => {
        this.#running.delete(running)
        freeSlots()
        this.#env.wake()
      })
    this.#running.set(running, claims)
    return true
  }
}
