import { TurnwiseError } from '../core/errors.ts'
import type { SessionEvent } from '../core/events/index.ts'
import type { Person, Status } from '../core/vocabulary.ts'
import { redact } from '../view/redact.ts'
import type { Delta } from '../view/types.ts'
import type { Environment } from './environment.ts'
import type { Session } from './session.ts'
import type { Sessions } from './sessions.ts'

const PAGE_SIZE = 1000
/** A follower that falls further behind stops costing memory: it reads on from the store. */
const MOST_QUEUED = 2000

export interface FollowOptions {
  /** Only events with a later `seq`. Default: 0, the whole log. */
  after?: number
  /** Ends the iteration. */
  signal?: AbortSignal
}

/** A session's past events and then its live ones, each once and in order, until it is deleted or the runtime closes. */
export async function* follow(
  { hub, store }: Environment,
  sessions: Sessions,
  sessionId: string,
  { after = 0, signal, withDeltas, reader }: FollowOptions & { withDeltas: boolean; reader: Person },
): AsyncGenerator<SessionEvent | Delta> {
  let queue: (SessionEvent | Delta)[] = []
  let isBehind = true
  let isOver = sessions.isClosed || signal?.aborted === true
  let wake = (): void => {}

  const mayRead = (delta: Delta): boolean =>
    reader.role === 'operator' || (delta.type === 'text_delta' && !delta.thought)
  function enqueue(updates: readonly (SessionEvent | Delta)[]): void {
    if (queue.length + updates.length > MOST_QUEUED) {
      queue = []
      isBehind = true
    } else queue.push(...updates)
    wake()
  }
  function end(): void {
    isOver = true
    wake()
  }

  const stopListening = hub.listen(sessionId, {
    events: enqueue,
    delta: withDeltas ? (delta) => mayRead(delta) && enqueue([delta]) : undefined,
    ended: end,
  })
  signal?.addEventListener('abort', end)
  let seq = after
  try {
    while (!isOver) {
      let updates: (SessionEvent | Delta)[]
      if (isBehind) {
        isBehind = false
        updates = await store.read(sessionId, seq, PAGE_SIZE)
        if (updates.length === PAGE_SIZE) isBehind = true
        else if (withDeltas) updates.push(...(sessions.peek(sessionId)?.streamed().filter(mayRead) ?? []))
      } else {
        if (queue.length === 0) await new Promise<void>((resolve) => (wake = resolve))
        updates = queue
        queue = []
      }
      for (const update of updates) {
        if (signal?.aborted) return
        if (!('seq' in update)) yield update
        else if (update.seq === seq + 1) {
          seq = update.seq
          yield redact(update, reader)
        } else if (update.seq > seq) isBehind = true
      }
    }
  } finally {
    stopListening()
    signal?.removeEventListener('abort', end)
  }
}

/** Resolves to the session's status once that is not `working`. */
export function whenSettled({ env, id, committed }: Session): Status | Promise<Status> {
  if (committed.status !== 'working') return committed.status
  return new Promise((resolve, reject) => {
    const stopListening = env.hub.listen(id, {
      events(events) {
        const status = events.findLast((event) => event.type === 'status_changed')?.status
        if (status === undefined || status === 'working') return
        stopListening()
        resolve(status)
      },
      ended: (why) =>
        reject(
          why === 'erased'
            ? new TurnwiseError('not_found', 'The session was deleted.')
            : new TurnwiseError('closed', 'The runtime is closed.'),
        ),
    })
  })
}
