import { refuse } from '../core/errors.ts'
import type { SessionEvent } from '../core/events/index.ts'
import type { SessionState } from '../core/state.ts'
import type { Person } from '../core/vocabulary.ts'
import type { ListQuery, Store } from '../stores/store.ts'
import type { SessionSummary, SessionView } from '../view/types.ts'
import { windowOf } from '../view/window.ts'
import { type ListInput, listInput, parseInput } from './inputs.ts'

const FIRST_CHUNK = 256
const LARGEST_CHUNK = 4096

/** The view of the last `turns` turns, or of those before the turn numbered `before`. It reads only the log's tail. */
export async function readView(
  store: Store,
  state: SessionState,
  page: { turns: number; before?: number },
  reader: Person,
): Promise<SessionView> {
  const before = Math.min(page.before ?? Number.POSITIVE_INFINITY, state.counts.turns + 1)
  const first = Math.max(1, before - page.turns)
  return windowOf(state, await readSinceTurn(store, state, first), { first, before }, reader)
}

/** The events from where the turn numbered `number` has its roots, up to the state's last. */
export async function readSinceTurn(store: Store, { id, seq }: SessionState, number: number): Promise<SessionEvent[]> {
  if (number <= 1) return store.read(id, 0, seq)
  const chunks: SessionEvent[][] = []
  let sinceSeq = 1
  for (let end = seq, size = FIRST_CHUNK; end >= sinceSeq; size = Math.min(size * 2, LARGEST_CHUNK)) {
    const after = Math.max(sinceSeq - 1, end - size)
    const chunk = await store.read(id, after, end - after)
    chunks.push(chunk)
    for (const event of chunk) if (event.type === 'turn_started' && event.number === number) sinceSeq = event.sinceSeq
    end = after
  }
  return chunks.reverse().flatMap((chunk) => chunk.filter((event) => event.seq >= sinceSeq))
}

export interface SessionList {
  sessions: SessionSummary[]
  /** Pass it as `cursor` for the next page; null on the last. */
  next: string | null
}

export async function listSessions(store: Store, input: ListInput): Promise<SessionList> {
  const { cursor, limit, ...filter } = parseInput(listInput, input)
  const found = await store.list({
    ...filter,
    after: cursor === undefined ? undefined : readCursor(cursor),
    limit: limit + 1,
  })
  const last = found.length > limit ? found[limit - 1] : undefined
  return {
    sessions: found.slice(0, limit),
    next: last ? Buffer.from(`${last.updatedAt} ${last.id}`).toString('base64url') : null,
  }
}

function readCursor(cursor: string): ListQuery['after'] {
  const [, updatedAt, id] = /^(\d{4}-[\d:.T-]+Z) (\P{Cc}+)$/u.exec(Buffer.from(cursor, 'base64url').toString()) ?? []
  if (!updatedAt || !id) refuse('invalid_input', 'cursor: expected the "next" of an earlier page.')
  return { updatedAt, id }
}
