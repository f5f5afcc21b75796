import type { Adapter, WebhookOptions } from 'chat'
import { causeOf } from '../../core/errors.ts'
import { sleep } from '../../runtime/clock.ts'
import { ChannelError } from '../channel-error.ts'
import { backoffMs, unlessAborted } from '../waiting.ts'
import type { Bridge } from './bridge.ts'
import { Deliveries, Delivery } from './delivery.ts'
import { called } from './errors.ts'
import { Hearing } from './hearing.ts'
import { History } from './history.ts'
import { chatInstance } from './instance.ts'
import { AdapterState } from './state.ts'

/** The longest that a timer can run, which is 24 days. The gateway is then opened anew. */
const GATEWAY_TIME_MS = 2 ** 31 - 1
/** An adapter doesn't say when its gateway is open or has had a gap, so the history is read soon, and then now and again. */
const FIRST_SWEEP_GAPS_MS = [2000, 8000, 50_000]
const SWEEP_GAP_MS = 300_000
const WEBHOOK_TIME_MS = 90_000
const UNDELIVERED_SHOWN_MS = 60 * 60_000

/** The members by which Chat SDK's adapters listen. They are no part of its `Adapter` type. */
interface Listener {
  startGatewayListener?(options: WebhookOptions, durationMs: number, signal: AbortSignal): Promise<Response>
  startPolling?(options?: unknown): Promise<void>
  stopPolling?(): Promise<void>
}

export const listens = (adapter: Adapter & Listener): boolean =>
  adapter.startGatewayListener !== undefined || adapter.startPolling !== undefined

/** Lets an adapter hear its service: by webhook on any server, and by gateway or polling on the one that listens. */
export class AdapterConnection {
  readonly history: History | undefined
  readonly #bridge: Bridge
  readonly #adapter: Adapter & Listener
  readonly #deliveries = new Deliveries()
  readonly #state: AdapterState
  readonly #hearing: Hearing
  /** Set if the adapter wanted to poll. */
  #polling: { options: unknown } | undefined
  /** Set while a gateway is open. */
  #gateway: AbortSignal | undefined
  #cancelClearing: (() => void) | undefined

  constructor(bridge: Bridge) {
    this.#bridge = bridge
    this.#adapter = bridge.adapter
    this.#state = new AdapterState(bridge.context, this.#deliveries)
    this.#hearing = new Hearing(bridge, this.#state, this.#deliveries)
    this.history = bridge.profile.textInHistory && new History(bridge, this.#hearing)
  }

  /** An adapter that polls starts to in `initialize`, which runs on every server, so that call is put off until `listen`. */
  async start(): Promise<void> {
    const adapter = this.#adapter
    const { startPolling } = adapter
    if (startPolling)
      adapter.startPolling = async (options) => {
        this.#polling = { options }
      }
    const parts = { state: this.#state, hearing: this.#hearing, history: this.history, take: this.#take.bind(this) }
    try {
      await adapter.initialize(chatInstance(this.#bridge, parts))
    } finally {
      if (startPolling) adapter.startPolling = startPolling
    }
  }

  #take(work: () => Promise<void>): Promise<void> {
    const { context, name } = this.#bridge
    const delivery = this.#deliveries.current
    // A webhook is delivered again and a poll repeated, but a gateway leaves that to us.
    const gateway = delivery ? undefined : this.#gateway
    const attempt = async (): Promise<void> => {
      for (let failures = 1; ; failures++) {
        try {
          await work()
          return context.setProblem('take', null)
        } catch (error) {
          context.setProblem('take', `The channel "${name}" cannot take a message. ${causeOf(error)}`)
          if (gateway) await sleep(context.clock, backoffMs(failures, error), gateway)
          if (!gateway || gateway.aborted) throw error
        }
      }
    }
    const task = attempt()
    delivery?.waitFor(task, true)
    // Most adapters drop the promise.
    task.catch(() => {})
    return task
  }

  /** Gives the adapter's answer only once all that it started has ended, and all that it heard is committed. */
  async webhook(request: Request): Promise<Response> {
    const delivery = new Delivery()
    const copy = this.#bridge.profile.undelivered && request.body ? request.clone() : undefined
    const handle = async (): Promise<Response> => {
      const waitUntil = (task: Promise<unknown>): void => delivery.waitFor(task, false)
      const response = await this.#adapter.handleWebhook(request, { waitUntil })
      await delivery.settled()
      return response
    }
    const handling = this.#deliveries.run(delivery, handle)
    const response = await unlessAborted(handling, AbortSignal.timeout(WEBHOOK_TIME_MS)).catch(() => undefined)
    delivery.isOver = true
    const isStored = response !== undefined && !delivery.hasFailed
    delivery.hasFailed = !isStored || !response.ok
    const isKept = await this.#state.commit(delivery).then(
      () => true,
      () => false,
    )
    if (!isStored || !isKept) return new Response('The event could not be taken. Deliver it again.', { status: 503 })
    if (response.ok && copy) this.#showUndelivered(await copy.json())
    return response
  }

  #showUndelivered(body: unknown): void {
    const { context, profile } = this.#bridge
    const problem = profile.undelivered?.(body)
    if (problem === undefined) return
    context.setProblem('deliver', problem)
    this.#cancelClearing?.()
    const clear = (): void => context.setProblem('deliver', null)
    this.#cancelClearing = context.clock.after(UNDELIVERED_SHOWN_MS, clear, { background: true })
  }

  async listen(signal: AbortSignal): Promise<void> {
    if (this.#adapter.startGatewayListener) return this.#listenOnGateway(signal)
    if (!this.#polling) return
    try {
      await called(this.#bridge, async () => this.#adapter.startPolling?.(this.#polling?.options))
      await unlessAborted(new Promise(() => {}), signal).catch(() => {})
    } finally {
      await this.#adapter.stopPolling?.()
    }
  }

  async #listenOnGateway(signal: AbortSignal): Promise<void> {
    const ended = new AbortController()
    const open = AbortSignal.any([signal, ended.signal])
    const tasks: Promise<unknown>[] = []
    this.#gateway = signal
    const sweeping = this.#keepSweeping(open)
    try {
      await this.#adapter.startGatewayListener?.({ waitUntil: (task) => tasks.push(task) }, GATEWAY_TIME_MS, open)
      await unlessAborted(Promise.allSettled(tasks), signal).catch(() => {})
    } finally {
      ended.abort()
      await sweeping
    }
    // The adapter only logs why.
    if (!signal.aborted)
      throw new ChannelError(
        "Its gateway has closed. Check the token and the app's intents, and see the adapter's log.",
      )
  }

  async #keepSweeping(signal: AbortSignal): Promise<void> {
    for (let round = 0; this.history && !signal.aborted; round++) {
      const gapMs = FIRST_SWEEP_GAPS_MS[round] ?? SWEEP_GAP_MS
      await sleep(this.#bridge.context.clock, gapMs, signal, { background: true })
      // The next round tries again.
      if (!signal.aborted) await this.history.poll(signal).catch(() => {})
    }
  }
}
