import { expect, test } from 'vitest'
import { virtualClock } from '../../src/testing/index.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { PAT, startBoardDesk } from './desk.ts'

/** Two servers on one store. The first sends all posts, and its clock is off by `skewMs`. */
async function startPair(skewMs = 0) {
  const clock = virtualClock()
  const cluster = memoryCluster(clock)
  const skewed = { ...clock, now: () => clock.now() + skewMs }
  const sender = await startBoardDesk({ clock: skewed, store: cluster.node() })
  await clock.advance('5s')
  return { clock, sender, other: await startBoardDesk({ clock, store: cluster.node() }) }
}

test.each([-60_000, -3000, 60_000])(
  'an undo window lasts its 7 s when the server that posts its card is off by %i ms',
  async (skewMs) => {
    const { clock, sender, other } = await startPair(skewMs)
    await other.board.say('email bob', PAT, { hearsEveryReply: true })
    await other.until(() => sender.board.cards().length > 0)
    await clock.advance('6500ms')
    expect(other.did.effects).toEqual([])
    await clock.advance('2s')
    expect(other.did.effects).toEqual(['bob'])
    const log = await other.runtime.log(await other.session())
    expect(JSON.stringify(log).match(/undo_window_opened/g)).toHaveLength(1)
  },
)

test('a message is taken once, though its session takes it and ends while a second server looks at it', async () => {
  const { clock, sender, other } = await startPair()
  await sender.say('one')
  const sessionId = await sender.session()
  const { findMessage } = other.store
  other.store.findMessage = async (...args) => {
    other.store.findMessage = findMessage
    const found = await findMessage(...args)
    await sender.board.say('two', PAT, { id: 'm2' })
    await sender.runtime.end(sessionId)
    return found
  }
  await other.board.say('two', PAT, { id: 'm2' }).catch(() => {})
  await clock.advance('1m')
  const { sessions } = await other.runtime.list()
  const views = await Promise.all(sessions.map(({ id }) => other.view(id)))
  expect(views.flatMap(({ messages }) => messages.map(({ text }) => text))).toEqual(['one', 'two'])
})
