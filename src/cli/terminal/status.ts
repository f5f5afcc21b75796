import { may } from '../../core/people/rights.ts'
import type { Person, Status } from '../../core/vocabulary.ts'
import type { Tone } from './style.ts'

export interface Look {
  label: string
  tone: Tone
}

export const WAITING_FOR_OPERATOR: Look = { label: 'Waiting for an operator', tone: 'yellow' }

const LOOKS: Record<Status, Look> = {
  idle: { label: 'Not started', tone: 'dim' },
  working: { label: 'Working', tone: 'cyan' },
  awaiting_command: { label: 'Awaiting your approval', tone: 'yellow' },
  awaiting_operator: { label: 'Waiting for you', tone: 'green' },
  paused: { label: 'Paused', tone: 'yellow' },
  stopped: { label: 'Stopped', tone: 'magenta' },
  taken_over: { label: 'Taken over', tone: 'cyan' },
  concluded: { label: 'Concluded', tone: 'dim' },
  ended: { label: 'Ended', tone: 'dim' },
}

export const lookOf = (status: Status, reader: Person): Look =>
  status === 'awaiting_command' && !may(reader, 'approve') ? WAITING_FOR_OPERATOR : LOOKS[status]
