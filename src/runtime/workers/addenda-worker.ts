import type { WorkOf } from '../../core/work.ts'
import { traceOf } from '../log.ts'
import type { Session } from '../session.ts'
import { Worker } from './worker.ts'

/** The last resort against a plugin that hangs. It keeps shorter limits of its own. */
const TIME_LIMIT_MS = 30_000

/** Asks for a finished reply's addenda. Whatever goes wrong costs the addenda, never the turn. */
export class AddendaWorker extends Worker {
  readonly #work: WorkOf<'addenda'>
  #cancelLimit: (() => void) | undefined

  constructor(session: Session, work: WorkOf<'addenda'>) {
    super(session)
    this.#work = work
  }

  start(): void {
    void this.#run()
  }

  protected override release(): void {
    this.#cancelLimit?.()
  }

  async #run(): Promise<void> {
    const { plugins, clock, log } = this.session.env
    const none = { type: 'addenda_written', turnId: this.#work.turn.id, stepCount: this.#work.stepCount } as const
    this.#cancelLimit = clock.after(TIME_LIMIT_MS, () => this.giveUp(none))
    try {
      const appendix = await plugins.all.find(({ addenda }) => addenda)?.addenda?.(this.session.committed, this.signal)
      this.finish({ ...none, appendix })
    } catch (error) {
      if (this.isRunning) log.warn({ sessionId: this.session.id, ...traceOf(error) }, 'Addenda could not be written.')
      this.finish(none)
    }
  }
}
