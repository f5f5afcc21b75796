import { ArrowDown, Clock } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from 'react'
import type { BatchView, SessionView } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { useServer } from '../app/context.ts'
import type { Spot } from '../app/route.ts'
import { VerdictCard } from '../cards/verdict-card.tsx'
import type { KeptMessage } from '../outbox/commands.ts'
import { useIsStopping } from '../outbox/use-outbox.ts'
import { useCompany } from '../session/company.tsx'
import { Button } from '../ui/button.tsx'
import { Refusal, RefusalStrip, useCommand } from '../ui/refusal.tsx'
import { Countdown } from '../ui/time.tsx'
import { clearHighlight, FoundContext, foundIn, highlight, useOpenedMatch } from './found.tsx'
import { Unsent } from './message.tsx'
import { WaitingMessages } from './queue.tsx'
import { ScrollKeeper } from './scrolling.ts'
import { ThreadItem } from './thread-item.tsx'
import { timelineOf } from './timeline.ts'
import { Turn } from './turn.tsx'

interface ThreadProps {
  session: Session
  unsent: KeptMessage[]
  /** Each message that the person sends takes them to the end. */
  sendCount: number
  spot: Spot | undefined
}

export function Thread({ session, unsent, sendCount, spot }: ThreadProps): ReactNode {
  const { view, loadEarlier, loadFrom } = session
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

  const match = useOpenedMatch()
  const seeking = useCommand()
  const missingTurn = spot?.turn && view?.earlier && spot.turn < view.earlier ? spot.turn : undefined
  const seek = useEffectEvent((turn: number) => seeking.runAtOnce(() => loadFrom(turn)))
  const isLive = session.connection === 'live'
  useEffect(() => {
    if (missingTurn && isLive) seek(missingTurn)
  }, [missingTurn, isLive])
  const foundKey = view && !missingTurn ? spot?.key : undefined
  useLayoutEffect(() => {
    const element = foundKey && scroller.current && foundIn(scroller.current)
    if (!element) return
    keeper.current?.show(highlight(element, match) ?? element)
    return clearHighlight
  }, [foundKey, match])

  return (
    <div className="thread-frame">
      <RefusalStrip onDismiss={seeking.dismiss}>{seeking.refusal}</RefusalStrip>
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
          <FoundContext value={foundKey}>
            {rows.map((row) =>
              row.kind === 'turn' ? <Turn key={row.key} row={row} /> : <ThreadItem key={row.key} itemRow={row} />,
            )}
            {view && <WaitingMessages messages={view.messages} />}
          </FoundContext>
          {unsent.map((message) => (
            <Unsent key={message.id} message={message} />
          ))}
          {!view?.paused && view?.batches.map((batch) => <BatchTimer key={batch.id} batch={batch} view={view} />)}
          {isStopping && (
            <p className="thread-item notice stopping" role="status">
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
