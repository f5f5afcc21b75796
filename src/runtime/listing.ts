import { refuse } from '../core/errors.ts'
import { owns } from '../core/people.ts'
import { may, requireRight } from '../core/rights.ts'
import type { Person } from '../core/vocabulary.ts'
import { type ListFilter, type ListQuery, matchesFilter, withBelonging } from '../stores/store.ts'
import { summaryFor } from '../view/audience/projection.ts'
import type { SessionSummary } from '../view/types.ts'
import type { Environment } from './environment.ts'
import { type ListInput, listInput, parseInput } from './inputs.ts'
import { sizeOf } from './sizes.ts'

const LISTED_AT_ONCE = 101

export interface SessionList {
  sessions: SessionSummary[]
  /** Pass it as `cursor` for the next page; null on the last. */
  next: string | null
}

/** Narrows a list further, as an application's own rules do. */
export type MayList = (session: SessionSummary) => boolean | Promise<boolean>

export const isListedFor = (by: Person, { owner }: SessionSummary): boolean => may(by, 'list', owns(by, owner))

/** The store's filter is only a shortcut. Who gets what is decided here, so a store that ignores one leaks nothing. */
export async function listSessions(
  { store, config }: Pick<Environment, 'store' | 'config'>,
  input: ListInput,
  by: Person,
  mayList?: MayList,
): Promise<SessionList> {
  const { cursor, limit, ...asked } = parseInput(listInput, input)
  requireFilterRights(by, asked)
  const { search, ...filter } = may(by, 'list') ? asked : { ...asked, owner: by.id }
  // A search in the store would also match the goal, and so tell a participant what it says.
  const query = {
    ...filter,
    search: may(by, 'read_internal') ? search : undefined,
    limit: Math.min(limit + 1, LISTED_AT_ONCE),
  }
  const found: SessionSummary[] = []
  let bytes = 0
  let count = limit
  let after = cursor === undefined ? undefined : readCursor(cursor)
  do {
    const page = await store.list({ ...query, after })
    for (const stored of page) {
      const summary = withBelonging(stored)
      const shown = summaryFor(by, summary)
      const matches = matchesFilter(summary, filter) && matchesFilter(shown, { search })
      if (!matches || !isListedFor(by, summary) || !((await mayList?.(summary)) ?? true)) continue
      bytes += sizeOf(shown)
      if (bytes > config.limits.pageBytes) count = Math.min(count, Math.max(1, found.length))
      found.push(shown)
    }
    after = page.length < query.limit ? undefined : page.at(-1)
  } while (after && found.length <= count)
  const last = found.length > count ? found[count - 1] : undefined
  return {
    sessions: found.slice(0, count),
    next: last ? Buffer.from(`${last.updatedAt} ${last.id}`).toString('base64url') : null,
  }
}

export function requireFilterRights(by: Person, { owner = by.id, assignee, metadata }: ListFilter): void {
  requireRight(by, 'list', owner === by.id)
  if (assignee !== undefined || metadata !== undefined) requireRight(by, 'read_internal')
}

function readCursor(cursor: string): ListQuery['after'] {
  const [, updatedAt, id] = /^(\d{4}-[\d:.T-]+Z) (\P{Cc}+)$/u.exec(Buffer.from(cursor, 'base64url').toString()) ?? []
  if (!updatedAt || !id) refuse('invalid_input', 'cursor: expected the "next" of an earlier page.')
  return { updatedAt, id }
}
