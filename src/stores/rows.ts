import { present } from '../core/invariants.ts'
import { initialState } from '../core/state/index.ts'
import type { SessionEvent } from '../extended-core.ts'
import { summaryOf } from '../view/summary.ts'
import type { SessionSummary } from '../view/types.ts'
import type { StoredRecord } from './store.ts'

// What both databases do with their rows of JSON.

/** A row is read whole, so a larger append takes several. */
const ROW_CHARS = 256 * 1024
/** A larger snapshot is not even read. It gives way to the log, which can be read in pieces. */
export const LARGEST_SNAPSHOT_BYTES = 64 * 1024 * 1024

export interface EventRow {
  lastSeq: number
  json: string
}

export function rowsOf(events: readonly SessionEvent[]): EventRow[] {
  const whole = JSON.stringify(events)
  if (whole.length <= ROW_CHARS || events.length === 1)
    return [{ lastSeq: present(events.at(-1), "an append's last event").seq, json: whole }]
  const rows: EventRow[] = []
  let open = ''
  for (const [index, event] of events.entries()) {
    open += `${open && ','}${JSON.stringify(event)}`
    if (open.length < ROW_CHARS && index < events.length - 1) continue
    rows.push({ lastSeq: event.seq, json: `[${open}]` })
    open = ''
  }
  return rows
}

function parsed<Value>(json: string): Value | undefined {
  try {
    return JSON.parse(json) ?? undefined
  } catch {
    return undefined
  }
}

export type SummaryRow = { summary: string } & Pick<SessionSummary, 'id' | 'status' | 'updatedAt'>

/** A damaged summary must not cost the list, so that session is listed by its id alone. */
export const summaryIn = ({ summary, ...columns }: SummaryRow): SessionSummary => ({
  ...(parsed<SessionSummary>(summary) ?? { ...summaryOf(initialState(columns.id)), createdAt: columns.updatedAt }),
  ...columns,
})

export type RecordRow = Pick<StoredRecord, 'space' | 'key'> & { sessionId: string | null; value: string }

/** A damaged record counts as lost, and doesn't cost the others of its space. */
export const recordsIn = (rows: readonly RecordRow[]): StoredRecord[] =>
  rows.flatMap((row) => {
    const value = parsed<StoredRecord['value']>(row.value)
    return value === undefined ? [] : { ...row, sessionId: row.sessionId ?? undefined, value }
  })
