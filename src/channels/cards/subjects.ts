import type { SessionState } from '../../core/state/index.ts'
import type { Card } from '../channel.ts'

/**
 * What a card is about: one question, one approval, the actions that share an undo window, a request for a person, a
 * pause, the messages that one stop held, or a turn that is at work.
 */
export type CardSubject = QuestionOrActions | EventSubject

interface AnySubject {
  sessionId: string
  ids: SubjectIds
  /** The store's latest restore when it arose. After a restore the log gives out ids and numbers that it has used before. */
  restoredMs?: number
}

/** Only the actions of an undo window are more than one. */
export type SubjectIds = [string, ...string[]]

interface QuestionOrActions extends AnySubject {
  kind: 'question' | 'approval' | 'undo'
  /** The event that opened the gate, which tells one showing of an action from the next. Older cards have none. */
  seq?: number
}

export interface EventSubject extends AnySubject {
  kind: Exclude<Card['kind'], QuestionOrActions['kind']>
  /** The event that it stands for, which tells it from others with the same id. */
  seq: number
}

/** All of a session's cards of such a kind share one id. */
export const requestId = ({ salt }: SessionState): string => `take-over-${salt}`
export const pauseId = ({ salt }: SessionState): string => `pause-${salt}`
export const holdId = ({ salt }: SessionState): string => `held-${salt}`

export const workId = ({ salt }: SessionState, turnId: string): string => `work-${turnId}-${salt}`
