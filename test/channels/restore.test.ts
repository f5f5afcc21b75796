import { join } from 'node:path'
import { expect, test } from 'vitest'
import { backUp } from '../../src/stores/sqlite/backup.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { tempDir } from '../support/runtime.ts'
import { ANN, PAT, startBoardDesk } from './desk.ts'

/** Runs `before`, backs up, runs `lost`, and starts a second desk on the backup. */
async function restored(before, lost = () => {}) {
  const [path, copy] = ['live.db', 'backup.db'].map((name) => join(tempDir(), name))
  const clock = virtualClock()
  const options = { clock, config: { questions: { channels: ['board', 'files'] } } }
  const first = await startBoardDesk({ ...options, store: sqliteStore(path) })
  await before(first)
  await backUp(path, copy)
  await lost(first)
  await first.runtime.close()
  await clock.advance('1m')
  const second = await startBoardDesk({ ...options, store: sqliteStore(copy) })
  await clock.advance('1h')
  return { first, ...second }
}

const keysOf = ({ writes }) => writes.map(({ key }) => key)

test('what was owed waits for a resume and keeps its key, and a new post gets a key of its own', async () => {
  const { first, board, runtime, session, say, clock } = await restored(
    async ({ board, say }) => {
      board.isDown = true
      await say('hello')
      await say('/resume')
    },
    async ({ board, say, clock }) => {
      board.isDown = false
      await clock.advance('10m')
      await say('lost')
    },
  )
  await say('meanwhile')
  expect([board.writes, (await runtime.view(await session())).paused.reason]).toEqual([[], 'restore'])
  await say('/resume', ANN, { sentMs: clock.now() })
  expect(board.texts()).toEqual(['Heard: hello', 'That was not taken. This session is not paused.', 'Heard: meanwhile'])
  expect(keysOf(board).map((key) => keysOf(first.board).includes(key))).toEqual([true, true, false])
})

test('a question goes to nobody until a resume, and an approval card is then told the truth', async () => {
  const { board, runtime, clock, files, did, first } = await restored(async ({ board, say, runtime, clock }) => {
    await say('refund it')
    await clock.advance('1h')
    board.isDown = true
    await runtime.send('s', { text: 'ask colour', now: true })
    await clock.advance('1s')
  })
  expect([board.writes, files(/^pending-/)]).toEqual([[], []])
  for (const { id } of (await runtime.list()).sessions) await runtime.resume(id)
  await clock.advance('1h')
  expect(
    board
      .cards('home')
      .map(({ kind, note }) => [kind, note])
      .sort(),
  ).toEqual([
    ['approval', 'It may have taken effect.'],
    ['question', undefined],
  ])
  expect([(await board.press(first.board.cards('home')[0], 'Approve', ANN)).taken, did.effects]).toEqual([false, []])
})

test('a backlog that is read again pauses its sessions, new ones too, and resumes none', async () => {
  let sentMs = 0
  const { board, runtime, say, did, clock } = await restored(
    ({ say }) => say('hello', PAT, { id: 'kept' }),
    ({ clock }) => {
      sentMs = clock.now()
    },
  )
  const statuses = async () => (await runtime.list()).sessions.map(({ status }) => status)
  await say('hello', PAT, { id: 'kept', sentMs })
  expect(await statuses()).toEqual(['awaiting_operator'])
  await say('email Bob', PAT, { sentMs })
  await say('email Eve', PAT, { sentMs, thread: 'new' })
  for (const text of ['/resume', '/take-over', '/give-back']) await say(text, ANN, { sentMs })
  await say('fresh', PAT, { sentMs: clock.now(), thread: 'fresh' })
  expect([(await statuses()).sort(), did.inputs]).toEqual([['awaiting_operator', 'paused', 'paused'], ['fresh']])
  expect(board.writes.map(({ to }) => to)).toEqual(['fresh'])
})

test('a card from the time that was lost decides nothing about an action with the same id', async () => {
  async function refund({ say, clock }, what) {
    await say(`refund ${what}`)
    await clock.advance('1h')
  }
  const world = await restored(
    ({ say }) => say('hello'),
    (first) => refund(first, 'one'),
  )
  await refund(world, 'another')
  const { board, first, did } = world
  expect(await board.press(first.board.cards('home')[0], 'Approve', ANN)).toMatchObject({
    reason: expect.stringContaining('out of date'),
  })
  await board.press(board.cards('home')[0], 'Approve', ANN)
  await world.clock.advance('1s')
  expect(did.effects).toEqual(['another'])
})
