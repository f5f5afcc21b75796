import { AlarmClock } from 'lucide-react'
import type { ReactNode } from 'react'
import type { StepView, TurnView } from 'turnwise/client'
import { useCompany } from '../session/company.tsx'
import { formatDuration, formatMoment } from '../text/format.ts'
import type { ItemRow, TurnRow } from '../thread/timeline.ts'
import { FoldButton } from '../ui/fold.tsx'
import { Moment } from '../ui/time.tsx'

type DueWake = NonNullable<StepView['wakes']>[number]

/** A participant gets only their own reminders, so a woken turn may have none. */
const wakesOf = ({ steps }: TurnView): DueWake[] => [
  ...new Map(steps.flatMap(({ wakes = [] }) => wakes).map((wake) => [wake.id, wake])).values(),
]

const causeOf = ({ reminder, by }: DueWake): string =>
  reminder ? 'Reminder' : by === undefined ? 'Woke itself' : `Woken by ${by}`

function isQuiet({ kind, item }: ItemRow): boolean {
  if (kind === 'step') return item.text === ''
  // Only a read is beneath notice. What a rule let run may have had effects.
  return (
    kind === 'action' && item.state === 'done' && (item.ruling?.toolGate ?? item.gate) === 'none' && !item.passed?.by
  )
}

/** Whether a wake started it, and it ended with nothing said and nothing done. */
export const stayedSilent = ({ item: turn, itemRows }: TurnRow): boolean =>
  Boolean(turn.woken) && turn.state === 'done' && !turn.changed && turn.addenda.length === 0 && itemRows.every(isQuiet)

/** What started a turn in which nobody spoke. */
export function WokenBy({ turn }: { turn: TurnView }): ReactNode {
  const { myName } = useCompany()
  const wakes = wakesOf(turn)
  if (wakes.length === 0) {
    return (
      <p className="sub-block woken">
        <AlarmClock />
        The agent took this turn unasked.
      </p>
    )
  }
  return wakes.map((wake) => (
    <p key={wake.id} className="sub-block woken">
      <AlarmClock />
      <span className="facts">
        <span className="plain">
          <bdi>{causeOf(wake)}</bdi>: <bdi>{wake.note}</bdi>
        </span>
        {wake.for !== myName && (
          <span>
            for <bdi>{wake.for}</bdi>
          </span>
        )}
        {wake.late && (
          <span className="late">
            {formatDuration(Date.parse(turn.startedAt) - Date.parse(wake.dueAt))} late, due {formatMoment(wake.dueAt)}
          </span>
        )}
      </span>
    </p>
  ))
}

interface SilentLineProps {
  turn: TurnView
  isOpen: boolean
  onToggle(isOpen: boolean): void
}

/** All that shows of a turn that stayed silent, until it is opened. */
export function SilentLine({ turn, isOpen, onToggle }: SilentLineProps): ReactNode {
  const wakes = wakesOf(turn)
  return (
    <FoldButton isOpen={isOpen} onToggle={onToggle}>
      <AlarmClock />
      <span className="visually-hidden">Woken for</span>
      <bdi className="clipped">{wakes.map(({ note }) => note).join('; ')}</bdi>
      <span className="facts">
        <Moment at={turn.startedAt} />
        {wakes.some(({ late }) => late) && <span>late</span>}
        <span>said nothing</span>
      </span>
    </FoldButton>
  )
}

/** Whether the reader can learn anything from a turn that stayed silent. */
export const hasKnownWakes = (turn: TurnView): boolean => wakesOf(turn).length > 0
