export type PauseReason =
  'person' | 'step_limit' | 'restore' | 'turn_budget' | 'session_budget' | 'day_budget' | 'fault'

/** Nobody has the floor: what is running may finish, and nothing else starts. */
export interface Pause {
  reason: PauseReason
  /** Who paused it, if a person did. */
  by?: string
  at: string
  /** When it ends by itself, if it does. */
  untilAt?: string
}

/** An operator has the floor, and the agent says and starts nothing. */
export interface TakeOver {
  by: string
  at: string
}

/** The agent has asked for a person. */
export interface TakeOverRequest {
  reason?: string
  at: string
}
