import type { Status } from '../../core/vocabulary.ts'
import type { Tone } from './style.ts'

export const STATUS_LOOK: Record<Status, { label: string; tone: Tone }> = {
  idle: { label: 'Not started', tone: 'dim' },
  working: { label: 'Working', tone: 'cyan' },
  awaiting_command: { label: 'Awaiting your approval', tone: 'yellow' },
  awaiting_operator: { label: 'Waiting for you', tone: 'green' },
  stopped: { label: 'Paused by you', tone: 'magenta' },
  taken_over: { label: 'Taken over', tone: 'cyan' },
  concluded: { label: 'Concluded', tone: 'dim' },
  ended: { label: 'Ended', tone: 'dim' },
}
