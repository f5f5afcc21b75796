import { AlarmClockOff, AlarmClockPlus } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeWhen, type StepView } from 'turnwise/client'
import { useView } from '../session/view-context.ts'

type Change = NonNullable<StepView['wakeChanges']>[number]

/** The wakes that a step set, moved or cancelled. */
export function WakeChanges({ changes }: { changes: Change[] }): ReactNode {
  return changes.map((change, index) =>
    change.set ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: a step can change one wake twice.
      <p key={index} className="sub-block woken">
        <AlarmClockPlus />
        <span className="facts">
          <span className="plain">
            {change.set.reminder ? 'Reminder set' : 'Wake set'}: <bdi>{change.set.note}</bdi>
          </span>
          <time dateTime={change.set.dueAt}>{describeWhen(change.set)}</time>
        </span>
      </p>
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: as above.
      <Cancelled key={index} id={change.id} />
    ),
  )
}

/** The log names a cancelled wake only by its id, so its note is known if a turn in view set it or was woken by it. */
function Cancelled({ id }: { id: string }): ReactNode {
  const wake = useView()
    ?.turns.flatMap(({ steps }) => steps)
    .flatMap(({ wakes = [], wakeChanges = [] }) => [...wakes, ...wakeChanges.flatMap(({ set }) => set ?? [])])
    .findLast((known) => known.id === id)
  return (
    <p className="sub-block woken">
      <AlarmClockOff />
      {wake ? (
        <span className="plain">
          {wake.reminder ? 'Reminder' : 'Wake'} cancelled: <bdi>{wake.note}</bdi>
        </span>
      ) : (
        'An earlier reminder or wake was cancelled.'
      )}
    </p>
  )
}
