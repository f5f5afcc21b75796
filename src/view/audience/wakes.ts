import type { WakeEvents } from '../../core/events/wakes.ts'
import type { Wake } from '../../core/state/wakes.ts'
import type { DueWake } from '../../core/vocabulary.ts'
import { readerOf } from '../../core/wakes/wakes.ts'
import { type Audiences, isReader, project, type Shape } from './shape.ts'

// A participant reads their own reminders. The note of any other wake is the agent's or a script's.

const WAKE: Shape<Wake> = {
  id: 'all',
  note: 'all',
  dueAt: 'all',
  for: 'all',
  by: 'all',
  reminder: 'all',
  recurrence: ({ recurrence }) => recurrence,
}

export const ownReminders = (wakes: readonly Wake[], reader: string | undefined): Wake[] =>
  wakes.filter((wake) => isReader(readerOf(wake), reader)).map((wake) => project(WAKE, wake, reader))

export function ownDueReminders(wakes: readonly DueWake[] = [], reader: string | undefined): DueWake[] | undefined {
  const own = wakes.filter((wake) => wake.reminder && isReader(wake.for, reader))
  return own.length > 0 ? own : undefined
}

const isTheirs = ({ readBy }: { readBy?: string }, reader: string | undefined): boolean => isReader(readBy, reader)

export const WAKE_AUDIENCES: Audiences<WakeEvents> = {
  wake_set: {
    only: ({ wake }, reader) => isReader(readerOf(wake), reader),
    fields: { wake: WAKE, stepId: 'all', key: 'operators' },
  },
  wake_cancelled: { only: isTheirs, fields: { wakeId: 'all', stepId: 'all', by: 'operators', readBy: 'operators' } },
  wake_came: { only: isTheirs, fields: { wakeId: 'all', nextAt: 'all', readBy: 'operators' } },
  wake_told: 'operators',
  wakes_slowed: 'operators',
  wakes_suspended: 'operators',
}
