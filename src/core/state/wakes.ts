/** Whole days and `cron` go by the clocks of `timeZone`, so they keep their hour when those change. */
export type Recurrence = ({ everyMs: number; fromAt: string } | { cron: string }) & {
  timeZone: string
  untilAt?: string
}

/** A time at which the agent gets a turn, though nobody has spoken. */
export interface Wake {
  id: string
  note: string
  /** When it comes next. */
  dueAt: string
  /** Whose turn it starts. */
  for: string
  /** Who set it, if that was not the agent. */
  by?: string
  /** Set if its person asked for it. They can read it, and it reaches them at any hour. */
  reminder?: true
  recurrence?: Recurrence
}

/** A wake whose time has come, and which the agent has yet to get. */
export interface WaitingWake extends Wake {
  told?: true
}

/** A reminder that the agent has got, in a turn that has yet to finish. */
export interface GivenReminder extends Wake {
  /** When the turn's latest step began. */
  sinceMs: number
}

export interface WakeState {
  pending: Wake[]
  /** The oldest first. */
  waiting: WaitingWake[]
  given: GivenReminder[]
  /** The latest keys of wakes from outside, by which a repeated request is known. */
  keys: { key: string; id: string; dueAt: string }[]
  /** The turns that wakes have started in the hour that began with the first of them. */
  hour: { sinceMs: number; turns: number }
  slowedUntilMs: number | null
  /** The turns that the agent has given itself since a person last spoke, apart from reminders that it passed on. */
  unnoticedTurns: number
  isSuspended: boolean
}

/** What a turn that nobody has spoken in is about. */
export interface Woken {
  isReminder: boolean
  isAgentsOwn: boolean
}

export const NO_WAKES: WakeState = {
  pending: [],
  waiting: [],
  given: [],
  keys: [],
  hour: { sinceMs: 0, turns: 0 },
  slowedUntilMs: null,
  unnoticedTurns: 0,
  isSuspended: false,
}
