import { ListFilter, Search } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { SessionSummary } from 'turnwise/client'
import { hrefOf } from '../app/route.ts'
import { useSessions } from '../app/use-sessions.ts'
import { formatAge } from '../text/format.ts'
import { NEED_LABELS, nameOf, STATUS_LABELS } from '../text/labels.ts'
import { Button } from '../ui/button.tsx'
import { Menu, MenuItem } from '../ui/menu.tsx'
import { useNow } from '../ui/time.tsx'

const PAGE_SIZE = 50
const LONGEST_SEARCH = 200
const FILTERS = { all: 'All sessions', needsYou: 'Needs you', ...STATUS_LABELS }
type Filter = keyof typeof FILTERS

export function SessionList({ openId }: { openId: string | undefined }): ReactNode {
  const [search, setSearch] = useState('')
  const [filter, setFilter] = useState<Filter>('all')
  const [count, setCount] = useState(PAGE_SIZE)
  const nowMs = useNow(30_000)
  const { sessions, hasMore } = useSessions({
    status: filter === 'all' || filter === 'needsYou' ? undefined : filter,
    needsYou: filter === 'needsYou' || undefined,
    search: search.trim() || undefined,
    count,
  })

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
        />
      </label>
      <div className="filter">
        {FILTERS[filter]}
        <Menu label="Filter sessions" icon={ListFilter}>
          {(Object.keys(FILTERS) as Filter[]).map((each) => (
            <MenuItem key={each} isOn={each === filter} onClick={() => setFilter(each)}>
              {FILTERS[each]}
            </MenuItem>
          ))}
        </Menu>
      </div>
      <div className="session-list">
        <ul>
          {sessions?.map((session) => (
            <Row key={session.id} session={session} isOpen={session.id === openId} nowMs={nowMs} />
          ))}
        </ul>
        {sessions?.length === 0 && (
          <p className="muted">{search || filter !== 'all' ? 'No session matches.' : 'No sessions yet.'}</p>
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

function Row({ session, isOpen, nowMs }: { session: SessionSummary; isOpen: boolean; nowMs: number }): ReactNode {
  const { id, status, need, channel, updatedAt } = session
  return (
    <li>
      <a className="session-row" href={hrefOf({ page: 'session', id })} aria-current={isOpen ? 'page' : undefined}>
        <span className="session-name" dir="auto">
          {nameOf(session)}
        </span>
        <time dateTime={updatedAt}>{formatAge(updatedAt, nowMs)}</time>
        <span className="session-state">
          <span className="dot" data-status={status} data-need={need?.kind} />
          <span className="clipped">
            {need ? `${NEED_LABELS[need.kind]}: ${need.text}` : STATUS_LABELS[status]}
            {channel && ` · ${channel}`}
          </span>
        </span>
      </a>
    </li>
  )
}
