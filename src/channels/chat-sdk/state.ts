import { randomUUID } from 'node:crypto'
import type { Lock, QueueEntry, StateAdapter } from 'chat'
import { asJson } from '../../stores/store.ts'
import type { ChannelContext, Records } from '../channel.ts'
import { keyOf } from '../records.ts'
import { KeyedQueue } from '../waiting.ts'
import type { Deliveries, Delivery, StateItem } from './delivery.ts'

const SWEEP_EVERY_MS = 60 * 60_000

/** An adapter's state, in the channel's records. Those have no compare-and-set, so a lock holds on one server only. */
export class AdapterState implements StateAdapter {
  readonly #context: ChannelContext
  readonly #records: Records<StateItem>
  readonly #deliveries: Deliveries
  readonly #queue = new KeyedQueue()
  readonly #locks = new Map<string, Lock>()
  #sweptMs = Number.NEGATIVE_INFINITY

  constructor(context: ChannelContext, deliveries: Deliveries) {
    this.#context = context
    this.#records = context.records('state')
    this.#deliveries = deliveries
  }

  /**
   * Stores what the adapter wrote during a delivery. If that failed, claims and whatever expires are left out, since
   * they would make the adapter drop the redelivery. The rest may be a token that it has just been given.
   */
  async commit({ writes, strangers, hasFailed }: Delivery): Promise<void> {
    for (const [key, item] of writes) {
      const isMarker = item?.isClaim || item?.expiresMs !== undefined
      const isOfStranger = [...strangers].some((id) => item?.isClaim || JSON.stringify(item).includes(id))
      if (!(hasFailed && isMarker) && !isOfStranger) await this.#store(key, item)
    }
  }

  async #store(key: string, item: StateItem | null): Promise<void> {
    await (item ? this.#records.put(keyOf(key), item) : this.#records.delete(keyOf(key)))
    const nowMs = this.#context.clock.elapsed()
    if (nowMs - this.#sweptMs < SWEEP_EVERY_MS) return
    this.#sweptMs = nowMs
    // What is left over is swept the next time.
    this.#sweep().catch(() => {})
  }

  async #sweep(): Promise<void> {
    for (const { key } of (await this.#records.all()).filter((item) => this.#isExpired(item))) {
      const item = await this.#records.get(keyOf(key))
      if (item && this.#isExpired(item)) await this.#records.delete(keyOf(key))
    }
  }

  #isExpired({ expiresMs = Number.POSITIVE_INFINITY }: StateItem): boolean {
    return expiresMs <= this.#context.clock.now()
  }

  async #write(key: string, item: StateItem | null): Promise<void> {
    const delivery = this.#deliveries.current
    if (delivery) delivery.writes.set(key, item)
    else await this.#store(key, item)
  }

  #item(key: string, value: unknown, ttlMs?: number): StateItem {
    return { key, value: asJson(value ?? null), ...(ttlMs && { expiresMs: this.#context.clock.now() + ttlMs }) }
  }

  async get<Value>(key: string): Promise<Value | null> {
    const delivery = this.#deliveries.current
    const reading = delivery?.writes.has(key) ? delivery.writes.get(key) : this.#records.get(keyOf(key))
    if (reading instanceof Promise) delivery?.waitFor(reading, true)
    const item = await reading
    return item && !this.#isExpired(item) ? (structuredClone(item.value) as Value) : null
  }

  set(key: string, value: unknown, ttlMs?: number): Promise<void> {
    return this.#write(key, this.#item(key, value, ttlMs))
  }

  delete(key: string): Promise<void> {
    return this.#write(key, null)
  }

  setIfNotExists(key: string, value: unknown, ttlMs?: number): Promise<boolean> {
    return this.#queue.run(key, async () => {
      if ((await this.get(key)) !== null) return false
      await this.#write(key, { ...this.#item(key, value, ttlMs), isClaim: true })
      return true
    })
  }

  async getList<Value>(key: string): Promise<Value[]> {
    return (await this.get<Value[]>(key)) ?? []
  }

  appendToList(key: string, value: unknown, options: { maxLength?: number; ttlMs?: number } = {}): Promise<void> {
    const { maxLength = 0, ttlMs } = options
    return this.#queue.run(key, async () =>
      this.set(key, [...(await this.getList(key)), value].slice(-maxLength), ttlMs),
    )
  }

  async acquireLock(threadId: string, ttlMs: number): Promise<Lock | null> {
    const nowMs = this.#context.clock.now()
    if ((this.#locks.get(threadId)?.expiresAt ?? 0) > nowMs) return null
    const lock = { threadId, token: randomUUID(), expiresAt: nowMs + ttlMs }
    this.#locks.set(threadId, lock)
    return lock
  }

  async extendLock({ threadId, token }: Lock, ttlMs: number): Promise<boolean> {
    const held = this.#locks.get(threadId)
    if (held?.token === token) held.expiresAt = this.#context.clock.now() + ttlMs
    return held?.token === token
  }

  async releaseLock({ threadId, token }: Lock): Promise<void> {
    if (this.#locks.get(threadId)?.token === token) this.#locks.delete(threadId)
  }

  async forceReleaseLock(threadId: string): Promise<void> {
    this.#locks.delete(threadId)
  }

  isSubscribed(threadId: string): Promise<boolean> {
    return this.#context.isKnown(threadId)
  }

  // The store is open already, and a thread is followed for as long as it has a session.
  async connect(): Promise<void> {}
  async disconnect(): Promise<void> {}
  async subscribe(): Promise<void> {}
  async unsubscribe(): Promise<void> {}

  // Only the `Chat` class queues messages. Here they wait in their session.
  enqueue(): Promise<number> {
    return Promise.reject(new Error("Turnwise keeps no queue in an adapter's state."))
  }

  async dequeue(): Promise<QueueEntry | null> {
    return null
  }

  async queueDepth(): Promise<number> {
    return 0
  }
}
