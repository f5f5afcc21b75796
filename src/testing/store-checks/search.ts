import assert from 'node:assert/strict'
import type { IndexUpdate, Passage, SearchIndex } from '../../stores/search-index.ts'
import type { Store } from '../../stores/store.ts'
import { AT, append, LEASE_MS, message } from './samples.ts'

const passage = (number: number, words: string, rest: Partial<Passage> = {}): Passage => ({
  number,
  part: 0,
  audience: 'all',
  words,
  turn: null,
  content: JSON.stringify(`${number}${words}`),
  ...rest,
})

/** An update that takes a session's mark to the end of its log. */
async function updateOf(index: SearchIndex, sessionId: string, rest: Partial<IndexUpdate> = {}): Promise<IndexUpdate> {
  const lag = (await index.behind(9)).find((each) => each.sessionId === sessionId)
  assert.ok(lag, `The session "${sessionId}" is not behind.`)
  const fromSeq = (await index.marks([sessionId])).get(sessionId)?.seq ?? 0
  const mark = { seq: lag.seq, state: '{}' }
  return { sessionId, ticket: lag.ticket, fromSeq, removed: [], added: [], moved: [], mark, ...rest }
}

async function latestIn(
  index: SearchIndex,
  sessionId: string,
  needles: string[],
  audiences?: string[],
): Promise<unknown> {
  const found = (await index.latest([{ sessionId, audiences }], needles)).get(sessionId)
  return found && JSON.parse(found.content)
}

export const SEARCH_CHECKS: Record<string, (store: Store, index: SearchIndex) => Promise<void>> = {
  async 'knows which sessions have yet to be indexed, also when opened again'(store, index) {
    const behind = async (): Promise<string[]> =>
      (await index.behind(9)).map(({ sessionId, seq }) => `${sessionId}${seq}`).sort()
    await store.append([append('a', [message(1), message(2)]), append('b', [message(1)])])
    await index.update([await updateOf(index, 'a', { mark: { seq: 1, state: '"half"' } }), await updateOf(index, 'b')])
    assert.deepEqual(await behind(), ['a2'])
    await store.append([append('b', [message(2)])])
    await index.update([await updateOf(index, 'b')])
    await store.close()
    await store.open()
    assert.deepEqual(Object.fromEntries(await index.marks(['a', 'b', 'missing'])), {
      a: { seq: 1, state: '"half"', isBehind: true },
      b: { seq: 2, state: '{}', isBehind: false },
    })
    await store.cluster?.join(LEASE_MS)
    await store.append([append('b', [message(3)])])
    assert.deepEqual(await behind(), ['a2', 'b3'])
  },

  async 'finds the latest passage with all the needles, however long ago it was said'(store, index) {
    const long = Array.from({ length: 1500 }, (_, place) => message(place + 1))
    await store.append([append('short', long.slice(0, 9)), append('long', long)])
    const added = [
      passage(2, ' red invoice 東京都'),
      passage(3, ' invoices red'),
      passage(3, ' red invoiced', { part: 1 }),
      passage(4, ' bored invoice'),
      passage(5, ' red secret', { audience: '"ann"' }),
    ]
    for (const id of ['short', 'long']) {
      await index.update([await updateOf(index, id, { added })])
      assert.equal(await latestIn(index, id, [' invoice', ' red']), '3 red invoiced')
      assert.equal(await latestIn(index, id, ['京都', ' r']), '2 red invoice 東京都')
      assert.equal(await latestIn(index, id, [' bored', ' secret']), undefined)
      assert.equal(await latestIn(index, id, [' red'], ['all', '"ann"']), '5 red secret')
      assert.equal(await latestIn(index, id, [' secret'], ['all', '"bob"']), undefined)
    }
  },

  async "proposes sessions by their passages too, with the list's order and filters"(store, index) {
    const summaries = { a: { status: 'working' }, b: { title: 'Reinvoiced' }, c: {} } as const
    await store.append(Object.entries(summaries).map(([id, summary]) => append(id, [message(1)], summary)))
    for (const id of ['a', 'c']) await index.update([await updateOf(index, id, { added: [passage(2, ' invoices')] })])
    const ids = async (query: object): Promise<string> =>
      (await index.candidates({ search: 'Invoice', limit: 9, ...query }, [' invoice'])).map(({ id }) => id).join('')
    assert.deepEqual([await ids({}), await ids({ limit: 2 }), await ids({ status: 'working' })], ['cba', 'cb', 'a'])
    assert.equal(await ids({ after: { updatedAt: AT, id: 'c' } }), 'ba')
  },

  async 'removes, replaces and moves passages, and refuses an update from another mark'(store, index) {
    await store.append([append('s', [message(1), message(2), message(3)])])
    const added = [passage(1, ' old'), passage(2, ' kept'), passage(3, ' gone'), passage(3, ' gone too', { part: 1 })]
    const first = await updateOf(index, 's', { added, mark: { seq: 1, state: '{}' } })
    assert.deepEqual(await index.update([first]), [true])
    assert.deepEqual(await index.update([{ ...first, added: [passage(4, ' late')] }]), [false])
    const changes = {
      removed: [1, 3],
      added: [passage(1, ' new'), passage(2, ' twice')],
      moved: [{ number: 2, turn: 7 }],
    }
    await index.update([await updateOf(index, 's', changes)])
    const found = await Promise.all(
      [' old', ' gone', ' late', ' twice', ' new'].map((each) => latestIn(index, 's', [each])),
    )
    assert.deepEqual(found, [undefined, undefined, undefined, undefined, '1 new'])
    assert.equal((await index.latest([{ sessionId: 's' }], [' kept'])).get('s')?.turn, 7)
  },

  async "erases a session's passages, and gives none of them to a later one with its id"(store, index) {
    await store.append([append('s', [message(1), message(2)])])
    const update = await updateOf(index, 's', { added: [passage(2, ' secret')], mark: { seq: 1, state: '{}' } })
    await index.update([update])
    await store.erase('s')
    assert.deepEqual(await index.behind(9), [])
    await store.append([append('s', [message(1), message(2)])])
    assert.deepEqual(await index.update([update]), [false])
    assert.deepEqual([await latestIn(index, 's', [' secret']), (await index.marks(['s'])).size], [undefined, 0])
  },
}
