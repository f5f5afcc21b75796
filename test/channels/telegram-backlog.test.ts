import { expect, test } from 'vitest'
import { virtualClock } from '../../src/testing/index.ts'
import { startWorld } from './support.ts'
import { ANN, TelegramMock, telegramConfig } from './telegram-mock.ts'
import { Refusal } from './telegram-text.ts'

/** More than the outbox works on at once. */
const CHATS = 70

test('replies do not wait for a backlog of receipts, which still arrive', async () => {
  const clock = virtualClock()
  const telegram = await TelegramMock.start(clock.now)
  const freeMs = clock.now() + 240_000
  telegram.before = (method) => {
    if (method === 'setMessageReaction' && clock.now() < freeMs)
      throw new Refusal('Too Many Requests: retry after 240', 429, { retry_after: 240 })
  }
  const written = Array.from({ length: CHATS }, (_, id) => telegram.write('hello', { from: { ...ANN, id: 100 + id } }))
  const config = { telegram: telegramConfig(telegram, { conversations: 'everyone' }), batch: { window: '5s' } }
  const world = await startWorld({ clock, config })
  await telegram.confirmed()
  await expect.poll(() => telegram.callsOf('setMessageReaction').length).toBeGreaterThan(0)
  await world.until(() => telegram.posts.filter(({ text }) => text.includes('Heard: hello')).length === CHATS)
  expect(clock.now()).toBeLessThan(freeMs)
  await clock.advance('4m')
  await world.drained()
  expect(written.filter(({ reaction }) => !reaction)).toEqual([])
})
