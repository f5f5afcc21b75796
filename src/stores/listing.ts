import type { Metadata, Status } from '../core/vocabulary.ts'
import type { SessionSummary } from '../view/types.ts'

export interface ListFilter {
  status?: Status
  needsYou?: boolean
  /** Matches part of the id, title, goal or opening, in any letter case. */
  search?: string
  /** A person's id. */
  owner?: string
  /** A person's id, or null for sessions that have none. */
  assignee?: string | null
  /** Each key must have this value. A number or a flag in the metadata matches its text. */
  metadata?: Record<string, string>
}

export interface ListQuery extends ListFilter {
  /** Only sessions that come after this one in the list. */
  after?: Pick<SessionSummary, 'updatedAt' | 'id'>
  limit: number
}

/** What `ListQuery.search` is matched against. */
export function searchTextOf({ id, title, goal, opening }: SessionSummary): string {
  return foldForSearch(`${id}\n${title ?? ''}\n${goal ?? ''}\n${opening ?? ''}`)
}

/** The summary of a session that has not changed since format 1 lacks these fields. */
export function withBelonging({
  owner = null,
  assignee = null,
  metadata = {},
  ...rest
}: SessionSummary): SessionSummary {
  return { ...rest, owner, assignee, metadata }
}

/** Metadata as it is matched. JSON has no line break in it, so a line that is found in the joined ones is a whole one. */
export const metadataLinesOf = (metadata: Metadata): string[] =>
  Object.entries(metadata).flatMap(([key, value]) =>
    typeof value === 'object' ? [] : `\n${JSON.stringify([key, String(value)])}`,
  )

export function matchesFilter(summary: SessionSummary, filter: ListFilter): boolean {
  const { status, needsYou, search, owner, assignee, metadata = {} } = filter
  return (
    (status === undefined || summary.status === status) &&
    (needsYou === undefined || summary.needsYou === needsYou) &&
    (search === undefined || searchTextOf(summary).includes(foldForSearch(search))) &&
    (owner === undefined || summary.owner?.id === owner) &&
    (assignee === undefined || (summary.assignee?.id ?? null) === assignee) &&
    metadataLinesOf(metadata).every((line) => metadataLinesOf(summary.metadata).includes(line))
  )
}

export const foldForSearch = (text: string): string => text.toLowerCase().replaceAll('\0', ' ').toWellFormed()
