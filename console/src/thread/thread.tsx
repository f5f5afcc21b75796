import { ArrowDown, Clock } from 'lucide-react'
import { type ReactNode, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from 'react'
import type { BatchView, SessionView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { VerdictCard } from '../cards/verdict-card.tsx'
import type { KeptMessage } from '../outbox/entries.ts'
import { useIsStopping } from '../outbox/use-outbox.ts'
import { useCompany } from '../session/company.tsx'
import { Button } from '../ui/button.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { Countdown } from '../ui/time.tsx'
import { EntryRow } from './entry-row.tsx'
import { Unsent } from './message.tsx'
import { WaitingMessages } from './queue.tsx'
import { ScrollKeeper } from './scrolling.ts'
import { timelineOf } from './timeline.ts'
import { Turn } from './turn.tsx'

interface ThreadProps {
  view: SessionView | null
  unsent: KeptMessage[]
  /** Each message that the person sends takes them to the end. */
  sendCount: number
  loadEarlier(): Promise<void>
}

export function Thread({ view, unsent, sendCount, loadEarlier }: ThreadProps): ReactNode {
  const { isStaff } = useServer()
  const isStopping = useIsStopping()
  const scroller = useRef<HTMLDivElement>(null)
  const keeper = useRef<ScrollKeeper>(undefined)
  const [isFollowing, setFollowing] = useState(true)
  const paging = useCommand()
  const rows = useMemo(() => (view ? timelineOf(view, isStaff) : []), [view, isStaff])
  const onNearStart = useEffectEvent(() => view?.earlier && !paging.refusal && paging.run(loadEarlier))

  useLayoutEffect(() => {
    if (scroller.current)
      keeper.current = new ScrollKeeper(scroller.current, { onFollowing: setFollowing, onNearStart })
    return () => keeper.current?.close()
  }, [])
  useLayoutEffect(() => {
    if (sendCount > 0) keeper.current?.toEnd()
  }, [sendCount])

  return (
    <div className="thread-frame">
      <div
        ref={scroller}
        className="scroller thread-scroller"
        role="log"
        aria-label="Conversation"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        tabIndex={0}
      >
        <div className="column thread" data-status={view?.status}>
          {view?.earlier && (
            <div className="earlier">
              <Button isSmall isBusy={paging.isBusy} onClick={() => paging.run(loadEarlier)}>
                Show earlier turns
              </Button>
              <Refusal>{paging.refusal}</Refusal>
            </div>
          )}
          {rows.map((row) =>
            row.kind === 'turn' ? <Turn key={row.key} row={row} /> : <EntryRow key={row.key} entry={row} />,
          )}
          {view && <WaitingMessages messages={view.messages} />}
          {unsent.map((message) => (
            <Unsent key={message.id} message={message} />
          ))}
          {!view?.paused && view?.batches.map((batch) => <BatchTimer key={batch.id} batch={batch} view={view} />)}
          {isStopping && (
            <p className="entry notice stopping" role="status">
              <Clock />
              Stopping as soon as the server answers…
            </p>
          )}
          {view?.verdict && <VerdictCard verdict={view.verdict} actions={view.actions} />}
        </div>
      </div>
      {!isFollowing && (
        <Button
          className="to-end"
          tone="outline"
          icon={ArrowDown}
          label="Go to the latest"
          onClick={() => keeper.current?.toEnd()}
        />
      )}
    </div>
  )
}

function BatchTimer({ batch, view }: { batch: BatchView; view: SessionView }): ReactNode {
  const { myName } = useCompany()
  const isEdited = view.messages.some(({ batchId, editingUntilAt }) => editingUntilAt && batchId === batch.id)
  return (
    <div className="batch" data-own={batch.author === myName || undefined}>
      {isEdited ? (
        <span className="countdown">Waiting for the edit</span>
      ) : (
        <Countdown from={batch.restartedAt} to={batch.dueAt} label="Waiting for more ·" />
      )}
    </div>
  )
}
