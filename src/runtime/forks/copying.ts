import { refuse, storeFailed } from '../../core/errors.ts'
import { initialState, type SessionState } from '../../core/state/index.ts'
import { toIso } from '../../core/time.ts'
import { isResting, nextTickMs } from '../../core/work.ts'
import type { SessionEvent } from '../../extended-core.ts'
import { type Command, decide } from '../../extended-core.ts'
import { carrierOf, requireContent } from '../../stores/contents.ts'
import type { Append, Content } from '../../stores/store.ts'
import { hashIn } from '../../view/attachment-urls.ts'
import { summaryOf } from '../../view/summary.ts'
import { repeat } from '../clock.ts'
import { type Environment, randomId } from '../environment.ts'
import { replay, snapshotOf } from '../sessions/snapshots.ts'

/** A long log takes several commits. This record, with the time, goes with each and is removed by the last. */
const UNDER_WAY = 'forks-under-way'
/** After so long without a commit, no other server is still copying. */
const ABANDONED_MS = 120_000

/** Makes a session of the original's log up to `cutSeq`, and of what `finish` decides after that. Gives its id. */
export async function copyLog(
  env: Environment,
  original: SessionState,
  cutSeq: number,
  finish: Command<'finish_fork'>,
): Promise<string> {
  const { store, logs, clock, settings, broadcaster } = env
  const id = randomId(env, 2)
  const mark = { space: UNDER_WAY, key: id, sessionId: id }
  const copiedHashes = new Set<string>()
  let state = initialState(id)

  async function append(events: SessionEvent[], rest: Partial<Append>): Promise<void> {
    const whole = { sessionId: id, events, summary: summaryOf(state), wakeMs: null, ...rest }
    const [outcome] = await store.append([whole]).catch(storeFailed)
    if (outcome !== 'committed') refuse('store_failed', 'The fork could not be stored. Try again.')
  }

  async function contentsOf(events: readonly SessionEvent[]): Promise<Content[]> {
    const contents: Content[] = []
    for (const { url } of events.flatMap((event) => carrierOf(event)?.attachments ?? [])) {
      const hash = hashIn(url)
      if (hash === undefined || copiedHashes.has(hash)) continue
      copiedHashes.add(hash)
      contents.push({ hash, data: await requireContent(store, original.id, hash) })
    }
    return contents
  }

  try {
    for await (const piece of logs.forwards(original.id, 0, cutSeq)) {
      for (const events of withOneCarrierEach(piece.map((event) => asForks(env, event)))) {
        const records = [{ ...mark, value: clock.now() }]
        state = replay(state, events)
        // Until it is whole it stands last in every list, and needs nobody.
        const summary = {
          ...summaryOf(state),
          status: 'idle',
          needsYou: false,
          need: null,
          owner: null,
          updatedAt: toIso(0),
        } as const
        await append(events, { summary, records, contents: await contentsOf(events) })
      }
    }
    if (state.seq < cutSeq) refuse('not_found', 'This session has been deleted.')
    const finished = decide(state, finish, {
      nowMs: clock.now(),
      entropy: env.random(),
      acting: false,
      settings,
      plugins: env.plugins,
    })
    state = finished.state
    const wakeMs = isResting(state) ? nextTickMs(state) : 0
    await append(finished.events, { wakeMs, snapshot: snapshotOf(state), records: [{ ...mark, value: null }] })
  } catch (error) {
    await store.erase(id).catch(() => {})
    throw error
  }
  broadcaster.listChanged(summaryOf(state))
  return id
}

/** The new salt keeps the fork's action ids, which are idempotency keys, apart from the original's. */
function asForks(env: Environment, event: SessionEvent): SessionEvent {
  if (event.type !== 'session_created') return event
  const { channel, predecessorId, ...kept } = event
  return { ...kept, at: toIso(env.clock.now()), salt: randomId(env, 2), isFork: true }
}

/** A piece of a log is small, but the contents that it refers to need not be, and a commit holds them all in memory. */
function withOneCarrierEach(events: readonly SessionEvent[]): SessionEvent[][] {
  const runs: SessionEvent[][] = []
  for (const event of events) {
    const last = runs.at(-1)
    if (last && !carrierOf(event)?.attachments?.length) last.push(event)
    else runs.push([event])
  }
  return runs
}

/** Erases the copies that a crash cut off. In a cluster they may be another server's, and it may crash at any time. */
export async function eraseUnfinishedForks({ store, clock, duties }: Environment): Promise<void> {
  async function sweep(): Promise<void> {
    for (const { key, value } of await store.records(UNDER_WAY))
      if (!store.cluster || Number(value) < clock.now() - ABANDONED_MS) await store.erase(key)
  }
  await sweep()
  if (!store.cluster) return
  duties.add('forks', (signal) => {
    const cancel = repeat(clock, ABANDONED_MS, () => sweep().catch(() => {}), { background: true })
    signal.addEventListener('abort', cancel)
  })
}
