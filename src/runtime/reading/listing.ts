import type { Config } from '../../config/index.ts'
import { refuse } from '../../core/errors.ts'
import { owns } from '../../core/people/people.ts'
import { may, requireRight } from '../../core/people/rights.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { IndexerParts } from '../../search/indexer.ts'
import type { ListedSession } from '../../search/match.ts'
import { Search } from '../../search/search.ts'
import { type ListFilter, type ListQuery, matchesFilter, withBelonging } from '../../stores/listing.ts'
import type { SessionSummary } from '../../view/types.ts'
import { type ListInput, listInput, parseInput } from '../inputs.ts'
import { sizeOf } from '../limits/sizes.ts'

const LISTED_AT_ONCE = 101

export interface SessionList {
  sessions: ListedSession[]
  /** Pass it as `cursor` for the next page; null on the last. */
  next: string | null
  /** Set if a search may have missed something, because the index has yet to catch up with the logs. */
  indexing?: true
}

/** Narrows a list further, as an application's own rules do. */
export type MayList = (session: SessionSummary) => boolean | Promise<boolean>

export const isListedFor = (by: Person, { owner }: SessionSummary): boolean => may(by, 'list', owns(by, owner))

/** The store's filter is only a shortcut. Who gets what is decided here, so a store that ignores one leaks nothing. */
export async function listSessions(
  parts: IndexerParts & { config: Config },
  input: ListInput,
  by: Person,
  mayList?: MayList,
): Promise<SessionList> {
  const { cursor, limit, ...asked } = parseInput(listInput, input)
  requireFilterRights(by, asked)
  const { search: text, ...filter } = may(by, 'list') ? asked : { ...asked, owner: by.id }
  let after = cursor === undefined ? undefined : readCursor(cursor)
  const search = await Search.begin(parts, text, by)
  const query = { ...filter, limit: search.usesIndex ? LISTED_AT_ONCE : Math.min(limit + 1, LISTED_AT_ONCE) }
  const found: ListedSession[] = []
  let bytes = 0
  let count = limit
  do {
    const page = await search.candidates({ ...query, after })
    const listed = page.map(withBelonging).filter((each) => matchesFilter(each, filter) && isListedFor(by, each))
    for (const { summary, show } of await search.hitsAmong(listed)) {
      if (found.length > count) break
      if (!((await mayList?.(summary)) ?? true)) continue
      const shown = show()
      bytes += sizeOf(shown)
      if (bytes > parts.config.limits.pageBytes) count = Math.min(count, Math.max(1, found.length))
      found.push(shown)
    }
    after = page.length < query.limit ? undefined : page.at(-1)
  } while (after && found.length <= count)
  const last = found.length > count ? found[count - 1] : undefined
  return {
    sessions: found.slice(0, count),
    next: last ? Buffer.from(`${last.updatedAt} ${last.id}`).toString('base64url') : null,
    ...(search.isPartial && { indexing: true }),
  }
}

/** The list of somebody whose token is for one session. */
export async function listOneSession(
  parts: IndexerParts,
  summary: SessionSummary,
  input: ListInput,
  by: Person,
): Promise<SessionList> {
  const { search: text, status, needsYou } = parseInput(listInput, input)
  const search = await Search.begin(parts, text, by)
  const hits = await search.hitsAmong(matchesFilter(summary, { status, needsYou }) ? [summary] : [])
  return { sessions: hits.map(({ show }) => show()), next: null, ...(search.isPartial && { indexing: true }) }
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
