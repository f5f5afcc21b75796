import type { Relation, StopFinding } from '../core/vocabulary.ts'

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

/** Throws if a judge gave something else than one of its findings. */
export function readJudgement<Finding extends string>(
  judgement: Judgement<Finding>,
  findings: readonly Finding[],
): { finding: Finding; basis: string } {
  const { finding, basis } = typeof judgement === 'string' ? { finding: judgement, basis: 'judge' } : judgement
  if (!findings.includes(finding)) throw new Error(`it answered none of ${findings.join(', ')}`)
  return { finding, basis: String(basis) }
}

export const STOP_FINDINGS = ['stop', 'redirect', 'none'] as const
export const RELATIONS = ['change', 'assent', 'unrelated'] as const

export const isPromiseLike = <Value>(value: Eventually<Value>): value is PromiseLike<Value> =>
  typeof value === 'object' && value !== null && 'then' in value
