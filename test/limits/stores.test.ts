import Sqlite from 'better-sqlite3'
import { describe, expect, test } from 'vitest'
import type { Config, SessionEvent } from '../../src/index.ts'
import { detachFromRow } from '../../src/stores/contents.ts'
import { RESTORE_MARK } from '../../src/stores/store.ts'
import { kinds } from '../attachments/support.ts'
import { query } from '../support/postgres.ts'
import { testRuntime } from '../support/runtime.ts'
import { file, keepingAgent, long } from './support.ts'

/** `$` stands for the prefix of PostgreSQL's tables. */
async function change(place: string, sql: string) {
  if (place.startsWith('postgres:')) return void (await query(place, sql.replace(/\$/g, 'turnwise_')))
  const db = new Sqlite(place)
  db.exec(sql.replace(/\$/g, ''))
  db.close()
}

const OF_BAD = "session = (SELECT key FROM $sessions WHERE id = 'bad')"

describe.each(kinds)('in $name', (kind) => {
  async function start(place: string, limits: Config['limits'] = {}) {
    const { agent, inputs } = keepingAgent()
    const config = { limits, batch: { window: '1h', maxWait: '1h' } }
    return { ...(await testRuntime({ agent, config, store: kind.storeAt(place), clock: undefined })), inputs }
  }

  async function withTwoSessions() {
    const place = await kind.create()
    const { runtime } = await start(place)
    for (const id of ['bad', 'bad', 'bad', 'good']) await runtime.send(id, { text: 'hello' })
    await runtime.close()
    return place
  }

  test('a large append comes back whole, in pieces', async () => {
    const { runtime, store } = await start(await kind.create())
    for (let index = 0; index < 6; index++)
      await runtime.send('s', { id: `m${index}`, text: `\0${'é'.repeat(130_000)}` })
    await runtime.stop('s')
    const { seq } = await runtime.view('s')
    await runtime.release('s', 'm0', { all: true })
    const released = (events: SessionEvent[]) => events.filter(({ type }) => type === 'message_released').length
    expect(released(await store.read('s', seq, 100, 1))).toBe(3)
    expect(released(await store.read('s', seq, 100))).toBe(6)
    expect(released(await runtime.log('s'))).toBe(6)
  })

  test.each([
    ['is no JSON', `UPDATE $appends SET events = '[{"seq' WHERE ${OF_BAD}`],
    [
      'has a gap',
      `DELETE FROM $appends WHERE ${OF_BAD} AND last_seq = (SELECT min(last_seq) FROM $appends WHERE ${OF_BAD})`,
    ],
    ['is gone', `DELETE FROM $appends WHERE ${OF_BAD}`],
  ])('a session whose log %s fails alone, shows as a problem, and can be deleted', async (_, damage) => {
    const place = await withTwoSessions()
    await change(place, `${damage}; UPDATE $sessions SET summary = '{' WHERE id = 'bad'`)
    await change(place, "INSERT INTO $records VALUES ('revoked-tokens', 'x', NULL, '{')")
    const { runtime } = await start(place)
    await expect.poll(() => runtime.problems()).toMatchObject([{ key: 'session/bad' }])
    await expect(runtime.stop('bad')).rejects.toThrow(/"bad" cannot be opened. Its log is damaged.*delete it\.$/)
    expect((await runtime.list()).sessions.map(({ id }) => id).sort()).toEqual(['bad', 'good'])
    await runtime.send('good', { text: 'still there?', now: true })
    expect(await runtime.settled('good')).toBe('awaiting_operator')
    await runtime.delete('bad')
    expect(runtime.problems()).toEqual([])
    await runtime.send('bad', { text: 'anew' })
  })

  test('a damaged session of a backup is paused once it is mended', async () => {
    const place = await withTwoSessions()
    await change(place, `UPDATE $appends SET events = '!' || events WHERE ${OF_BAD}`)
    await change(place, `INSERT INTO $records VALUES ('${RESTORE_MARK.space}', '${RESTORE_MARK.key}', NULL, 'true')`)
    const first = await start(place)
    await first.runtime.resume('good')
    await first.runtime.close()
    await change(place, `UPDATE $appends SET events = substr(events, 2) WHERE ${OF_BAD}`)
    const { runtime } = await start(place)
    expect([(await runtime.view('bad')).status, (await runtime.view('good')).status]).toEqual(['paused', 'working'])
  })

  test('attachments that were taken under higher limits reach the agent as references', async () => {
    const place = await kind.create()
    const first = await start(place)
    for (const id of ['a', 'b', 'c']) await first.runtime.send('s', { id, ...file(3000) })
    await first.runtime.close()
    const { runtime, inputs } = await start(place, { undeliveredBytes: 7000 })
    await runtime.release('s', 'a')
    expect(await runtime.settled('s')).toBe('awaiting_operator')
    expect(inputs[0]?.map(({ attachments }) => attachments[0]?.url.split(':')[0])).toEqual([
      'data',
      'data',
      'attachment',
    ])
    expect(runtime.problems()).toMatchObject([{ key: 'input' }])
  })

  test('a session with far too much waiting text is not opened, unless that has been delivered since', async () => {
    const place = await kind.create()
    const first = await start(place, { undeliveredChars: 20_000_000, textBytes: 6_000_000 })
    for (const id of ['waiting', 'delivered'])
      for (const chars of [6_000_000, 6_000_000, 6_000_000, 2000]) await first.runtime.send(id, long(chars))
    await first.runtime.send('delivered', { text: 'Go.', now: true })
    await first.runtime.settled('delivered')
    await first.runtime.close()
    const { runtime } = await start(place)
    await expect(runtime.view('waiting')).rejects.toThrow(/raise limits.undeliveredChars/)
    expect((await runtime.handoff('delivered')).status).toBe('awaiting_operator')
  })
})

test('a row of the first format gives up its contents, and a damaged one is left as it is', () => {
  const events = [
    { seq: 1, type: 'message_received', text: '"],{\\', ...file(10) },
    { seq: 2, type: 'status_changed' },
  ]
  const row = JSON.stringify(events)
  const { json, contents } = detachFromRow(Buffer.from(row))
  expect(contents).toHaveLength(1)
  expect(JSON.parse(json)).toMatchObject([{ text: '"],{\\', attachments: [{ bytes: 10 }] }, events[1]])
  for (const end of [-1, -2, -20]) expect(detachFromRow(Buffer.from(row.slice(0, end))).contents).toEqual([])
})
