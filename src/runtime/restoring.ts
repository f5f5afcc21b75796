import { TurnwiseError } from '../core/errors.ts'
import { RESTORE_MARK, type Store } from '../stores/store.ts'
import type { Engine } from './engine.ts'

const PAGE_SIZE = 500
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
  const { store, plugins, log, clock } = engine.env
  const { space, key } = RESTORE_MARK
  if ((await store.records(space, key)).length === 0) return
  await store.putRecords([{ ...RESTORED_AT, value: clock.now() }])
  const owing = await Promise.all(plugins.all.map((plugin) => plugin.owing?.(store) ?? []))
  const sessionIds = [...new Set([...(await unsettledIds(store)), ...owing.flat()])]
  await engine.sessions.whileRestoring(async () => {
    for (let start = 0; start < sessionIds.length; start += PAGE_SIZE)
      await Promise.all(sessionIds.slice(start, start + PAGE_SIZE).map((id) => pauseRestored(engine, id)))
  })
  await store.putRecords([{ space, key, value: null }])
  log.warn({ sessions: sessionIds.length }, 'The store is a backup. Its unfinished sessions are paused until resumed.')
}

async function pauseRestored(engine: Engine, sessionId: string): Promise<void> {
  try {
    await engine.dispatch(sessionId, { type: 'restored' })
  } catch (error) {
    if (!(error instanceof TurnwiseError && error.code === 'not_found')) throw error
  }
}

async function unsettledIds(store: Store): Promise<string[]> {
  const ids = (await store.unfinished()).map(({ sessionId }) => sessionId)
  for (const filter of [{ needsYou: true }, { status: 'paused' }] as const) {
    let page = await store.list({ ...filter, limit: PAGE_SIZE })
    for (; page.length > 0; page = await store.list({ ...filter, after: page.at(-1), limit: PAGE_SIZE }))
      ids.push(...page.map(({ id }) => id))
  }
  return ids
}
