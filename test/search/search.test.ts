import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import type { Store } from '../../src/index.ts'
import { copyStore } from '../../src/stores/copy.ts'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { newDatabase } from '../support/database.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { deskOn, KIM, PAT } from './desk.ts'

function describeSearch(newStore: () => Store | Promise<Store>) {
  test('words match in any order, case and accents, by their beginnings, and inside scripts without spaces', async () => {
    const { runtime, say, found } = await deskOn(await newStore())
    await runtime.create({ id: 'titled', title: 'Crème brûlée', goal: 'Reimburse' })
    for (const text of [
      'hello',
      'Meet at the Café Zürich, Straße 5, Łódź',
      'ΟΔΌΣ and cafe\u0301teria',
      '明日は東京タワーでiPhoneを買う',
      'ผมชอบกินข้าว 서울에서 🧪',
      "a NOT b: 100% \0 lone \ud83d it's <b>",
    ])
      await say('s', text)
    const expected = {
      'zurich CAFE': 's Meet at the [Café] [Zürich], Straße 5, Łódź',
      'strasse lodz m': 's [M]eet at the Café Zürich, [Straße] 5, [Łódź]',
      'οδος cafét': 's [ΟΔΌΣ] and [cafe\u0301t]eria',
      '東京 iphone': 's 明日は[東京]タワーで[iPhone]を買う',
      ﾀﾜｰ: 's 明日は東京[タワー]でiPhoneを買う',
      買: 's 明日は東京タワーでiPhoneを[買]う',
      'กิน 서울 🧪': 's ผมชอบ[กิน]ข้าว [서울]에서 [🧪]',
      '"not" (100*) ^lone\0 & !it:\\': "s a [NOT] b: [100]% \0 [lone] \ufffd [it]'s <b>",
      'brulee creme': 'titled [Crème] [brûlée]',
      imburs: 'titled',
      itle: 'titled',
      urich: '',
      京東: '',
      'hello zurich': '',
      'hello OR zurich': '',
      '%': '',
    }
    for (const [search, hit] of Object.entries(expected)) expect((await found(search)).join(), search).toBe(hit)
  })

  test('a hit says where to open the thread', async () => {
    const { runtime, say, rest } = await deskOn(await newStore())
    const match = async (search: string) => (await runtime.list({ search })).sessions[0]?.match
    await say('s', 'ask')
    await say('s', 'B')
    await say('s', 'tell')
    await runtime.send('s', { id: 'late', text: 'zebra' })
    const { questions, turns } = await runtime.view('s')
    expect(await match('colour')).toMatchObject({ kind: 'question', id: questions[0]?.id, turn: 1 })
    expect(await match('mauve')).toMatchObject({ kind: 'answer', id: questions[0]?.id, turn: 1, author: 'operator' })
    expect(await match('parcel')).toMatchObject({ kind: 'reply', id: turns[2]?.steps[0]?.id, turn: 3 })
    expect(await match('zebra')).toMatchObject({ kind: 'message', id: 'late', turn: null })
    await runtime.release('s', 'late')
    await rest('s')
    expect(await match('zebra')).toMatchObject({ id: 'late', turn: 4 })
  })

  test('what was withdrawn, edited away, discarded or deleted is not found', async () => {
    const { runtime, say, rest, found } = await deskOn(await newStore())
    await runtime.create({ id: 's', title: 'Étude' })
    await say('s', 'fail')
    await say('gone', 'walrus')
    const long = `${'filler '.repeat(6000)}hunter2`
    await runtime.send('t', { id: 'a', text: long })
    await runtime.send('t', { id: 'b', text: 'at seven' })
    const hits = async () =>
      (await Promise.all(['etude', 'halfway', 'walrus', 'hunter2', 'seven'].map((each) => found(each)))).flat()
    expect(await hits()).toHaveLength(5)
    await runtime.update('s', { title: null })
    await runtime.retry('s')
    await rest('s')
    await runtime.delete('gone')
    await runtime.withdraw('t', 'a')
    await runtime.edit('t', 'b', { text: 'at eight' })
    expect(await hits()).toEqual([])
    await runtime.update('s', { title: 'Sonate für' })
    expect([await found('eight'), await found('fur')]).toEqual([['t at [eight]'], ['s Sonate [für]']])
  })

  test('a participant finds only what they may read', async () => {
    const { runtime, say, rest, found } = await deskOn(await newStore())
    await runtime.create({ id: 's', owner: PAT, goal: 'suspect' })
    await say('other', 'parcel', KIM)
    await say('s', 'tell', PAT)
    await runtime.send('s', { text: 'parcel is fraud', internal: true })
    await say('s', 'ask staff', PAT)
    await runtime.answer('s', (await runtime.view('s')).questions[0]?.id ?? '', { text: 'begrudgingly' })
    await rest('s')
    await say('s', 'ask', KIM)
    await say('s', 'B', KIM)
    for (const secret of ['suspect', 'uspec', 'fraud', 'waive', 'begrudgingly', 'colour', 'mauve']) {
      expect(await found(secret), secret).toHaveLength(1)
      expect(await runtime.list({ search: secret }, PAT), secret).toEqual({ sessions: [], next: null })
    }
    expect([await found('pondering'), await found('pondering', PAT)]).toEqual([[], []])
    expect(await found('parcel', PAT)).toEqual(['s Your [parcel] left today.'])
    await say('s', 'ask', PAT)
    await say('s', 'A', PAT)
    expect([await found('teal', PAT), (await found('colour', PAT)).length]).toEqual([['s [Teal]'], 1])
  })

  test('pages of common and of rare words have the order and filters of the list, in a copy too', async () => {
    const source = await deskOn(memoryStore())
    const ids = Array.from({ length: 230 }, (_, index) => `s${String(index).padStart(3, '0')}`)
    await Promise.all(ids.map((id) => source.say(id, 'hello')))
    await Promise.all(ids.map((id, index) => source.say(id, index % 40 === 0 ? 'common rare' : 'common')))
    await source.runtime.conclude('s040', { outcome: 'fixed' })
    const store = await newStore()
    await store.open()
    await copyStore(source.store, store)
    await store.close()
    const { runtime } = await deskOn(store)
    async function all(query: object, cursor?: string): Promise<string[]> {
      const { sessions, next } = await runtime.list({ ...query, cursor })
      return [...sessions.map(({ id }) => id), ...(next ? await all(query, next) : [])]
    }
    expect(await all({ search: 'comm', limit: 70 })).toEqual(ids.toReversed())
    expect(await all({ search: 'rare', limit: 2 })).toEqual(['s200', 's160', 's120', 's080', 's040', 's000'])
    expect(await all({ search: 'rare', status: 'concluded' })).toEqual(['s040'])
  })
}

describe('in memory', () => describeSearch(memoryStore))
describe('in SQLite', () => describeSearch(() => sqliteStore(join(tempDir(), 'chat.db'))))
describe.skipIf(!programs.initdb)('in PostgreSQL', () => {
  describeSearch(async () => postgresStore(await newDatabase()))

  test('servers that index at once all find what the last of them was told', async () => {
    const url = await newDatabase()
    const desks = await Promise.all([1, 2, 3].map(() => deskOn(postgresStore(url))))
    for (const [round, { runtime }] of desks.entries()) {
      await runtime.send(`s${round}`, { id: 'm', text: `${'filler '.repeat(6000)}hunter2` })
      const searching = Promise.all(desks.map(({ found }) => found('hunter2')))
      await runtime.edit(`s${round}`, 'm', { text: `round${round}` })
      await searching
      for (const hits of await Promise.all(
        desks.map(({ found }) => Promise.all([found('hunter2'), found(`round${round}`)])),
      ))
        expect(hits).toEqual([[], [`s${round} [round${round}]`]])
    }
  })
})
