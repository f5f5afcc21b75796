import { stillCovers } from '../../core/actions/consent.ts'
import { isForbidden, refusalOf } from '../../core/actions/rulings.ts'
import { findStep } from '../../core/events/turns.ts'
import type { RunOutcome } from '../../core/state/actions.ts'
import type { PermitRequest } from '../agent/agent.ts'
import { callContextOf, type Gated, gated } from '../agent/calls.ts'
import { toOutput } from '../agent/output.ts'
import { type CheckedPermit, checkPermit, isRuledPermit, ruleOnPermit } from '../agent/permit-calls.ts'
import { OutcomeUnknown, outcomeOfError } from '../agent/tool-errors.ts'
import type { WorkerSession } from './worker-session.ts'

interface Waiter {
  actionId: string
  answer(allowed: boolean): void
}

/** The gates that one step of an agent with its own tools is waiting at. */
export class Permits {
  readonly #session: WorkerSession
  readonly #stepId: string
  readonly #startedBy: string
  #waiters: Waiter[] = []
  /** The actions that were allowed, and whose outcome was promised and has not come, each with its run. */
  readonly #unreported = new Map<string, number>()
  #askedCount = 0
  #isClosed = false

  constructor(session: WorkerSession, stepId: string, startedBy: string) {
    this.#startedBy = startedBy
    this.#session = session
    this.#stepId = stepId
  }

  get isWaiting(): boolean {
    return this.#waiters.length > 0
  }

  /** `onWait` is called when the wait at the gate has begun. */
  async request(request: PermitRequest, onWait: () => void): Promise<boolean> {
    const { toolOutputChars } = this.#session.env.config.limits
    const outcome = request.outcome?.then(
      (value): RunOutcome => ({ state: 'done', output: toOutput(value, toolOutputChars) }),
      (error: unknown) => outcomeOfError(error, toolOutputChars),
    )
    const permit = checkPermit(request)
    const actionId = await this.#ask(permit)
    if (actionId === undefined || this.#isClosed) return false
    const { signal } = request
    const withdraw = (): void => this.#session.tell({ type: 'step_withdrew_permit', stepId: this.#stepId, actionId })
    if (signal?.aborted) withdraw()
    signal?.addEventListener('abort', withdraw)
    const run = await this.#pass(permit, actionId, onWait).finally(() => signal?.removeEventListener('abort', withdraw))
    if (run === undefined || this.#isClosed || signal?.aborted) return false
    if (outcome) this.#unreported.set(actionId, run)
    void outcome?.then((settled) => {
      this.#unreported.delete(actionId)
      const report = { type: 'tool_returned', actionId, run, outcome: settled } as const
      if (this.#isClosed) this.#session.tellLate(report)
      else this.#session.tell(report)
    })
    return true
  }

  /** Gives the id of the action that stands for the request. */
  async #ask(permit: CheckedPermit): Promise<string | undefined> {
    const ruled: Partial<Gated> = isRuledPermit(this.#session.env, permit) ? this.#rule(permit) : {}
    const { subject, ...call } = permit
    const proposal = { ...call, ...ruled, invalid: isForbidden(ruled) ? refusalOf(ruled) : undefined }
    const index = this.#askedCount++
    await this.#session.report({ type: 'step_asked_permit', stepId: this.#stepId, index, proposal }).catch(() => {})
    return findStep(this.#session.committed, this.#stepId)?.step.permitIds[index]
  }

  /** Waits at the gate, and again if the call is by then not the one that passed it. Gives the run that may go ahead. */
  async #pass(permit: CheckedPermit, actionId: string, onWait: () => void): Promise<number | undefined> {
    const session = this.#session
    while (!this.#isClosed) {
      const isAllowed = await new Promise<boolean>((answer) => {
        this.#waiters.push({ actionId, answer })
        onWait()
      })
      const action = session.committed.actions.find(({ id }) => id === actionId)
      if (!isAllowed || !action) return undefined
      if (!isRuledPermit(session.env, permit)) return action.runCount
      const { description, participantDescription, preview } = permit
      const present = { description, participantDescription, preview, ...this.#rule(permit) }
      if (stillCovers(session.committed, action, present)) return action.runCount
      await session.report({ type: 'tool_found_change', actionId, run: action.runCount, present })
    }
    return undefined
  }

  #rule(permit: CheckedPermit): Gated {
    const { env, committed } = this.#session
    return gated(ruleOnPermit(env, permit, callContextOf(committed, this.#startedBy)))
  }

  /** Called as the step returns, which would otherwise make these actions done. */
  giveUpOnOutcomes(): void {
    if (this.#isClosed) return
    for (const [actionId, run] of this.#unreported) {
      const error = new OutcomeUnknown('The agent never reported how it ended.')
      const outcome = outcomeOfError(error, this.#session.env.config.limits.toolOutputChars)
      this.#session.tell({ type: 'tool_returned', actionId, run, outcome })
    }
  }

  observe(): void {
    const { committed, head } = this.#session
    this.#waiters = this.#waiters.filter(({ actionId, answer }) => {
      const state = committed.actions.find(({ id }) => id === actionId)?.state
      if (state !== undefined && state !== 'running') return true
      answer(state === 'running' && head.actions.some(({ id }) => id === actionId))
      return false
    })
  }

  close(): void {
    this.#isClosed = true
    for (const { answer } of this.#waiters.splice(0)) answer(false)
  }
}
