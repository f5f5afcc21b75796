import { splitQuote } from '../../core/language/quotes.ts'
import type { Relation, StopFinding, Usage } from '../../core/vocabulary.ts'
import type { Sentences } from '../../extended-core.ts'
import type { Clock } from '../clock.ts'

/** A finding, alone or with a few words on what it rests on, which go into the log. */
export type Judgement<Finding> = Finding | { finding: Finding; basis: string }

type Eventually<Value> = Value | PromiseLike<Value>

export interface TimedText {
  at: number
  author: string
  text: string
}

/** Each may be replaced. One that throws, or takes longer than `limits.judgeTime`, falls on the safe side. */
export interface Judges {
  /** While an asynchronous one thinks, the message is already accepted and holds every gated action. */
  stop(text: string): Eventually<Judgement<StopFinding>>
  relation(plan: string, reply: string): Eventually<Judgement<Relation>>
  /** Milliseconds to wait after the last message. The receipt waits for it, so it gets 100 ms at most. */
  pause(messages: readonly TimedText[]): Eventually<number>
}

/** What the runtime knows at the moment that a second opinion is due. */
export interface Occasion {
  clock: Clock
  limitMs: number
  /** Aborted once the finding is no longer wanted. */
  signal: AbortSignal
  /** Whether the session's agent is in a step. */
  isReplying: boolean
  /** Called for each request that a model has answered. */
  onUsage?(usage: Usage): void
}

/** The model was not asked, which is no fault of its own. */
export class ModelBusy extends Error {
  override readonly name = 'ModelBusy'

  constructor() {
    super('the model is busy with a reply')
  }
}

/**
 * A local finding that stands unless `review` gives another. Only the worker that needs the finding calls that, so a
 * message that the runtime has another use for, or that another process screens, costs no question.
 */
export class Provisional<Finding> {
  readonly finding: Finding
  readonly basis: string
  readonly review: (occasion: Occasion) => Promise<Judgement<Finding>>

  constructor({ finding, basis }: { finding: Finding; basis: string }, review: Provisional<Finding>['review']) {
    this.finding = finding
    this.basis = basis
    this.review = review
  }
}

/** Throws if a judge gave something else than one of its findings. */
export function readJudgement<Finding extends string>(
  judgement: Judgement<Finding>,
  findings: readonly Finding[],
): { finding: Finding; basis: string } {
  const { finding, basis } = typeof judgement === 'string' ? { finding: judgement, basis: 'judge' } : judgement
  if (!findings.includes(finding)) throw new Error(`it answered none of ${findings.join(', ')}`)
  return { finding, basis: String(basis) }
}

/** A stop judge that doesn't get what a message quotes or passes on. */
export const onOwnWords =
  <Found>(judge: (text: string) => Found, sentences: Sentences) =>
  (text: string): Found | 'none' => {
    const { own, heading } = splitQuote(text, sentences)
    return heading !== undefined && own === '' ? 'none' : judge(own)
  }

export const STOP_FINDINGS = ['stop', 'redirect', 'none'] as const
export const RELATIONS = ['change', 'assent', 'unrelated'] as const

export const isPromiseLike = <Value>(value: Eventually<Value>): value is PromiseLike<Value> =>
  typeof value === 'object' && value !== null && 'then' in value
