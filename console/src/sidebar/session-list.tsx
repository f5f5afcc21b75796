import { ListFilter, Search } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import type { ListedSession } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { isComposing } from '../app/keys.ts'
import { hrefOf } from '../app/route.ts'
import { useSessions } from '../app/use-sessions.ts'
import { formatAge } from '../text/format.ts'
import { nameOf } from '../text/labels.ts'
import { describeNeed, describeStatus, STATUS_LABELS } from '../text/status.ts'
import { setOpenedMatch, spotOf } from '../thread/found.tsx'
import { Button } from '../ui/button.tsx'
import { Menu, MenuItem } from '../ui/menu.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useNow } from '../ui/time.tsx'
import { Marked, Passage } from './passage.tsx'

const PAGE_SIZE = 50
const LONGEST_SEARCH = 200
const FILTERS = { all: 'All sessions', needsYou: 'Needs you', ...STATUS_LABELS }
type Filter = keyof typeof FILTERS
const ASSIGNMENTS = { mine: 'Assigned to me', nobodys: 'Unassigned' }
type Assignment = keyof typeof ASSIGNMENTS

export function SessionList({ openId }: { openId: string | undefined }): ReactNode {
  const { info, isStaff } = useServer()
  const [assignment, setAssignment] = useState<Assignment>()
  const [search, setSearch] = useState('')
  const [filter, setFilter] = useState<Filter>('all')
  const [count, setCount] = useState(PAGE_SIZE)
  const nowMs = useNow(30_000)
  const { value, error, isOutdated } = useSessions({
    status: filter === 'all' || filter === 'needsYou' ? undefined : filter,
    needsYou: filter === 'needsYou' || undefined,
    search: search.trim() || undefined,
    assignee: assignment && { mine: info.person.id, nobodys: null }[assignment],
    count,
  })
  const { sessions, hasMore, isIndexing } = value ?? {}
  const chosen = [assignment && ASSIGNMENTS[assignment], filter !== 'all' && FILTERS[filter]].filter(Boolean)

  // Enter opens the first hit of what has been typed, and so may have to wait for it.
  const list = useRef<HTMLUListElement>(null)
  const [opensFirst, setOpensFirst] = useState(false)
  useEffect(() => {
    if (!opensFirst || (isOutdated && !error)) return
    setOpensFirst(false)
    if (!isOutdated) list.current?.querySelector('a')?.click()
  }, [opensFirst, isOutdated, error])

  function onSearchKey(event: KeyboardEvent): void {
    setOpensFirst(event.key === 'Enter' && !isComposing(event) && search.trim() !== '')
  }

  function choose(next: Filter): void {
    setFilter(next)
    if (next === 'all') setAssignment(undefined)
  }

  return (
    <>
      <label className="nav-link search">
        <Search />
        <input
          type="search"
          aria-label="Search sessions"
          placeholder="Search"
          maxLength={LONGEST_SEARCH}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onKeyDown={onSearchKey}
          onBlur={() => setOpensFirst(false)}
        />
      </label>
      <div className="filter">
        {chosen.join(' · ') || FILTERS.all}
        {isStaff && (
          <Menu label="Filter sessions" icon={ListFilter}>
            {(Object.keys(ASSIGNMENTS) as Assignment[]).map((each) => (
              <MenuItem
                key={each}
                isOn={each === assignment}
                onClick={() => setAssignment(each === assignment ? undefined : each)}
              >
                {ASSIGNMENTS[each]}
              </MenuItem>
            ))}
            <hr />
            {(Object.keys(FILTERS) as Filter[]).map((each) => (
              <MenuItem
                key={each}
                isOn={each === 'all' ? chosen.length === 0 : each === filter}
                onClick={() => choose(each)}
              >
                {FILTERS[each]}
              </MenuItem>
            ))}
          </Menu>
        )}
      </div>
      <div className="session-list">
        {isOutdated && <Refusal>{error}</Refusal>}
        {isIndexing && (
          <p className="muted" role="status">
            Still indexing, so some sessions may be missing.
          </p>
        )}
        <ul ref={list}>
          {sessions?.map((session) => (
            <Row key={session.id} session={session} isOpen={session.id === openId} nowMs={nowMs} />
          ))}
        </ul>
        {sessions?.length === 0 && !isIndexing && (
          <p className="muted">{search || chosen.length > 0 ? 'No session matches.' : 'No sessions yet.'}</p>
        )}
        {hasMore && (
          <Button isSmall onClick={() => setCount(count + PAGE_SIZE)}>
            Show more
          </Button>
        )}
      </div>
    </>
  )
}

function Row({ session, isOpen, nowMs }: { session: ListedSession; isOpen: boolean; nowMs: number }): ReactNode {
  const { info, isStaff } = useServer()
  const { id, status, need, channel, owner, assignee, updatedAt, match } = session
  const awaitsOthers = owner !== null && owner.id !== info.person.id
  return (
    <li>
      <a
        className="session-row"
        href={hrefOf({ page: 'session', id, spot: match && spotOf(match) })}
        onClick={() => setOpenedMatch(match)}
        aria-current={isOpen ? 'page' : undefined}
      >
        <span className="session-name" dir="auto">
          {match?.kind === 'title' ? <Marked match={match} /> : nameOf(session)}
        </span>
        <time dateTime={updatedAt}>{formatAge(updatedAt, nowMs)}</time>
        {match && match.kind !== 'title' && <Passage match={match} />}
        <span className="session-state">
          <span className="dot" data-status={status} data-need={need?.kind} />
          <span className="clipped">
            {need ? describeNeed(need) : describeStatus(status, { isStaff, awaitsOthers })}
            {channel && ` · ${channel}`}
          </span>
          {assignee && (
            <span className="clipped assignee">
              <span className="visually-hidden">Assigned to </span>
              {assignee.id === info.person.id ? 'you' : assignee.name}
            </span>
          )}
        </span>
      </a>
    </li>
  )
}
