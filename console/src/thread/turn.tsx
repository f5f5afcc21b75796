import { Split } from 'lucide-react'
import { Fragment, memo, type ReactNode, useState } from 'react'
import type { StepView } from 'turnwise/client'
import { AddendumCard } from '../cards/addendum-card.tsx'
import { TurnFiles } from '../going-back/turn-files.tsx'
import { hasKnownWakes, SilentLine, stayedSilent, WokenBy } from '../reminders/woken.tsx'
import { useCompany } from '../session/company.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { FoldButton } from '../ui/fold.tsx'
import { Elapsed, Moment } from '../ui/time.tsx'
import { EntryRow } from './entry-row.tsx'
import { AgentName } from './speaker.tsx'
import { Tokens } from './step.tsx'
import type { Entry, TurnRow } from './timeline.ts'

const isSame = ({ row: a }: { row: TurnRow }, { row: b }: { row: TurnRow }): boolean =>
  a.item === b.item &&
  a.announcement === b.announcement &&
  a.entries.length === b.entries.length &&
  a.entries.every(({ item }, index) => item === b.entries[index]?.item)

const isSpoken = (entry: Entry): boolean =>
  entry.kind !== 'step' || entry.item.text !== '' || entry.item.state === 'live'

/** Whether the agent goes on here after somebody's message, and so must be named again. */
function resumesAfterPerson(entries: Entry[], index: number): boolean {
  const entry = entries[index]
  if (!entry || entry.kind === 'message' || !isSpoken(entry)) return false
  return entries.slice(0, index).findLast(isSpoken)?.kind === 'message'
}

export const Turn = memo(function Turn({ row }: { row: TurnRow }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  if (!stayedSilent(row)) return <WholeTurn row={row} />
  if (!hasKnownWakes(row.item)) return null
  return (
    <div className="entry silent-turn">
      <SilentLine turn={row.item} isOpen={isOpen} onToggle={setOpen} />
      {isOpen && <WholeTurn row={row} />}
    </div>
  )
}, isSame)

/** All that is said about a turn stands above it, so that after a hand-back nothing follows the agent's words. */
function WholeTurn({ row }: { row: TurnRow }): ReactNode {
  const { item: turn, entries, announcement } = row
  const { isShared, isPaused } = useCompany()
  const isHalted = isPaused && turn.state === 'live'
  const [showsDetails, setShowsDetails] = useState(false)
  const rounds = Map.groupBy(entries, ({ roundId }) => roundId)
  const rowOf = (entry: Entry): ReactNode => <EntryRow key={entry.key} entry={entry} showsDetails={showsDetails} />

  return (
    <article className="turn" data-state={turn.state} aria-label={`Turn ${turn.number}`}>
      <header className="entry turn-head">
        <AgentName />
        <FoldButton isOpen={showsDetails} onToggle={setShowsDetails}>
          <span className="facts">
            {((turn.state === 'live' && !isHalted) || showsDetails) && announcement && <span>{announcement}</span>}
            {turn.state !== 'live' && <Moment at={turn.startedAt} />}
            {turn.state === 'stopped' && <span>{turn.cause ?? 'stopped'}</span>}
            {turn.state === 'failed' && <span>failed</span>}
            {isHalted ? <span>paused</span> : <Elapsed from={turn.startedAt} to={turn.endedAt} />}
            <Tokens steps={turn.steps} />
          </span>
        </FoldButton>
        {turn.state !== 'live' && turn.text && <CopyButton text={turn.text} label="Copy reply" />}
      </header>
      {turn.woken && <WokenBy turn={turn} />}
      {turn.changed && <TurnFiles turn={turn.number} changed={turn.changed} />}
      {entries.map((entry, index) => {
        const { roundId } = entry
        const round = rounds.get(roundId) ?? []
        if (!roundId) {
          return (
            <Fragment key={entry.key}>
              {isShared && resumesAfterPerson(entries, index) && (
                <div className="turn-head">
                  <AgentName />
                </div>
              )}
              {rowOf(entry)}
            </Fragment>
          )
        }
        return (
          entry === round[0] && (
            <SideRound key={roundId} steps={turn.steps.filter((step) => step.roundId === roundId)}>
              {round.map(rowOf)}
            </SideRound>
          )
        )
      })}
      {turn.addenda.map((addendum) => (
        <AddendumCard key={addendum.id} addendum={addendum} />
      ))}
    </article>
  )
}

function SideRound({ steps, children }: { steps: StepView[]; children: ReactNode }): ReactNode {
  const [first] = steps
  return (
    <div className="side-round">
      <div className="sub-block">
        <Split />
        <span className="facts">
          <span>On the side</span>
          {first && <Elapsed from={first.startedAt} to={steps.at(-1)?.endedAt} />}
          <Tokens steps={steps} />
        </span>
      </div>
      {children}
    </div>
  )
}
