import type { TurnwiseError } from '../../core/errors.ts'
import type { Clock } from '../clock.ts'
import type { Submission } from './submission.ts'
import { callsOff } from './unstored-stops.ts'

export const STORE_RETRY_MS = 1000

export interface ResubmissionTarget {
  submit(submission: Submission): void
  /** Nobody was acting for the session for a while. */
  recover(): void
  /** All are decided again. With `wereHeldBack`, those decisions started nothing. */
  resubmitted(wereHeldBack: boolean): void
}

/** Has commands decided again that did not reach the store, because it failed or another process wrote first. */
export class Resubmitter {
  /** Until all are decided, the head may lack a stop that has already aborted something. So no worker may start. */
  isUnderWay = false
  /** Whether the decisions that are being made must start nothing. */
  holdsBack = false

  readonly #clock: Clock
  readonly #target: ResubmissionTarget
  /** While the store is failing: the reports that it still has to take. */
  #outage: { owed: Submission[]; cancelRetry: () => void } | undefined

  constructor(clock: Clock, target: ResubmissionTarget) {
    this.#clock = clock
    this.#target = target
  }

  get isWaitingForStore(): boolean {
    return this.#outage !== undefined
  }

  /** Submits it now, or behind whatever the store is still owed. */
  submitInOrder(submission: Submission): void {
    if (this.#outage) this.#outage.owed.push(submission)
    else this.#target.submit(submission)
  }

  /** These were decided before all that is owed already. */
  waitForStore(owed: readonly Submission[]): void {
    this.#outage ??= { owed: [], cancelRetry: this.#clock.after(STORE_RETRY_MS, () => this.tryStoreAgain()) }
    this.#outage.owed.unshift(...owed)
  }

  /** Nobody could object while the store was failing, so that time is treated like any other downtime. */
  tryStoreAgain(): void {
    const owed = this.#endOutage()
    if (owed) this.resubmit(owed, true)
  }

  resubmit(submissions: readonly Submission[], afterDowntime: boolean): void {
    // A recovery would take whatever was started just before it for cut off.
    const holdsBack =
      afterDowntime ||
      submissions.some(({ command, persistent }) => command.type === 'recover' || (persistent && callsOff(command)))
    this.isUnderWay = true
    this.holdsBack = holdsBack
    if (afterDowntime) this.#target.recover()
    for (const submission of submissions) this.#target.submit(submission)
    this.holdsBack = false
    this.isUnderWay = false
    this.#target.resubmitted(holdsBack)
  }

  close(reason: TurnwiseError): void {
    for (const submission of this.#endOutage() ?? []) submission.reject(reason)
  }

  #endOutage(): Submission[] | undefined {
    const outage = this.#outage
    outage?.cancelRetry()
    this.#outage = undefined
    return outage?.owed
  }
}
