import { expect, test } from 'vitest'
import { drainQueue, pagesOf } from './catching-up.ts'

const list = (next) => Array.fromAsync(pagesOf(async (cursor) => ({ cursor: next(cursor) })))

test('a list is read up to the page that has no cursor', async () => {
  expect(await list((cursor = '') => (cursor.length < 2 ? `${cursor}x` : undefined))).toHaveLength(3)
})

test.each([
  ['a list whose cursor repeats', () => list(() => 'same')],
  ['a list that always has a new cursor', () => list((cursor = '0') => String(Number(cursor) + 1))],
  ['a queue that is never empty', () => drainQueue(async () => true)],
])('%s fails', async (_, read) => {
  await expect(read()).rejects.toThrow(/does not (come to an )?end/)
})
