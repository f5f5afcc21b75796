import { findStep } from '../../core/events/turns.ts'
import type { RunOutcome } from '../../core/state.ts'
import type { PermitRequest } from '../agent.ts'
import { checkPermit } from '../calls.ts'
import { toOutput } from '../output.ts'
import type { Session } from '../session.ts'
import { OutcomeUnknown, outcomeOfError } from '../tool-errors.ts'

interface Waiter {
  actionId: string
  answer(allowed: boolean): void
}

/** The gates that one step of an agent with its own tools is waiting at. */
export class Permits {
  readonly #session: Session
  readonly #stepId: string
  #waiters: Waiter[] = []
  /** The actions that were allowed, and whose outcome was promised and has not come. */
  readonly #unreported = new Set<string>()
  #askedCount = 0
  #isClosed = false

  constructor(session: Session, stepId: string) {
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
    const proposal = checkPermit(request)
    const index = this.#askedCount++
    await this.#session.report({ type: 'step_asked_permit', stepId: this.#stepId, index, proposal }).catch(() => {})
    const actionId = findStep(this.#session.committed, this.#stepId)?.step.permitIds[index]
    if (actionId === undefined || this.#isClosed) return false
    const { signal } = request
    const withdraw = (): void => this.#session.tell({ type: 'step_withdrew_permit', stepId: this.#stepId, actionId })
    if (signal?.aborted) withdraw()
    signal?.addEventListener('abort', withdraw)
    const allowed = await new Promise<boolean>((answer) => {
      this.#waiters.push({ actionId, answer })
      onWait()
    })
    signal?.removeEventListener('abort', withdraw)
    if (!allowed || this.#isClosed || signal?.aborted) return false
    if (outcome) this.#unreported.add(actionId)
    void outcome?.then((settled) => {
      this.#unreported.delete(actionId)
      const report = { type: 'tool_returned', actionId, run: 1, outcome: settled } as const
      if (this.#isClosed) this.#session.tellLate(report)
      else this.#session.tell(report)
    })
    return true
  }

  /** Called as the step returns, which would otherwise make these actions done. */
  giveUpOnOutcomes(): void {
    if (this.#isClosed) return
    for (const actionId of this.#unreported) {
      const error = new OutcomeUnknown('The agent never reported how it ended.')
      const outcome = outcomeOfError(error, this.#session.env.config.limits.toolOutputChars)
      this.#session.tell({ type: 'tool_returned', actionId, run: 1, outcome })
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
