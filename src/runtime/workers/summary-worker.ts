import { causeOf } from '../../core/errors.ts'
import { everybodyIn } from '../../core/people/people.ts'
import { lastSummarizedTurn } from '../../core/turns/summary.ts'
import type { Usage } from '../../core/vocabulary.ts'
import type { WorkOf } from '../../core/work.ts'
import { mayHaveTakenEffect, readUnsummarized } from '../history/summarizing.ts'
import { parseInput, usageInput } from '../inputs.ts'
import { traceOf } from '../log.ts'
import { readAttachment } from '../messages/attachments.ts'
import { onBehalfOf } from './attribution.ts'
import { Worker } from './worker.ts'
import type { WorkerSession } from './worker-session.ts'

/** The last resort against a summarizer that hangs. A model on a laptop can need many minutes. */
const TIME_LIMIT_MS = 30 * 60_000
const LONGEST_SUMMARY = 50_000

/** Has the agent's summarizer cover old turns. Whatever goes wrong costs this summary, never a turn. */
export class SummaryWorker extends Worker {
  readonly #wantedTurn: number
  readonly #afterTurn: number
  #cancelLimit: (() => void) | undefined
  #leaveSlot: (() => void) | undefined

  constructor(session: WorkerSession, work: WorkOf<'summary'>) {
    super(session)
    this.#wantedTurn = work.throughTurn
    this.#afterTurn = lastSummarizedTurn(session.committed)
  }

  start(): void {
    this.#leaveSlot = this.session.env.summarySlots.take(() => void onBehalfOf(this, () => this.#run()))
  }

  /** A shutdown doesn't wait for it: the next start takes it up. */
  override async ended(): Promise<void> {}

  override failOnStray(cause: string): void {
    this.#fail(new Error(cause))
  }

  protected override release(): void {
    this.#cancelLimit?.()
    this.#leaveSlot?.()
  }

  async #run(): Promise<void> {
    if (!this.isRunning) return
    const { agent, store, logs, clock, config, problems } = this.session.env
    const state = this.session.committed
    this.#cancelLimit = clock.after(TIME_LIMIT_MS, () => this.#fail(new Error('It took over half an hour.')))
    try {
      if (!agent.summarizer) throw new Error('The agent no longer has a summarizer.')
      const { history, throughTurn, nextSeq } = await readUnsummarized(logs, state, this.#wantedTurn)
      const uncertain = mayHaveTakenEffect(state, history)
      let usage: Usage | undefined
      const text = await agent.summarizer.write({
        sessionId: state.id,
        people: everybodyIn(state).map((each) => ({ ...each })),
        earlier: state.summary.latest?.text,
        history,
        timeZone: config.timeZone,
        signal: this.signal,
        readAttachment: (attachment) => readAttachment(store, state.id, attachment),
        usage(used) {
          usage = parseInput(usageInput, used)
        },
      })
      if (typeof text !== 'string' || text.trim() === '') throw new Error('The summarizer gave no text.')
      if (text.length > LONGEST_SUMMARY) throw new Error(`A summary can have ${LONGEST_SUMMARY} characters at most.`)
      if (this.isRunning) problems.set('summary', null)
      const summary = { text, throughTurn, nextSeq, mayHaveTakenEffect: uncertain, usage }
      this.finish({ type: 'summarizer_returned', afterTurn: this.#afterTurn, summary })
    } catch (error) {
      this.#fail(error)
    }
  }

  #fail(error: unknown): void {
    if (!this.isRunning) return
    const { log, problems } = this.session.env
    const cause = causeOf(error)
    log.warn({ sessionId: this.session.id, ...traceOf(error) }, 'Old turns could not be summarized.')
    problems.set(
      'summary',
      `Old turns could not be summarized, so the agent may forget them until that works: ${cause}`,
    )
    this.giveUp({ type: 'summarizer_threw', afterTurn: this.#afterTurn, cause })
  }
}
