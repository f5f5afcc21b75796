import { TurnwiseError } from '../core/errors.ts'
import type { SessionEvent } from '../core/events/index.ts'
import { may } from '../core/rights.ts'
import { initialState } from '../core/state.ts'
import type { Person, Status } from '../core/vocabulary.ts'
import { Projection } from '../view/audience/projection.ts'
import type { Delta } from '../view/types.ts'
import type { Engine } from './engine.ts'
import type { Session } from './session.ts'

const PAGE_SIZE = 1000
/** A follower that falls further behind stops costing memory: it reads on from the store. */
const MOST_QUEUED = 2000

export interface FollowOptions {
  /** Only events with a later `seq`. Default: 0, the whole log. */
  after?: number
  /** Ends the iteration. */
  signal?: AbortSignal
}

export interface Following extends FollowOptions {
  withDeltas: boolean
  reader: Person
}

export type Update = SessionEvent | Delta

/**
 * A session's past events and then its live ones, each once and in order, in runs of whatever is ready.
 * It ends when the session is deleted or the runtime closes.
 */
export async function* follow(
  engine: Engine,
  sessionId: string,
  { after = 0, signal, withDeltas, reader }: Following,
): AsyncGenerator<Update[]> {
  const { sessions } = engine
  const { hub, store } = engine.env
  const needsRoster = !may(reader, 'read_internal') && !sessions.isClosed
  const projection = new Projection(reader, (needsRoster && (await engine.state(sessionId))) || initialState(sessionId))
  let queue: Update[] = []
  let seq = after
  let isBehind = true
  let isOver = sessions.isClosed || signal?.aborted === true
  let wake = (): void => {}

  const mayRead = (delta: Delta): boolean => projection.mayRead(delta)
  function enqueue(updates: readonly Update[]): void {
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

  async function catchUp(): Promise<Update[]> {
    isBehind = false
    const stored = await store.read(sessionId, seq, PAGE_SIZE)
    const queued = queue.splice(0).filter((update) => 'seq' in update)
    if (stored.length === PAGE_SIZE) {
      isBehind = true
      return stored
    }
    const streamed = withDeltas ? (sessions.peek(sessionId)?.streamed() ?? []) : []
    return [...stored, ...queued, ...streamed.filter(mayRead)]
  }

  function unseen(updates: readonly Update[]): Update[] {
    const fresh: Update[] = []
    for (const update of updates) {
      if (!('seq' in update)) fresh.push(update)
      else if (update.seq === seq + 1) {
        seq = update.seq
        fresh.push(projection.event(update))
      } else if (update.seq > seq) isBehind = true
    }
    return fresh
  }

  const stopListening = hub.listen(sessionId, {
    events: enqueue,
    delta: withDeltas ? (delta) => mayRead(delta) && enqueue([delta]) : undefined,
    movedOn(lastSeq) {
      isBehind ||= lastSeq > seq
      wake()
    },
    ended: end,
  })
  signal?.addEventListener('abort', end)
  try {
    while (!isOver) {
      const fresh = unseen(isBehind ? await catchUp() : queue.splice(0))
      if (fresh.length > 0) yield fresh
      else if (!isBehind && !isOver && queue.length === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve
        })
      }
    }
  } finally {
    stopListening()
    signal?.removeEventListener('abort', end)
  }
}

export async function* oneByOne(
  runs: AsyncIterable<Update[]>,
  signal: AbortSignal | undefined,
): AsyncGenerator<Update> {
  for await (const updates of runs) {
    for (const update of updates) {
      if (signal?.aborted) return
      yield update
    }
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
