import type { SessionState } from '../../core/state.ts'
import type { Card } from '../channel.ts'

/**
 * What a card is about: one question, one approval, the actions that share an undo window, a request for a person, a
 * pause, the messages that one stop held, or a turn that is at work.
 */
export interface CardSubject {
  kind: Card['kind']
  sessionId: string
  ids: string[]
  /** The event that it stands for, which tells it from others with the same ids. Older cards of actions have none. */
  seq?: number
  /** The store's latest restore when it arose. After a restore the log gives out ids and numbers that it has used before. */
  restoredMs?: number
}

/** All of a session's cards of such a kind share one id. */
export const requestId = ({ salt }: SessionState): string => `take-over-${salt}`
export const pauseId = ({ salt }: SessionState): string => `pause-${salt}`
export const holdId = ({ salt }: SessionState): string => `held-${salt}`

export const workId = ({ salt }: SessionState, turnId: string): string => `work-${turnId}-${salt}`
