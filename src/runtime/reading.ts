import type { SessionEvent } from '../core/events/index.ts'
import type { SessionState } from '../core/state.ts'
import type { Person } from '../core/vocabulary.ts'
import type { Store } from '../stores/store.ts'
import type { SessionView } from '../view/types.ts'
import { windowOf } from '../view/window.ts'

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
