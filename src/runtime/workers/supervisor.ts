import { type Work, workOf } from '../../core/work.ts'
import type { Delta } from '../../view/types.ts'
import { onBehalfOf } from './attribution.ts'
import { FinishingWorker } from './finishing-worker.ts'
import { JudgingWorker, ScreeningWorker } from './judge-workers.ts'
import { StepWorker } from './step-worker.ts'
import { SummaryWorker } from './summary-worker.ts'
import { ToolWorker } from './tool-worker.ts'
import type { Worker } from './worker.ts'
import type { WorkerSession } from './worker-session.ts'

const keysOf = (work: readonly Work[]): string[] => work.map(({ key }) => key)

/** Keeps a session's workers in line with its state: an abort follows a decision, and a start only a commit. */
export class Supervisor {
  readonly #session: WorkerSession
  /** A worker stays here after its end, until the commit that ends its work, so that it is not started twice. */
  readonly #workers = new Map<string, Worker>()

  constructor(session: WorkerSession) {
    this.#session = session
  }

  abortStale(): void {
    if (this.#workers.size === 0) return
    const wanted = keysOf(workOf(this.#session.head))
    for (const [key, worker] of this.#workers) if (!wanted.includes(key)) worker.abort()
  }

  reconcile(): void {
    const { committed, head } = this.#session
    const work = workOf(committed)
    const committedKeys = keysOf(work)
    const stillWanted = head === committed ? committedKeys : keysOf(workOf(head))
    for (const key of this.#workers.keys()) if (!committedKeys.includes(key)) this.#workers.delete(key)
    let hasLostWork = false
    for (const each of work) {
      const worker = this.#workers.get(each.key)
      if (worker?.isRunning) worker.observe()
      else if (worker?.wasAborted === false || !stillWanted.includes(each.key)) continue
      // A step or tool was aborted for a decision that did not stand. Only the core may have it run again.
      else if (worker && (each.kind === 'step' || each.kind === 'tool')) hasLostWork = true
      else this.#start(each)
    }
    if (hasLostWork) this.#session.recover()
  }

  /** The work that is still running, or whose end is waiting to be recorded. */
  survivors(): string[] {
    return [...this.#workers].filter(([, worker]) => !worker.wasAborted).map(([key]) => key)
  }

  flush(): void {
    for (const worker of this.#workers.values()) worker.flush()
  }

  streamed(): Delta[] {
    return [...this.#workers.values()].flatMap((worker) => (worker.wasAborted ? [] : worker.streamed()))
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#workers.values()].map((worker) => worker.ended()))
  }

  abortAll(): void {
    for (const worker of this.#workers.values()) worker.abort()
  }

  #start(work: Work): void {
    const worker = createWorker(this.#session, work)
    this.#workers.set(work.key, worker)
    this.#session.env.plugins.aroundWork(this.#session.committed, work, () =>
      onBehalfOf(work.kind === 'tool' ? worker : undefined, () => worker.start()),
    )
  }
}

function createWorker(session: WorkerSession, work: Work): Worker {
  switch (work.kind) {
    case 'step':
      return new StepWorker(session, work)
    case 'tool':
      return new ToolWorker(session, work)
    case 'screening':
      return new ScreeningWorker(session, work)
    case 'judging':
      return new JudgingWorker(session, work)
    case 'finishing':
      return new FinishingWorker(session, work)
    case 'summary':
      return new SummaryWorker(session, work)
  }
}
