import { hasCode } from '../../core/errors.ts'
import { RESTORE_MARK, type Store } from '../../stores/store.ts'
import type { Engine } from '../engine.ts'
import { Unloadable } from './snapshots.ts'

const PAGE_SIZE = 500
/** The sessions of a backup that could not be opened. One that is mended later must not go on unasked. */
const STILL_TO_PAUSE = 'restored-unopened'
const RESTORED_AT = { space: 'runtime', key: 'restored-at' }

/** When the store was last restored from a backup; undefined if it never was. */
export async function restoredMsOf(store: Store): Promise<number | undefined> {
  const [record] = await store.records(RESTORED_AT.space, RESTORED_AT.key)
  return typeof record?.value === 'number' ? record.value : undefined
}

/**
 * If the store is marked as a backup, pauses every session in which something was open or owed. It runs before any work
 * is taken up and before any plugin starts, and the mark goes last, so a start that is cut off does it all again.
 */
export async function pauseIfRestored(engine: Engine): Promise<void> {
  const { store, plugins, log, clock, settings } = engine.env
  const { space, key } = RESTORE_MARK
  const isRestored = (await store.records(space, key)).length > 0
  const owed = (await store.records(STILL_TO_PAUSE)).map(({ key }) => key)
  if (isRestored) await store.putRecords([{ ...RESTORED_AT, value: clock.now() }])
  settings.restoredMs = await restoredMsOf(store)
  if (!isRestored && owed.length === 0) return
  const owing = isRestored
    ? [unsettledIds(store, clock.now()), ...plugins.all.map((plugin) => plugin.owing?.(store) ?? [])]
    : []
  const sessionIds = [...new Set([...owed, ...(await Promise.all(owing)).flat()])]
  await engine.sessions.whileRestoring(async () => {
    for (let start = 0; start < sessionIds.length; start += PAGE_SIZE)
      await Promise.all(sessionIds.slice(start, start + PAGE_SIZE).map((id) => pauseRestored(engine, id, owed)))
  })
  if (!isRestored) return
  await store.putRecords([{ space, key, value: null }])
  log.warn({ sessions: sessionIds.length }, 'The store is a backup. Its unfinished sessions are paused until resumed.')
}

async function pauseRestored(engine: Engine, sessionId: string, owed: readonly string[]): Promise<void> {
  const mark = (value: true | null): Promise<void> =>
    engine.env.store.putRecords([{ space: STILL_TO_PAUSE, key: sessionId, sessionId, value }])
  try {
    await engine.dispatch(sessionId, { type: 'restored' })
  } catch (error) {
    if (error instanceof Unloadable) return mark(true)
    if (!hasCode(error, 'not_found')) throw error
  }
  if (owed.includes(sessionId)) await mark(null)
}

/** A wake that is still to come cannot have come since the backup, so it alone pauses nothing. */
async function unsettledIds(store: Store, nowMs: number): Promise<string[]> {
  const ids = (await store.unfinished()).filter(({ wakeMs }) => wakeMs <= nowMs).map(({ sessionId }) => sessionId)
  for (const filter of [{ needsYou: true }, { status: 'paused' }] as const) {
    let page = await store.list({ ...filter, limit: PAGE_SIZE })
    for (; page.length > 0; page = await store.list({ ...filter, after: page.at(-1), limit: PAGE_SIZE }))
      ids.push(...page.map(({ id }) => id))
  }
  return ids
}
