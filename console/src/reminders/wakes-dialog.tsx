import { type ReactNode, useRef } from 'react'
import { describeWhen, type SessionView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { useCompany } from '../session/company.tsx'
import { formatCount, formatMoment } from '../text/format.ts'
import { Button } from '../ui/button.tsx'
import { Dialog, Lead } from '../ui/dialog.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'

type Wake = SessionView['wakes'][number]

const { timeZone: OWN_ZONE } = new Intl.DateTimeFormat().resolvedOptions()

export const countWakes = (wakes: Wake[]): string =>
  formatCount(wakes.length, wakes.every(({ reminder }) => reminder) ? 'reminder' : 'wake')

export function WakesDialog({ view, onClose }: { view: SessionView; onClose(): void }): ReactNode {
  const { client, isStaff } = useServer()
  const command = useCommand()
  const lead = useRef<HTMLParagraphElement>(null)
  const cancel = (id: string): Promise<void> => client.cancelWake(view.id, id).then(() => lead.current?.focus())
  return (
    <Dialog title={isStaff ? 'Reminders and wakes' : 'Reminders'} onClose={onClose}>
      <div className="stack">
        <Lead ref={lead}>
          {view.wakes.length > 0
            ? `${countWakes(view.wakes)} to come, with times in ${OWN_ZONE}.`
            : 'None is to come in this session.'}
        </Lead>
        {view.wakes.length > 0 && (
          <ul className="wakes">
            {view.wakes.map((wake) => (
              <WakeRow key={wake.id} wake={wake} onCancel={() => command.run(() => cancel(wake.id))} />
            ))}
          </ul>
        )}
        <Refusal>{command.refusal}</Refusal>
      </div>
    </Dialog>
  )
}

function WakeRow({ wake, onCancel }: { wake: Wake; onCancel(): void }): ReactNode {
  const { myName } = useCompany()
  const { id, note, dueAt, by, reminder, recurrence } = wake
  return (
    <li>
      <div>
        <p id={`wake-${id}`} className="plain" dir="auto">
          {note}
        </p>
        <small className="facts">
          <time dateTime={dueAt}>{describeWhen(wake)}</time>
          {recurrence && recurrence.timeZone !== OWN_ZONE && <span>by the clocks of {recurrence.timeZone}</span>}
          {recurrence?.untilAt && <span>until {formatMoment(recurrence.untilAt)}</span>}
          {wake.for !== myName && (
            <span>
              for <bdi>{wake.for}</bdi>
            </span>
          )}
          {(!reminder || (by !== undefined && by !== myName)) && (
            <span>
              {reminder ? 'set' : 'a wake set'} by <bdi>{by ?? 'the agent'}</bdi>
            </span>
          )}
        </small>
      </div>
      <Button tone="outline" isSmall aria-describedby={`wake-${id}`} onClick={onCancel}>
        Cancel it
      </Button>
    </li>
  )
}
