import { ArrowLeft } from 'lucide-react'
import { memo, type ReactNode, useDeferredValue, useEffect, useMemo, useState } from 'react'
import type { SessionEvent } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { hrefOf } from '../app/route.ts'
import { CodeBlock } from '../text/code-block.tsx'
import { formatCount } from '../text/format.ts'
import { Button } from '../ui/button.tsx'
import { Fold } from '../ui/fold.tsx'
import { messageOf, Refusal } from '../ui/refusal.tsx'

const READ_AT_ONCE = 1000
const RETRY_MS = 2000
const SHOWN_AT_ONCE = 300
const LONGEST_SUMMARY = 200
const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
})

/** Every event as it is stored, up to `seq`. It interprets none of them. */
export function AuditView({ seq }: { seq: number }): ReactNode {
  const id = useSessionId()
  const { events, error } = useLog(seq)
  const [search, setSearch] = useState('')
  const [count, setCount] = useState(SHOWN_AT_ONCE)
  const needle = useDeferredValue(search.trim().toLowerCase())
  const found = useMemo(
    () => (needle ? events.filter((event) => JSON.stringify(event).toLowerCase().includes(needle)) : events),
    [events, needle],
  )

  return (
    <>
      <div className="strip audit-bar">
        <a className="button quiet" href={hrefOf({ page: 'session', id })}>
          <ArrowLeft />
          Conversation
        </a>
        <input
          type="search"
          aria-label="Filter events"
          placeholder="Filter events"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <small>
          {found.length < seq
            ? `${found.length.toLocaleString()} of ${formatCount(seq, 'event')}`
            : formatCount(seq, 'event')}
        </small>
      </div>
      <div className="scroller">
        <ol className="audit" aria-label="Audit log">
          {found.slice(0, count).map((event) => (
            <EventRow key={event.seq} event={event} />
          ))}
        </ol>
        <div className="earlier">
          <Refusal>{error}</Refusal>
          {found.length > count && <Button onClick={() => setCount(count * 2)}>Show more</Button>}
        </div>
      </div>
    </>
  )
}

function useLog(upToSeq: number): { events: SessionEvent[]; error?: string } {
  const { client } = useServer()
  const id = useSessionId()
  const [events, setEvents] = useState<SessionEvent[]>([])
  const [error, setError] = useState<string>()
  const after = events.length
  const isBehind = after < upToSeq

  useEffect(() => {
    if (!isBehind) return
    let isCurrent = true
    async function read(): Promise<void> {
      try {
        const page = await client.log(id, { after, limit: READ_AT_ONCE })
        if (!isCurrent) return
        setEvents((known) => [...known, ...page])
        setError(undefined)
      } catch (cause) {
        setError(messageOf(cause))
        setTimeout(() => isCurrent && read(), RETRY_MS)
      }
    }
    void read()
    return () => {
      isCurrent = false
    }
  }, [client, id, after, isBehind])

  return { events, error }
}

const EventRow = memo(function EventRow({ event }: { event: SessionEvent }): ReactNode {
  const { seq, at, type, ...fields } = event
  const isId = (name: string): number => Number(/^id$|Ids?$|^salt$/.test(name))
  const gist = Object.entries(fields)
    .sort(([a], [b]) => isId(a) - isId(b))
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
  const summary = (
    <>
      <span className="seq">{seq}</span>
      <time dateTime={at}>{CLOCK.format(new Date(at))}</time>
      <strong>{type}</strong>
      <span className="clipped">{gist.join(' · ').slice(0, LONGEST_SUMMARY)}</span>
    </>
  )
  return (
    <li>
      <Fold summary={summary}>
        <CodeBlock code={JSON.stringify(event, null, 2)} language="json" />
      </Fold>
    </li>
  )
})
