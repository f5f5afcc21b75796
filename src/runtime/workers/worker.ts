import type { Command } from '../../extended-core.ts'
import type { Delta } from '../../view/types.ts'
import type { Submission } from '../sessions/submission.ts'
import { type Originator, onBehalfOf } from './attribution.ts'
import type { WorkerSession } from './worker-session.ts'

const WORKER = Symbol('the worker whose signal this is')

/** All objects share this getter. One of its own would keep each step's memory until the next full collection. */
const SIGNAL: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: { [WORKER]: Worker }) {
    return this[WORKER].signal
  },
}

/** Runs one piece of work, and reports its end at most once. */
export abstract class Worker implements Originator {
  protected readonly session: WorkerSession
  #state: 'running' | 'finished' | 'aborted' = 'running'
  #controller: AbortController | undefined
  #abortReason: Error | undefined
  #onEnd: (() => void) | undefined

  constructor(session: WorkerSession) {
    this.session = session
  }

  get sessionId(): string {
    return this.session.id
  }

  get isRunning(): boolean {
    return this.#state === 'running'
  }

  get wasAborted(): boolean {
    return this.#state === 'aborted'
  }

  /** Made on first use: many steps never look at it, and it is costly. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController()
    if (this.#abortReason) this.#controller.abort(this.#abortReason)
    return this.#controller.signal
  }

  /** Gives the object this worker's `signal`, which is still made only if somebody reads it. */
  withSignal<Handle extends object>(handle: Handle & { [WORKER]?: Worker }): Handle & { signal: AbortSignal } {
    handle[WORKER] = this
    return Object.defineProperty(handle, 'signal', SIGNAL) as Handle & { signal: AbortSignal }
  }

  abstract start(): void

  /** Called after each commit while it runs. */
  observe(): void {}

  failOnStray(_cause: string): void {}

  /** Hands what it has streamed to the log. */
  flush(): void {}

  streamed(): Delta[] {
    return []
  }

  abort(): void {
    if (!this.isRunning) return
    this.#end('aborted')
    this.#signalAbort(new DOMException('The work was stopped.', 'AbortError'))
  }

  ended(): Promise<void> {
    return new Promise((resolve) => {
      if (this.isRunning) this.#onEnd = resolve
      else resolve()
    })
  }

  /** Frees its timers and slots. */
  protected release(): void {}

  protected finish(report: Command, records?: Submission['records']): void {
    if (!this.isRunning) return
    this.flush()
    this.#end('finished')
    this.session.tell(report, records)
  }

  /** Ends work that is still going on, such as one past its time limit. */
  protected giveUp(report: Command): void {
    if (!this.isRunning) return
    this.finish(report)
    this.#signalAbort(new DOMException('The work was given up.', 'TimeoutError'))
  }

  #end(state: 'finished' | 'aborted'): void {
    this.#state = state
    this.release()
    this.#onEnd?.()
  }

  #signalAbort(reason: Error): void {
    this.#abortReason = reason
    onBehalfOf(this, () => this.#controller?.abort(reason))
  }
}
