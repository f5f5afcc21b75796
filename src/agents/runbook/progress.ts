import type { HistoryEntry, HistoryMessage, HistoryReply } from '../../view/history.ts'
import { type CheckFinding, checkAsking, checkOf, findingOfAction, findingOfAnswer } from './findings.ts'
import { type CheckRequest, readRequest } from './request.ts'
import { type Check, checksFor } from './schema.ts'

/** Where a session stands in its runbook. It is read from the history, so it holds after any stop or crash. */
export class RunbookProgress {
  /** Each check's latest finding, and the turn that brought it. */
  readonly findings = new Map<Check, CheckFinding & { turn: number }>()
  /** What was asked for and has not run yet, in order. */
  todo: Check[] = []
  /** The questions that wait for their answer. */
  readonly open = new Set<Check>()
  /** Whether the last request was cut short, by a stop or a rejection. */
  isStopped = false
  request: CheckRequest = { checks: [], explain: [], understood: false }
  turn = 0
  readonly #checks: readonly Check[]
  #lastAskedFor: Check[] = []
  #wasCorrected = false

  constructor(checks: readonly Check[], history: readonly HistoryEntry[]) {
    this.#checks = checks
    let batch: HistoryMessage[] = []
    for (const entry of history) {
      const isRequest = entry.type === 'message' && entry.state === 'delivered'
      // A turn that a take-over cut short has no reply, and its request must not join the next one.
      if (!isRequest || entry.turn !== batch[0]?.turn || entry.role !== batch[0]?.role) {
        this.#read(batch)
        batch = []
      }
      if (isRequest) batch.push(entry)
      this.turn = entry.turn ?? this.turn
      if (entry.type === 'reply') this.#follow(entry)
      else if (entry.type === 'answer') this.#record(findingOfAnswer(checks, entry))
    }
    this.#read(batch)
  }

  /** The first check that was asked for and has not run, or else the first that has never run. */
  get next(): Check | undefined {
    return this.todo[0] ?? this.#checks.find((check) => !this.findings.has(check))
  }

  /** What this turn has found. */
  get fresh(): CheckFinding[] {
    return [...this.findings.values()].filter(({ turn }) => turn === this.turn)
  }

  withState(state: CheckFinding['state']): Check[] {
    return this.#checks.filter((check) => this.findings.get(check)?.state === state)
  }

  /** A participant's words name only their own checks, or an operator's "continue" would run any that they named. */
  #read(batch: readonly HistoryMessage[]): void {
    const [author] = batch
    if (!author) return
    const theirs = (checks: readonly Check[]): Check[] => checksFor({ role: author.role }, checks)
    const groups = {
      all: theirs(this.#checks),
      failed: theirs(this.withState('failed')),
      again: theirs(this.#lastAskedFor),
      next: theirs(this.todo.length > 0 || !this.next ? this.todo : [this.next]),
    }
    const texts = batch.map(({ text }) => text)
    this.request = readRequest(texts, { checks: groups.all, groups }, this.#wasCorrected ? theirs(this.todo) : [])
    if (this.request.understood) {
      this.todo = this.#lastAskedFor = this.request.checks
      this.isStopped = false
    }
    this.#wasCorrected = false
  }

  #follow({ actions, questions }: HistoryReply): void {
    for (const action of actions) {
      const check = checkOf(this.#checks, action)
      if (!check) continue
      this.#wasCorrected ||= action.state === 'superseded'
      this.isStopped ||= ['cancelled', 'interrupted', 'rejected'].includes(action.state)
      if (action.state === 'rejected') this.#drop(check)
      // An earlier pass says nothing once a later run has ended in any other way.
      const hasEndedOtherwise = action.state === 'interrupted' || action.state === 'failed'
      if (hasEndedOtherwise && this.findings.get(check)?.state === 'passed') this.findings.delete(check)
      this.#record(findingOfAction(check, action))
    }
    for (const { text, state } of questions) {
      const check = checkAsking(this.#checks, text)
      if (check && state === 'open') this.open.add(check)
    }
  }

  #record(finding: CheckFinding | undefined): void {
    if (!finding) return
    this.findings.set(finding.check, { ...finding, turn: this.turn })
    this.#drop(finding.check)
  }

  #drop(check: Check): void {
    this.todo = this.todo.filter((each) => each !== check)
  }
}
