import { findStep } from '../../core/events/turns.ts'
import type { RunOutcome } from '../../core/state.ts'
import type { PermitRequest } from '../agent.ts'
import { checkPermit } from '../calls.ts'
import { toOutput } from '../output.ts'
import type { Session } from '../session.ts'
import { outcomeOfError } from '../tool-errors.ts'

interface Waiter {
  actionId: string
  answer(allowed: boolean): void
}

/** The gates that one step of an agent with its own tools is waiting at. */
export class Permits {
  readonly #session: Session
  readonly #stepId: string
  #waiters: Waiter[] = []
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
    const allowed = await new Promise<boolean>((answer) => {
      this.#waiters.push({ actionId, answer })
      onWait()
    })
    if (!allowed || this.#isClosed) return false
    void outcome?.then((settled) => {
      const report = { type: 'tool_returned', actionId, run: 1, outcome: settled } as const
      if (this.#isClosed) this.#session.tellLate(report)
      else this.#session.tell(report)
    })
    return true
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
