import type { Client } from '../../client/index.ts'
import { refuse } from '../../core/errors.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { ListInput } from '../../runtime/inputs.ts'
import type { ListedSession, Match } from '../../search/match.ts'
import type { ServerFlags } from '../commands/options.ts'
import { clip, roughly, table } from '../terminal/layout.ts'
import { jsonLine, oneLine, printable } from '../terminal/printable.ts'
import { lookOf } from '../terminal/status.ts'
import { type Style, styleFor } from '../terminal/style.ts'
import { connect } from './connect.ts'
import { type FilterOptions, filterOf } from './session-filter.ts'

const PAGE_SIZE = 200
const TITLE_COLUMNS = 40
const NAME_COLUMNS = 20
const NEEDS = {
  approval: 'Approve',
  question: 'Answer',
  person: 'Wants a person',
  paused: 'Resume',
  wakes: 'Write',
  failure: 'Failed',
}

export interface SessionsOptions extends ServerFlags, FilterOptions {
  limit: string
  all?: boolean
  json?: boolean
}

export async function listSessions(options: SessionsOptions): Promise<void> {
  const { needsYou, all, json } = options
  if (!/^[1-9]\d*$/.test(options.limit)) refuse('invalid_input', '--limit: expected a whole number above zero.')
  const limit = all ? Number.POSITIVE_INFINITY : Number(options.limit)
  const client = connect(options)
  const { person } = await client.info()
  const sessions: ListedSession[] = []
  for await (const session of eachSession(client, await filterOf(options, client, person))) {
    if (sessions.length < limit) sessions.push(session)
    else {
      console.error(`There are more than ${limit}. See the rest with --limit or --all.`)
      break
    }
  }
  const { stdout } = process
  if (json) stdout.write(jsonLine(sessions))
  else if (sessions.length === 0) console.error(needsYou ? 'Nothing needs you.' : 'No sessions found.')
  else {
    const width = stdout.columns || Number.POSITIVE_INFINITY
    for (const row of sessionTable(sessions, person, client.now(), styleFor(stdout)))
      stdout.write(`${clip(row, width)}\n`)
  }
}

export async function* eachSession(client: Client, filter: ListInput): AsyncGenerator<ListedSession> {
  let cursor: string | undefined
  do {
    const { sessions, next, indexing } = await client.list({ ...filter, cursor, limit: PAGE_SIZE })
    if (indexing && !cursor) console.error('The search index is still being built, so some sessions may be missing.')
    yield* sessions
    cursor = next ?? undefined
  } while (cursor)
}

export function sessionTable(
  sessions: readonly ListedSession[],
  reader: Person,
  nowMs: number,
  style: Style,
): string[] {
  const named = (['owner', 'assignee'] as const).filter((field) => sessions.some((session) => session[field]))
  const rows = sessions.map((session) => {
    const { id, status, updatedAt, title, opening, need } = session
    const { label, tone } = lookOf(status, reader)
    return [
      oneLine(id),
      style[tone](label),
      `${roughly(nowMs - Date.parse(updatedAt))} ago`,
      ...named.map((field) => clip(oneLine(session[field]?.name ?? ''), NAME_COLUMNS)),
      clip(oneLine(title ?? opening ?? ''), TITLE_COLUMNS),
      need ? style.yellow([NEEDS[need.kind], oneLine(need.text)].filter(Boolean).join(': ')) : '',
    ]
  })
  const needs = sessions.some(({ need }) => need) ? 'NEEDS YOU' : ''
  const heads = ['ID', 'STATUS', 'UPDATED', ...named.map((field) => field.toUpperCase()), 'TITLE', needs]
  return table([heads.map(style.dim), ...rows]).flatMap((row, index) => {
    const match = sessions[index - 1]?.match
    return match && match.kind !== 'title' ? [row, matchLine(match, style)] : row
  })
}

function matchLine({ kind, turn, author, text, ranges }: Match, style: Style): string {
  const edges = [0, ...ranges.flat(), text.length]
  const pieces = edges.slice(1).map((end, index) => {
    const piece = printable(text.slice(edges[index], end)).replace(/\s+/g, ' ')
    return index % 2 === 1 ? style.bold(piece) : piece
  })
  const place = [turn !== null && `turn ${turn}`, author === null ? kind : clip(oneLine(author), NAME_COLUMNS)]
  return `  ${style.dim(`${place.filter(Boolean).join(', ')}:`)} ${pieces.join('')}`
}
