import { isAwaited } from '../../core/addenda.ts'
import type { Command } from '../../core/decide.ts'
import type { WorkOf } from '../../core/work.ts'
import { traceOf } from '../log.ts'
import type { Session } from '../sessions/session.ts'
import { Worker } from './worker.ts'

/** The last resort against a plugin that hangs. It is on top of the model's own limit. */
const GRACE_MS = 30_000

/** Asks for a finished reply's addenda. Whatever goes wrong costs the addenda, never the turn. */
export class AddendaWorker extends Worker {
  readonly #none: Command<'addenda_written'>
  /** If so, no model is asked, and the rest is quick. */
  readonly #wasAwaited: boolean
  #cancelLimit: (() => void) | undefined

  constructor(session: Session, work: WorkOf<'addenda'>) {
    super(session)
    this.#none = { type: 'addenda_written', turnId: work.turn.id, stepCount: work.stepCount }
    this.#wasAwaited = isAwaited(session.committed)
  }

  start(): void {
    void this.#run()
  }

  override observe(): void {
    if (!this.#wasAwaited && isAwaited(this.session.committed)) this.giveUp(this.#none)
  }

  protected override release(): void {
    this.#cancelLimit?.()
  }

  async #run(): Promise<void> {
    const { plugins, clock, config, log } = this.session.env
    const none = this.#none
    this.#cancelLimit = clock.after(config.addenda.modelTimeMs + GRACE_MS, () => this.giveUp(none))
    try {
      const appendix = await plugins.all.find(({ addenda }) => addenda)?.addenda?.(this.session.committed, this.signal)
      this.finish({ ...none, appendix }, () => appendix?.records ?? [])
    } catch (error) {
      if (this.isRunning) log.warn({ sessionId: this.session.id, ...traceOf(error) }, 'Addenda could not be written.')
      this.finish(none)
    }
  }
}
