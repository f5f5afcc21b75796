import { refuse } from '../core/errors.ts'
import type { SessionEvent } from '../extended-core.ts'
import { heldHashOf } from '../view/attachment-urls.ts'
import type { SessionSummary } from '../view/types.ts'
import { carrierOf, requireContent } from './contents.ts'
import { withBelonging } from './listing.ts'
import type { Content, Store } from './store.ts'

const SESSIONS_AT_ONCE = 200
const EVENTS_AT_ONCE = 500
const CONTENT_BYTES_AT_ONCE = 16 * 1024 * 1024
const LEASE_MS = 600_000

export interface Copied {
  sessions: number
  events: number
}

/** Copies every session, content and record between two open stores. Run again after a break, it goes on where it was. */
export async function copyStore(
  from: Store,
  to: Store,
  onProgress: (sofar: Copied) => void = () => {},
): Promise<Copied> {
  const copied = { sessions: 0, events: 0 }
  const wakes = new Map((await from.unfinished()).map(({ sessionId, wakeMs }) => [sessionId, wakeMs]))
  await to.cluster?.join(LEASE_MS)
  for (let page = await from.list({ limit: SESSIONS_AT_ONCE }); page.length > 0; ) {
    for (const summary of page) {
      copied.events += await copySession(from, to, withBelonging(summary), wakes.get(summary.id) ?? null)
      copied.sessions++
    }
    await to.cluster?.renew(LEASE_MS)
    onProgress(copied)
    page = await from.list({ limit: SESSIONS_AT_ONCE, after: page.at(-1) })
  }
  await to.putRecords(await from.records())
  return copied
}

async function copySession(from: Store, to: Store, summary: SessionSummary, wakeMs: number | null): Promise<number> {
  const sessionId = summary.id
  const { seq: lastSeq = 0, snapshot } = (await from.load(sessionId)) ?? {}
  const firstSeq = (await to.load(sessionId))?.seq ?? 0
  const differs = (): never =>
    refuse('already_exists', `The target has a different session with the id "${sessionId}". Delete one of them.`)
  if (firstSeq > 0) {
    const [theirs, ours] = await Promise.all(
      [to, from].map(async (store) => JSON.stringify(await store.read(sessionId, firstSeq - 1, 1))),
    )
    if (theirs !== ours) differs()
  }
  for (let seq = firstSeq; seq < lastSeq; ) {
    const { events, contents } = await readPiece(from, sessionId, seq)
    if (events.length === 0) refuse('store_failed', `The log of "${sessionId}" ends at event ${seq} of ${lastSeq}.`)
    seq += events.length
    // Nobody may take up a session that is only half there.
    const rest = seq >= lastSeq ? { wakeMs, snapshot: snapshot ?? undefined } : { wakeMs: null }
    const [outcome] = await to.append([{ sessionId, events, contents, summary, ...rest }])
    if (outcome !== 'committed') differs()
  }
  return lastSeq - firstSeq
}

/** The next events, as many as are fit for one append, with the contents that they refer to. */
async function readPiece(
  from: Store,
  sessionId: string,
  after: number,
): Promise<{ events: SessionEvent[]; contents: Content[] }> {
  const events: SessionEvent[] = []
  const contents: Content[] = []
  let bytes = 0
  for (const event of await from.read(sessionId, after, EVENTS_AT_ONCE, CONTENT_BYTES_AT_ONCE)) {
    if (bytes >= CONTENT_BYTES_AT_ONCE) break
    events.push(event)
    for (const hash of carrierOf(event)?.attachments?.map(heldHashOf) ?? []) {
      if (hash === undefined) continue
      const data = await requireContent(from, sessionId, hash)
      contents.push({ hash, data })
      bytes += data.length
    }
  }
  return { events, contents }
}
