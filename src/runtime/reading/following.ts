import { initialState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { SessionEvent } from '../../extended-core.ts'
import { Projection } from '../../view/audience/projection.ts'
import type { Delta } from '../../view/types.ts'
import type { Engine } from '../engine.ts'
import { sizeOf } from '../limits/sizes.ts'

/** A follower that falls further behind stops costing memory: it reads on from the store. */
const MOST_QUEUED = 2000
const MOST_QUEUED_BYTES = 512 * 1024
/** A larger run waits its turn, since many followers may each have it to send. */
const LIGHT_BYTES = 16 * 1024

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

const sizes = new WeakMap<object, number>()

/** All followers are handed the same list of events, so it is measured once. */
function sharedSizeOf(updates: readonly Update[]): number {
  const [first] = updates
  if (first && !('seq' in first)) return first.text.length
  const size = sizes.get(updates) ?? sizeOf(updates)
  sizes.set(updates, size)
  return size
}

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
  const { broadcaster, logs, pacer } = engine.env
  let projection = new Projection(reader, initialState(sessionId))
  let queue: Update[] = []
  let queuedBytes = 0
  /** The last event that is known to be in the store. */
  let lastSeq = 0
  let seq = after
  let isBehind = true
  let isOver = sessions.isClosed || signal?.aborted === true
  let wake = (): void => {}

  const mayRead = (delta: Delta): boolean => projection.mayRead(delta)
  function enqueue(updates: readonly Update[]): void {
    for (const update of updates) if ('seq' in update) lastSeq = Math.max(lastSeq, update.seq)
    queuedBytes += sharedSizeOf(updates)
    if (queue.length + updates.length > MOST_QUEUED || queuedBytes > MOST_QUEUED_BYTES) {
      takeQueued()
      isBehind = true
    } else queue.push(...updates)
    wake()
  }
  function takeQueued(): Update[] {
    const queued = queue
    queue = []
    queuedBytes = 0
    return queued
  }
  function end(): void {
    isOver = true
    wake()
  }

  async function catchUp(): Promise<Update[]> {
    isBehind = false
    const knownSeq = lastSeq
    const stored = await logs.piece(sessionId, seq)
    const queued = takeQueued().filter((update) => 'seq' in update)
    if (stored.length > 0 && seq + stored.length < knownSeq) {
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
        const shown = projection.event(update)
        if (seq > after) fresh.push(shown)
      } else if (update.seq > seq) isBehind = true
    }
    return fresh
  }

  const stopListening = broadcaster.listen(sessionId, {
    events: enqueue,
    delta: withDeltas ? (delta) => mayRead(delta) && enqueue([delta]) : undefined,
    movedOn(storedSeq) {
      lastSeq = Math.max(lastSeq, storedSeq)
      isBehind ||= storedSeq > seq
      wake()
    },
    ended: end,
  })
  signal?.addEventListener('abort', end)
  try {
    const state = isOver ? undefined : await engine.state(sessionId)
    if (state) projection = new Projection(reader, state)
    lastSeq = Math.max(lastSeq, state?.seq ?? 0)
    // The reader may have had events from the store before their commit was confirmed, and one may give them their name.
    seq = Math.min(after, state?.seq ?? after)
    while (!isOver) {
      if (queuedBytes > LIGHT_BYTES || (isBehind && lastSeq > seq)) await pacer.turn()
      if (isOver) return
      const fresh = unseen(isBehind ? await catchUp() : takeQueued())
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
