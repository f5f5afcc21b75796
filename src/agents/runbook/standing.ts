import type { HistoryEntry, HistoryReply } from '../../view/history.ts'
import { checkAsking, checkOf, type Finding, findingOfAction, findingOfAnswer } from './findings.ts'
import { type Request, readRequest } from './request.ts'
import type { Check } from './schema.ts'

/** Where a session stands in its runbook. It is read from the history, so it holds after any stop or crash. */
export class Standing {
  /** Each check's latest finding, and the turn that brought it. */
  readonly findings = new Map<Check, Finding & { turn: number }>()
  /** What was asked for and has not run yet, in order. */
  todo: Check[] = []
  /** The questions that wait for their answer. */
  readonly open = new Set<Check>()
  /** Whether the last request was cut short, by a stop or a rejection. */
  isStopped = false
  request: Request = { checks: [], explain: [], understood: false }
  turn = 0
  readonly #checks: readonly Check[]
  #lastAskedFor: Check[] = []
  #wasCorrected = false

  constructor(checks: readonly Check[], history: readonly HistoryEntry[]) {
    this.#checks = checks
    let batch: string[] = []
    for (const entry of history) {
      if (entry.type === 'message' && entry.state === 'delivered') batch.push(entry.text)
      else {
        this.#read(batch)
        batch = []
      }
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

  withState(state: Finding['state']): Check[] {
    return this.#checks.filter((check) => this.findings.get(check)?.state === state)
  }

  #read(texts: readonly string[]): void {
    if (texts.length === 0) return
    const groups = {
      all: this.#checks,
      failed: this.withState('failed'),
      again: this.#lastAskedFor,
      next: this.todo.length > 0 || !this.next ? this.todo : [this.next],
    }
    this.request = readRequest(texts, { checks: this.#checks, groups }, this.#wasCorrected ? this.todo : [])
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
      this.#record(findingOfAction(check, action))
    }
    for (const { text, state } of questions) {
      const check = checkAsking(this.#checks, text)
      if (check && state === 'open') this.open.add(check)
    }
  }

  #record(finding: Finding | undefined): void {
    if (!finding) return
    this.findings.set(finding.check, { ...finding, turn: this.turn })
    this.#drop(finding.check)
  }

  #drop(check: Check): void {
    this.todo = this.todo.filter((each) => each !== check)
  }
}
