import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import type { Append, Content, Store } from '../../stores/store.ts'
import type { SessionSummary } from '../../view/types.ts'
import { AT, append, message } from './samples.ts'

const AWKWARD = 'nul \0, lone \ud83d, emoji 👩‍👩‍👧, quotes \'"`, 100%_\\, \r\n'

const contentOf = (data: Uint8Array): Content => ({ hash: createHash('sha256').update(data).digest('hex'), data })

const bringing = (sessionId: string, seq: number, ...contents: Content[]): Append =>
  append(sessionId, [message(seq)], {}, { contents })

async function holds(store: Store, sessionId: string, { hash, data }: Content): Promise<boolean> {
  const stored = await store.readContent(sessionId, hash)
  assert.ok(stored === undefined || Buffer.compare(stored, data) === 0, 'A content came back changed.')
  return stored !== undefined
}

const NOTE = contentOf(Buffer.from('a note'))

export const LOG_CHECKS: Record<string, (store: Store) => Promise<void>> = {
  async 'gives back any range of events, across appends'(store) {
    const events = [1, 2, 3, 4, 5].map((seq) => message(seq))
    await store.append([append('s', events.slice(0, 3))])
    await store.append([append('s', events.slice(3))])
    for (let after = 0; after <= 6; after++) {
      for (const limit of [1, 2, 4, Number.MAX_SAFE_INTEGER]) {
        assert.deepEqual(await store.read('s', after, limit), events.slice(after, after + limit))
      }
    }
    assert.deepEqual(await store.read('other', 0, 10), [])
  },

  async 'keeps text exactly as it was'(store) {
    const events = [message(1, 'm', AWKWARD)]
    await store.append([append('s', events, { title: AWKWARD }, { snapshot: JSON.stringify(AWKWARD) })])
    await store.putRecords([{ space: 'x', key: 'k', value: AWKWARD }])
    assert.deepEqual(await store.read('s', 0, 1), events)
    assert.equal((await store.list({ limit: 1 }))[0]?.title, AWKWARD)
    assert.equal((await store.load('s'))?.snapshot, JSON.stringify(AWKWARD))
    assert.equal((await store.records('x'))[0]?.value, AWKWARD)
  },

  async 'fails only the append that conflicts, and keeps nothing of it'(store) {
    await store.append([append('taken', [message(1)]), append('behind', [message(1)])])
    const records = [{ space: 'x', key: 'k', value: 1 }]
    const outcomes = await store.append([
      append('taken', [message(1, 'again')], { title: 'changed' }, { records }),
      append('fresh', [message(1)]),
      append('behind', [message(3)]),
      append('missing', [message(2)]),
    ])
    assert.deepEqual(outcomes, ['conflict', 'committed', 'conflict', 'conflict'])
    assert.equal(await store.findMessage('taken', 'again'), undefined)
    assert.deepEqual(await store.records('x'), [])
    assert.deepEqual(await store.list({ search: 'changed', limit: 9 }), [])
    assert.equal(await store.load('missing'), undefined)
  },

  async 'finds a message by its id, in its own session only'(store) {
    await store.append([append('a', [message(1, 'x'), message(2, 'y')]), append('b', [message(1, 'y')])])
    const found = await Promise.all([
      store.findMessage('a', 'y'),
      store.findMessage('b', 'y'),
      store.findMessage('b', 'x'),
    ])
    assert.deepEqual(found, [2, 1, undefined])
  },

  async 'keeps contents byte for byte, each in its own session only'(store) {
    const large = contentOf(Uint8Array.from({ length: 3_000_000 }, (_, index) => index % 257))
    const empty = contentOf(new Uint8Array())
    const part = contentOf(large.data.subarray(5, 300))
    await store.append([bringing('a', 1, large, empty, part), bringing('b', 1, NOTE)])
    const heldBy = (id: string) => Promise.all([large, empty, part, NOTE].map((each) => holds(store, id, each)))
    assert.deepEqual(await heldBy('a'), [true, true, true, false])
    assert.deepEqual(await heldBy('b'), [false, false, false, true])
    assert.deepEqual(await heldBy('missing'), [false, false, false, false])
  },

  async 'takes the same content again, in one append or a later one'(store) {
    assert.deepEqual(await store.append([bringing('s', 1, NOTE, NOTE)]), ['committed'])
    assert.deepEqual(await store.append([bringing('s', 2, NOTE)]), ['committed'])
    assert.ok(await holds(store, 's', NOTE))
  },

  async 'keeps no content of an append that conflicts'(store) {
    await store.append([bringing('taken', 1)])
    await store.append([bringing('taken', 1, NOTE), bringing('missing', 2, NOTE), bringing('fresh', 1, NOTE)])
    await store.append([bringing('missing', 1)])
    const held = await Promise.all(['taken', 'missing', 'fresh'].map((id) => holds(store, id, NOTE)))
    assert.deepEqual(held, [false, false, true])
  },

  async "erases a session's contents, and leaves another's copy"(store) {
    await store.append([bringing('kept', 1, NOTE), bringing('gone', 1, NOTE)])
    await store.erase('gone')
    await store.append([bringing('gone', 1)])
    assert.deepEqual([await holds(store, 'kept', NOTE), await holds(store, 'gone', NOTE)], [true, false])
  },

  async 'keeps the latest snapshot'(store) {
    await store.append([append('s', [message(1)])])
    assert.deepEqual(await store.load('s'), { seq: 1, snapshot: null })
    await store.append([append('s', [message(2)], {}, { snapshot: 'first' })])
    await store.append([append('s', [message(3)], {}, { snapshot: 'second' })])
    await store.append([append('s', [message(4)])])
    assert.deepEqual(await store.load('s'), { seq: 4, snapshot: 'second' })
  },

  async 'knows which sessions are unfinished'(store) {
    const wakes = { now: 0, later: Date.parse(AT), done: 0 }
    await store.append(Object.entries(wakes).map(([id, wakeMs]) => append(id, [message(1)], {}, { wakeMs })))
    await store.append([append('done', [message(2)])])
    const found = (await store.unfinished()).toSorted((a, b) => a.wakeMs - b.wakeMs)
    assert.deepEqual(found, [
      { sessionId: 'now', wakeMs: 0 },
      { sessionId: 'later', wakeMs: wakes.later },
    ])
  },

  async 'filters the list by owner, assignee and metadata'(store) {
    const [pat, ann] = [
      { id: 'c1', name: 'Pat' },
      { id: 's1', name: 'Ann' },
    ]
    await store.append([
      append('a', [message(1)], { owner: pat, metadata: { plan: 'pro', order: 7, note: AWKWARD } }),
      append('b', [message(1)], { owner: pat, assignee: ann, metadata: { plan: 'pro plus', nested: { plan: 'pro' } } }),
      append('c', [message(1)], { assignee: pat }),
    ])
    await store.append([append('c', [message(2)], { assignee: ann })])
    const ids = async (query: object): Promise<string> =>
      (await store.list({ limit: 9, ...query })).map(({ id }) => id).join('')
    assert.deepEqual([await ids({ owner: 'c1' }), await ids({ owner: 'Pat' })], ['ba', ''])
    assert.deepEqual([await ids({ assignee: 's1' }), await ids({ assignee: null })], ['cb', 'a'])
    assert.equal(await ids({ metadata: { plan: 'pro' } }), 'a')
    assert.equal(await ids({ metadata: { order: '7', note: AWKWARD } }), 'a')
    assert.equal(await ids({ metadata: { order: '7', plan: 'pro plus' } }), '')
  },

  async 'lists the last updated first, with filters and pages'(store) {
    await store.append([
      append('a', [message(1)], { status: 'working', title: 'Été 100%' }),
      append('b', [message(1)], { status: 'awaiting_command', needsYou: true, opening: 'summer 1000' }),
      append('c', [message(1)], { status: 'working', updatedAt: '2030-01-02T09:00:00.000Z' }),
    ])
    const ids = async (query: object): Promise<string> =>
      (await store.list({ limit: 9, ...query })).map(({ id }) => id).join('')
    assert.equal(await ids({}), 'cba')
    assert.equal(await ids({ limit: 2 }), 'cb')
    assert.equal(await ids({ after: { updatedAt: AT, id: 'b' } }), 'a')
    assert.equal(await ids({ status: 'working' }), 'ca')
    assert.deepEqual([await ids({ needsYou: true }), await ids({ needsYou: false })], ['b', 'ca'])
    assert.deepEqual(
      [await ids({ search: 'éTÉ' }), await ids({ search: '0%' }), await ids({ search: '100' })],
      ['a', 'a', 'ba'],
    )
  },

  async 'lists each session as its latest append describes it'(store) {
    const changes: Partial<SessionSummary>[] = [
      {},
      { status: 'working', updatedAt: '2030-01-02T09:00:00.000Z' },
      { title: 'Title' },
      { goal: 'Goal' },
      { opening: 'Opening' },
      { mode: 'auto' },
      { owner: { id: 'c1', name: 'Pat' } },
      { assignee: { id: 's1', name: 'Ann' } },
      { metadata: { order: 7 } },
      { needsYou: true, need: { kind: 'question', text: 'First?' } },
      { need: { kind: 'question', text: 'Second?' } },
      { needsYou: false, need: null },
    ]
    for (const index of changes.keys()) {
      const next = append('s', [message(index + 1)], Object.assign({}, ...changes.slice(0, index + 1)))
      await store.append([next])
      assert.deepEqual(await store.list({ limit: 9 }), [next.summary])
    }
  },

  async 'commits records with an append, replaces them and deletes them'(store) {
    const records = [
      { space: 'x', key: '2', sessionId: 's', value: { n: 2 } },
      { space: 'x', key: '1', sessionId: 's', value: { n: 1 } },
      { space: 'y', key: '1', value: 'other' },
    ]
    await store.append([append('s', [message(1)], {}, { records })])
    assert.deepEqual(await store.records('x'), [records[1], records[0]])
    assert.equal((await store.records()).length, 3)
    await store.putRecords([
      { space: 'x', key: '1', value: null },
      { space: 'x', key: '2', sessionId: 's', value: 'new' },
    ])
    assert.deepEqual(await store.records('x'), [{ space: 'x', key: '2', sessionId: 's', value: 'new' }])
    assert.deepEqual([await store.records('y', '2'), (await store.records('y', '1')).length], [[], 1])
  },

  async 'erases all of one session, and frees its id'(store) {
    const filled = (id: string): Append =>
      append(
        id,
        [message(1)],
        {},
        { snapshot: 'state', wakeMs: 0, records: [{ space: 'x', key: id, sessionId: id, value: 1 }] },
      )
    await store.append([filled('kept'), filled('gone')])
    await store.erase('gone')
    assert.deepEqual([await store.load('gone'), await store.read('gone', 0, 9)], [undefined, []])
    const left = [
      (await store.list({ limit: 9 })).map(({ id }) => id),
      (await store.records('x')).map(({ key }) => key),
    ]
    assert.deepEqual(left, [['kept'], ['kept']])
    assert.equal((await store.unfinished()).length, 1)
    assert.deepEqual(await store.append([append('gone', [message(1, 'new')])]), ['committed'])
    assert.deepEqual(
      [await store.load('gone'), await store.findMessage('gone', 'm1')],
      [{ seq: 1, snapshot: null }, undefined],
    )
  },

  async 'keeps everything when it is closed and opened again'(store) {
    await store.append([bringing('s', 1, NOTE)])
    await store.close()
    await store.open()
    assert.deepEqual(await store.read('s', 0, 9), [message(1)])
    assert.ok(await holds(store, 's', NOTE))
  },
}
