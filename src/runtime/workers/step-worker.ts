import { formatDuration, parseDuration } from '../../config/duration.ts'
import type { CheckedProposal } from '../../core/actions/proposals.ts'
import { causeOf } from '../../core/errors.ts'
import { unreadBatches } from '../../core/messages/live-input.ts'
import { loadOf } from '../../core/messages/load.ts'
import { personNamed } from '../../core/people/people.ts'
import type { WorkOf } from '../../core/work.ts'
import type { Delta } from '../../view/types.ts'
import { callContextOf, checkProposal } from '../agent/calls.ts'
import { TimeLimit } from '../clock.ts'
import { requestSummaryIfDue } from '../history/summarizing.ts'
import { hasDayBudget, overspentToday } from '../limits/day-budgets.ts'
import { traceOf } from '../log.ts'
import { isAloneIn, readMemory, StepMemory } from '../people/memory.ts'
import { onBehalfOf } from './attribution.ts'
import { Inbox } from './inbox.ts'
import { OutputBuffer } from './output-buffer.ts'
import { Permits } from './permits.ts'
import { createStep, type StepParts } from './step-handle.ts'
import { readPatiently } from './store-reads.ts'
import { Worker } from './worker.ts'
import type { WorkerSession } from './worker-session.ts'

/** Calls the agent for one step. */
export class StepWorker extends Worker {
  readonly #parts: StepParts
  readonly #limit: TimeLimit
  #leaveSlot: (() => void) | undefined
  #leaveRoom: (() => void) | undefined
  #hasBegun = false

  constructor(session: WorkerSession, work: WorkOf<'step'>) {
    super(session)
    const { agent, config, clock } = session.env
    const stepId = work.step.id
    const inbox = new Inbox(session, this, {
      unread: (state) => (work.round.id === work.turn.id ? unreadBatches(state) : []),
      claim: (messageIds) => ({ type: 'step_took_input', stepId, messageIds }),
    })
    const buffer = new OutputBuffer(session)
    this.#parts = {
      session,
      worker: this,
      work,
      inbox,
      buffer,
      permits: new Permits(session, stepId, work.turn.startedBy),
      proposals: [],
      withdrawnIds: [],
      recommendation: undefined,
    }
    const limitMs = parseDuration(agent.timeout) ?? config.limits.stepTimeMs
    this.#limit = new TimeLimit(clock, limitMs, () =>
      this.giveUp({
        type: 'step_threw',
        stepId,
        cause: `It did not finish its step within ${formatDuration(limitMs)}.`,
      }),
    )
  }

  start(): void {
    const { stepSlots, inputRoom, config } = this.session.env
    const takeSlot = (): void => {
      if (this.isRunning) this.#leaveSlot = stepSlots.take(() => void onBehalfOf(this, () => this.#run()))
    }
    const bytes = Math.min(loadOf(this.#parts.work.step.messages).bytes, config.limits.undeliveredBytes)
    if (bytes > 0) this.#leaveRoom = inputRoom.take(takeSlot, bytes)
    else takeSlot()
  }

  override observe(): void {
    const { inbox, permits } = this.#parts
    inbox.observe()
    permits.observe()
    if (permits.isWaiting) this.#limit.pause()
    else if (this.#hasBegun) this.#limit.resume()
  }

  override flush(): void {
    this.#parts.buffer.flush()
  }

  override streamed(): Delta[] {
    return this.#parts.buffer.streamed()
  }

  override failOnStray(cause: string): void {
    this.giveUp({ type: 'step_threw', stepId: this.#parts.work.step.id, cause })
  }

  protected override release(): void {
    this.#limit.pause()
    this.#parts.buffer.close()
    this.#parts.permits.close()
    this.#leaveSlot?.()
    this.#leaveRoom?.()
  }

  async #run(): Promise<void> {
    if (!this.isRunning) return
    const { agent, log } = this.session.env
    const parts = this.#parts
    const stepId = parts.work.step.id
    this.#hasBegun = true
    this.#limit.resume()
    try {
      const { messages } = parts.work.step
      const { env, committed } = this.session
      const { startedBy } = parts.work.turn
      const spent =
        hasDayBudget(env, committed, startedBy) &&
        (await readPatiently(env, this, () => overspentToday(env, committed, startedBy)))
      if (spent) return this.finish({ type: 'step_over_budget', stepId, spent })
      const reading = parts.inbox.readInput(messages)
      const input = reading ? await reading : messages
      if (agent.runsOwnTools) await env.plugins.workingFolder?.beforeWriting(committed, parts.work.turn.id, this.signal)
      const person = env.config.memory && personNamed(committed, startedBy)
      if (person && isAloneIn(committed, person)) {
        const facts = await readPatiently(env, this, () => readMemory(env.store, person, 'facts'))
        parts.memory = new StepMemory(person, facts, committed, env.clock.now())
      }
      if (!this.isRunning) return
      await agent.step(createStep(parts, input))
      const proposals = parts.proposals.length > 0 ? await this.#checkProposals() : []
      await this.#considerSummary()
      if (parts.inbox.claiming) await parts.inbox.claiming
      parts.permits.giveUpOnOutcomes()
      const { withdrawnIds, recommendation } = parts
      const wakeChanges = parts.wakeChanges?.list
      const report = { type: 'step_returned', stepId, proposals, withdrawnIds, wakeChanges, recommendation } as const
      const { memory } = parts
      this.finish(report, memory && ((events) => memory.records(events)))
    } catch (error) {
      if (this.isRunning) log.warn({ sessionId: this.session.id, stepId, ...traceOf(error) }, 'The agent failed.')
      await this.#considerSummary()
      this.finish({ type: 'step_threw', stepId, cause: causeOf(error) })
    }
  }

  #checkProposals(): Promise<CheckedProposal[]> {
    const { env, committed } = this.session
    const { proposals, work } = this.#parts
    const context = callContextOf(committed, work.turn.startedBy)
    return Promise.all(proposals.map((call) => checkProposal(env, call, context)))
  }

  #considerSummary(): Promise<void> | undefined {
    if (!this.isRunning || !this.session.env.agent.summarizer) return undefined
    return requestSummaryIfDue(this.session, this.#parts.work.step.id)
  }
}
