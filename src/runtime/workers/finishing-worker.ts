import { type FinishedReply, isNextInputWaiting } from '../../core/turns/finishing.ts'
import type { WorkOf } from '../../core/work.ts'
import type { Command } from '../../extended-core.ts'
import { traceOf } from '../log.ts'
import { Worker } from './worker.ts'
import type { WorkerSession } from './worker-session.ts'

/** Lets a plugin add to a finished reply. Whatever goes wrong costs the addition, never the turn. */
export class FinishingWorker extends Worker {
  readonly #reply: FinishedReply
  readonly #leaveAsIs: Command
  /** If so, the plugin knows that it must be quick. */
  readonly #wasInputWaiting: boolean
  #cancelLimit: (() => void) | undefined

  constructor(session: WorkerSession, { reply }: WorkOf<'finishing'>) {
    super(session)
    this.#reply = reply
    this.#leaveAsIs = { type: 'reply_left_as_is', ...reply }
    this.#wasInputWaiting = isNextInputWaiting(session.committed)
  }

  start(): void {
    void this.#run()
  }

  override observe(): void {
    if (!this.#wasInputWaiting && isNextInputWaiting(this.session.committed)) this.giveUp(this.#leaveAsIs)
  }

  protected override release(): void {
    this.#cancelLimit?.()
  }

  async #run(): Promise<void> {
    const { plugins, clock, log } = this.session.env
    const { finisher } = plugins
    if (finisher) this.#cancelLimit = clock.after(finisher.timeLimitMs, () => this.giveUp(this.#leaveAsIs))
    try {
      const finishing = await finisher?.finish(this.session.committed, this.#reply, this.signal)
      this.finish(finishing?.command ?? this.#leaveAsIs, () => finishing?.records ?? [])
    } catch (error) {
      if (this.isRunning)
        log.warn({ sessionId: this.session.id, ...traceOf(error) }, 'A plugin could not add to a reply.')
      this.finish(this.#leaveAsIs)
    }
  }
}
