import type { Client, SessionSummary } from '../../client/index.ts'
import { refuse } from '../../core/errors.ts'
import type { Status } from '../../core/vocabulary.ts'
import type { ListInput } from '../../runtime/inputs.ts'
import { clip, roughly, table } from '../terminal/layout.ts'
import { jsonLine, oneLine } from '../terminal/printable.ts'
import { STATUS_LOOK } from '../terminal/status.ts'
import { type Style, styleFor } from '../terminal/style.ts'
import { connect } from './connect.ts'
import type { ServerOptions } from './options.ts'

const PAGE_SIZE = 200
const TITLE_COLUMNS = 40
const NEEDS = { approval: 'Approve', question: 'Answer', person: 'Wants a person', failure: 'Failed' }

export interface SessionsOptions extends ServerOptions {
  needsYou?: boolean
  status?: Status
  search?: string
  limit: string
  all?: boolean
  json?: boolean
}

export async function listSessions(options: SessionsOptions): Promise<void> {
  const { needsYou, status, search, all, json } = options
  if (!/^[1-9]\d*$/.test(options.limit)) refuse('invalid_input', '--limit: expected a whole number above zero.')
  const limit = all ? Number.POSITIVE_INFINITY : Number(options.limit)
  const client = connect(options)
  const sessions: SessionSummary[] = []
  for await (const session of eachSession(client, { needsYou, status, search })) {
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
    for (const row of sessionTable(sessions, client.now(), styleFor(stdout))) stdout.write(`${clip(row, width)}\n`)
  }
}

export async function* eachSession(client: Client, filter: ListInput): AsyncGenerator<SessionSummary> {
  let cursor: string | undefined
  do {
    const { sessions, next } = await client.list({ ...filter, cursor, limit: PAGE_SIZE })
    yield* sessions
    cursor = next ?? undefined
  } while (cursor)
}

export function sessionTable(sessions: readonly SessionSummary[], nowMs: number, style: Style): string[] {
  const rows = sessions.map(({ id, status, updatedAt, title, opening, need }) => [
    oneLine(id),
    style[STATUS_LOOK[status].tone](STATUS_LOOK[status].label),
    `${roughly(nowMs - Date.parse(updatedAt))} ago`,
    clip(oneLine(title ?? opening ?? ''), TITLE_COLUMNS),
    need ? style.yellow(`${NEEDS[need.kind]}: ${oneLine(need.text)}`) : '',
  ])
  const needs = sessions.some(({ need }) => need) ? 'NEEDS YOU' : ''
  return table([['ID', 'STATUS', 'UPDATED', 'TITLE', needs].map(style.dim), ...rows])
}
