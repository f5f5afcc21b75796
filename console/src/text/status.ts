import type { SessionSummary, SessionView } from 'turnwise/client'

type Status = SessionView['status']

/** Wording that is true whoever reads it. */
export const STATUS_LABELS: Record<Status, string> = {
  idle: 'Not started',
  working: 'Working',
  awaiting_command: 'Awaiting approval',
  awaiting_operator: 'Waiting for a message',
  taken_over: 'Taken over',
  paused: 'Paused',
  stopped: 'Stopped',
  concluded: 'Concluded',
  ended: 'Ended',
}

export interface StatusReader {
  isStaff: boolean
  /** Whether the next word is a participant's, as far as is known. */
  awaitsOthers: boolean
  myName?: string
}

/** `by` is who paused it, stopped it or took it over, where that is known. */
export function describeStatus(status: Status, { isStaff, awaitsOthers, myName }: StatusReader, by?: string): string {
  const who = by !== undefined && by === myName ? 'you' : by
  if (status === 'awaiting_command' && isStaff) return 'Awaiting your approval'
  if (status === 'awaiting_operator' && !(isStaff && awaitsOthers)) return 'Waiting for you'
  if (status === 'taken_over' && !isStaff) return `Talking with ${by ?? 'staff'}`
  if ((status === 'taken_over' || status === 'paused' || status === 'stopped') && who)
    return `${STATUS_LABELS[status]} by ${who}`
  return STATUS_LABELS[status]
}

const NEED_LABELS = {
  approval: 'Approval',
  question: 'Question',
  person: 'Needs a person',
  paused: 'Paused',
  wakes: 'Needs a message',
  failure: 'Failed',
}

export const describeNeed = ({ kind, text }: NonNullable<SessionSummary['need']>): string =>
  text ? `${NEED_LABELS[kind]}: ${text}` : NEED_LABELS[kind]
