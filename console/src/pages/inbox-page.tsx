import { Inbox } from 'lucide-react'
import { type ReactNode, useEffect, useMemo, useState } from 'react'
import type { ActionView, SessionSummary, SessionView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { hrefOf, navigate } from '../app/route.ts'
import { type Read, useReading } from '../app/use-reading.ts'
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
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { Moment } from '../ui/time.tsx'
import { isRestored, Restored } from './restored.tsx'

const FEWEST_TURNS = 3
/** The list's stream doesn't carry a running action's output. */
const FOLLOW_EVERY_MS = 2000

/** A deleted session's id may be given to another. */
const keyOf = ({ id, createdAt }: SessionSummary): string => `${createdAt} ${id}`

interface InboxPageProps {
  needing: SessionSummary[] | undefined
  error: string | undefined
}

/** What is settled stays until the page is left and what is new joins at the end, so no card moves under the pointer. */
export function InboxPage({ needing, error }: InboxPageProps): ReactNode {
  const [seen, setSeen] = useState<SessionSummary[]>([])
  const [deletedKeys, setDeletedKeys] = useState<string[]>([])
  const current = new Map(needing?.map((session) => [keyOf(session), session]))
  const seenKeys = new Set(seen.map(keyOf))
  const fresh = needing?.filter((session) => !seenKeys.has(keyOf(session))) ?? []
  if (fresh.length > 0) setSeen([...seen, ...fresh.reverse()])
  const shown = seen.filter((session) => !deletedKeys.includes(keyOf(session)))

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
            {!needing && <Refusal>{error}</Refusal>}
            {shown.filter(isRestored).length > 1 && <Restored isOver={!needing?.some(isRestored)} />}
            {shown.map((first) => {
              const key = keyOf(first)
              return (
                <InboxItem
                  key={key}
                  session={current.get(key) ?? first}
                  isNeeded={current.has(key)}
                  onDeleted={() => setDeletedKeys((keys) => [...keys, key])}
                />
              )
            })}
          </div>
        </div>
      )}
    </main>
  )
}

const waitsForPerson = ({ state, waitsFor }: ActionView): boolean =>
  state === 'awaiting_approval' || waitsFor === 'button'

/** A session's view, with the cards that have needed somebody since the page was opened. */
interface Needs {
  view: SessionView
  cardIds: string[]
  /** The last view that had a pause. */
  pausedView?: SessionView
}

/** Each read goes back far enough to have every card that an earlier one had. */
function needsReader(id: string): Read<Needs> {
  const cardIds = new Set<string>()
  let turns = FEWEST_TURNS
  let pausedView: SessionView | undefined
  return async function read(client, signal) {
    const view = await client.view(id, { turns })
    const { actions, questions } = view
    const keptCount = [...actions, ...questions].filter((card) => cardIds.has(card.id)).length
    if (keptCount < cardIds.size && view.earlier) {
      turns *= 4
      return read(client, signal)
    }
    for (const card of [...actions.filter(waitsForPerson), ...questions.filter(({ state }) => state === 'open')])
      cardIds.add(card.id)
    if (view.paused) pausedView = view
    return { view, cardIds: [...cardIds], pausedView }
  }
}

interface InboxItemProps {
  session: SessionSummary
  isNeeded: boolean
  onDeleted(): void
}

function InboxItem({ session, isNeeded, onDeleted }: InboxItemProps): ReactNode {
  const { client } = useServer()
  const { id, need, createdAt, updatedAt } = session
  const retry = useCommand()
  const read = useMemo(() => needsReader(id), [id])
  const { value, error, isGone } = useReading(read, {
    heeds: (sessionId) => sessionId === id,
    againInMs: ({ view }) => (view.actions.some(({ state }) => state === 'running') ? FOLLOW_EVERY_MS : undefined),
  })
  const { view, cardIds = [], pausedView } = value ?? {}
  const isDeleted = isGone || (view !== undefined && view.createdAt !== createdAt)
  useEffect(() => {
    if (isDeleted) onDeleted()
  })
  if (isDeleted) return null
  const name = nameOf(view ?? session)

  return (
    <SessionScope id={id} view={view}>
      <section className="inbox-item" aria-label={name}>
        <header>
          <h2 className="clipped" dir="auto">
            <a href={hrefOf({ page: 'session', id })}>{name}</a>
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
