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
import { AgentName } from './speaker.tsx'
import { Tokens } from './step.tsx'
import { ThreadItem } from './thread-item.tsx'
import type { ItemRow, TurnRow } from './timeline.ts'

const isSame = ({ row: a }: { row: TurnRow }, { row: b }: { row: TurnRow }): boolean =>
  a.item === b.item &&
  a.announcement === b.announcement &&
  a.itemRows.length === b.itemRows.length &&
  a.itemRows.every(({ item }, index) => item === b.itemRows[index]?.item)

const isSpoken = (itemRow: ItemRow): boolean =>
  itemRow.kind !== 'step' || itemRow.item.text !== '' || itemRow.item.state === 'live'

/** Whether the agent goes on here after somebody's message, and so must be named again. */
function resumesAfterPerson(itemRows: ItemRow[], index: number): boolean {
  const itemRow = itemRows[index]
  if (!itemRow || itemRow.kind === 'message' || !isSpoken(itemRow)) return false
  return itemRows.slice(0, index).findLast(isSpoken)?.kind === 'message'
}

export const Turn = memo(function Turn({ row }: { row: TurnRow }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  if (!stayedSilent(row)) return <WholeTurn row={row} />
  if (!hasKnownWakes(row.item)) return null
  return (
    <div className="thread-item silent-turn">
      <SilentLine turn={row.item} isOpen={isOpen} onToggle={setOpen} />
      {isOpen && <WholeTurn row={row} />}
    </div>
  )
}, isSame)

/** All that is said about a turn stands above it, so that after a hand-back nothing follows the agent's words. */
function WholeTurn({ row }: { row: TurnRow }): ReactNode {
  const { item: turn, itemRows, announcement } = row
  const { isShared, isPaused } = useCompany()
  const isHalted = isPaused && turn.state === 'live'
  const [showsDetails, setShowsDetails] = useState(false)
  const rounds = Map.groupBy(itemRows, ({ roundId }) => roundId)
  const rowOf = (itemRow: ItemRow): ReactNode => (
    <ThreadItem key={itemRow.key} itemRow={itemRow} showsDetails={showsDetails} />
  )

  return (
    <article className="turn" data-state={turn.state} aria-label={`Turn ${turn.number}`}>
      <header className="thread-item turn-head">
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
      {itemRows.map((itemRow, index) => {
        const { roundId } = itemRow
        const round = rounds.get(roundId) ?? []
        if (!roundId) {
          return (
            <Fragment key={itemRow.key}>
              {isShared && resumesAfterPerson(itemRows, index) && (
                <div className="turn-head">
                  <AgentName />
                </div>
              )}
              {rowOf(itemRow)}
            </Fragment>
          )
        }
        return (
          itemRow === round[0] && (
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
