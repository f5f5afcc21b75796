import { Inbox } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { ActionView, SessionSummary, SessionView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { hrefOf, navigate } from '../app/route.ts'
import { ActionCard } from '../cards/action-card.tsx'
import { QuestionCard } from '../cards/question-card.tsx'
import { SuspendedWakes } from '../reminders/suspended-wakes.tsx'
import { SessionScope } from '../session/company.tsx'
import { TakeOverRequest } from '../session/floor.tsx'
import { PauseBanner } from '../session/pause.tsx'
import { nameOf } from '../text/labels.ts'
import { Button } from '../ui/button.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { Placeholder } from '../ui/placeholder.tsx'
import { messageOf, Refusal, useCommand } from '../ui/refusal.tsx'
import { Moment } from '../ui/time.tsx'
import { isRestored, Restored } from './restored.tsx'

/** Enough for a card that was just settled to stay in the view while its session moves on. */
const TURNS = 3
const FOLLOW_EVERY_MS = 2000

/** What is settled stays until the page is left and what is new joins at the end, so no card moves under the pointer. */
export function InboxPage({ needing }: { needing: SessionSummary[] | undefined }): ReactNode {
  const [shown, setShown] = useState<SessionSummary[]>([])
  const fresh = needing?.filter(({ id }) => !shown.some((known) => known.id === id)) ?? []
  if (fresh.length > 0) setShown([...shown, ...fresh.reverse()])

  return (
    <main className="page">
      <PageHeader title="Needs you" />
      {needing && shown.length === 0 ? (
        <Placeholder icon={Inbox} title="Nothing needs you">
          Approvals, questions, people who wait for you, pauses and failures from every session gather here.
        </Placeholder>
      ) : (
        <div className="scroller">
          <div className="column inbox">
            {shown.filter(isRestored).length > 1 && <Restored isOver={!needing?.some(isRestored)} />}
            {shown.map((first) => {
              const current = needing?.find(({ id }) => id === first.id)
              return <InboxItem key={first.id} session={current ?? first} isNeeded={current !== undefined} />
            })}
          </div>
        </div>
      )}
    </main>
  )
}

const waitsForPerson = ({ state, waitsFor }: ActionView): boolean =>
  state === 'awaiting_approval' || waitsFor === 'button'

function InboxItem({ session, isNeeded }: { session: SessionSummary; isNeeded: boolean }): ReactNode {
  const { client } = useServer()
  const { id, need, updatedAt } = session
  const retry = useCommand()
  const { view, error } = useLatestView(id, isNeeded ? updatedAt : 'settled')
  const [cardIds, setCardIds] = useState<string[]>([])
  const open = [
    ...(view?.actions.filter(waitsForPerson) ?? []),
    ...(view?.questions.filter(({ state }) => state === 'open') ?? []),
  ]
  const freshIds = open.map((card) => card.id).filter((cardId) => !cardIds.includes(cardId))
  if (freshIds.length > 0) setCardIds([...cardIds, ...freshIds])
  const [pausedView, setPausedView] = useState<SessionView>()
  if (view?.paused && view !== pausedView) setPausedView(view)

  return (
    <SessionScope id={id} view={view}>
      <section className="inbox-item" aria-label={nameOf(session)}>
        <header>
          <h2 className="clipped" dir="auto">
            <a href={hrefOf({ page: 'session', id })}>{nameOf(session)}</a>
          </h2>
          <small>{isNeeded ? <Moment at={updatedAt} /> : 'Settled'}</small>
        </header>
        {cardIds.map((cardId) => {
          const action = view?.actions.find((card) => card.id === cardId)
          const question = view?.questions.find((card) => card.id === cardId)
          return action ? (
            <ActionCard key={cardId} action={action} />
          ) : (
            question && <QuestionCard key={cardId} question={question} />
          )
        })}
        {pausedView && <PauseBanner view={pausedView} isOver={view !== undefined && !view.paused} />}
        {isNeeded && view && <WaitingPerson view={view} isWaiting={need?.kind === 'person'} />}
        {isNeeded && need?.kind === 'wakes' && <SuspendedWakes />}
        {need?.kind === 'failure' && (
          <div className="card failure">
            <p className="plain">The agent failed: {need.text}</p>
            {isNeeded && (
              <Button tone="outline" onClick={() => retry.run(() => client.retry(id))}>
                Retry
              </Button>
            )}
          </div>
        )}
        <Refusal>{retry.refusal ?? error}</Refusal>
      </section>
    </SessionScope>
  )
}

/** A person is answered in their session, where all that was said can be read. */
function WaitingPerson({ view, isWaiting }: { view: SessionView; isWaiting: boolean }): ReactNode {
  const { id, takenOver, takeOverRequest, messages } = view
  const route = { page: 'session', id } as const
  if (takeOverRequest) return <TakeOverRequest view={view} onTaken={() => navigate(route)} />
  if (!isWaiting || !takenOver) return null
  const last = messages.findLast(({ role }) => role === 'participant')
  return (
    <div className="card waiting">
      <div>
        <small>
          <bdi>{last?.author ?? 'A participant'}</bdi> is waiting for <bdi>{takenOver.by}</bdi> to reply
        </small>
        <p className="plain" dir="auto">
          {last?.text}
        </p>
      </div>
      <a className="button outline" href={hrefOf(route)}>
        Reply
      </a>
    </div>
  )
}

/** Read anew for each `version`, and now and then while it works: a stream for each would use up the connections. */
function useLatestView(id: string, version: string): { view?: SessionView; error?: string } {
  const { client } = useServer()
  const [state, setState] = useState<{ view?: SessionView; error?: string }>({})
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new version is the reason to read again.
  useEffect(() => {
    let isCurrent = true
    let timer: ReturnType<typeof setTimeout> | undefined
    async function read(): Promise<void> {
      try {
        const view = await client.view(id, { turns: TURNS })
        if (!isCurrent) return
        setState({ view })
        if (view.status === 'working') timer = setTimeout(read, FOLLOW_EVERY_MS)
      } catch (error) {
        if (isCurrent) setState({ error: messageOf(error) })
      }
    }
    void read()
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [client, id, version])
  return state
}
