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

/** Runs `meanwhile` once, when this server has just found that a message is new to it. */
function afterLookingUp({ store }, meanwhile) {
  const { findMessage } = store
  store.findMessage = async (...args) => {
    store.findMessage = findMessage
    const found = await findMessage(...args)
    await meanwhile()
    return found
  }
}

const CONCLUSION = { outcome: 'fixed' }

test.each([
  ['takes it and ends', async ({ runtime }, id, deliver) => deliver().then(() => runtime.end(id))],
  [
    'is concluded, passes it on and is reopened',
    async ({ runtime }, id, deliver) => {
      await runtime.conclude(id, CONCLUSION)
      await deliver()
      await runtime.reopen(id)
    },
  ],
  ['is concluded', ({ runtime }, id) => runtime.conclude(id, CONCLUSION)],
])('a message is taken once, though its session %s while a server looks at it', (_, meanwhile) =>
  expectTakenOnce(meanwhile),
)

test.each([
  ['is reopened and takes it', ({ runtime }, id, deliver) => runtime.reopen(id).then(deliver)],
  ['is restarted, and the new one takes it', ({ runtime }, id, deliver) => runtime.restart(id).then(deliver)],
  [
    'is reopened, takes it and is concluded again',
    async ({ runtime }, id, deliver) => {
      await runtime.reopen(id)
      await deliver()
      await runtime.conclude(id, CONCLUSION)
    },
  ],
])('a message is taken once, though its concluded session %s while a server looks at it', (_, meanwhile) =>
  expectTakenOnce(meanwhile, { isConcluded: true }),
)

async function expectTakenOnce(meanwhile, { isConcluded = false } = {}) {
  const { clock, sender, other } = await startPair()
  await sender.say('one')
  const sessionId = await sender.session()
  if (isConcluded) await sender.runtime.conclude(sessionId, CONCLUSION)
  await clock.advance('5s')
  const deliverTo = ({ board }) => board.say('two', PAT, { id: 'm2' })
  afterLookingUp(other, () => meanwhile(sender, sessionId, () => deliverTo(sender)))
  await deliverTo(other)
  await clock.advance('1m')
  const { sessions } = await other.runtime.list()
  const views = await Promise.all(sessions.map(({ id }) => other.view(id)))
  expect(views.flatMap(({ messages }) => messages.map(({ text }) => text)).sort()).toEqual(['one', 'two'])
}

test('a thread goes on in a session that is reopened before its next message, and only then', async () => {
  const world = await startBoardDesk()
  await world.say('one')
  const first = await world.session()
  for (const [beforeReopening, afterReopening] of [
    [undefined, 'two'],
    ['three', 'four'],
  ]) {
    await world.runtime.conclude(first, CONCLUSION)
    if (beforeReopening) await world.say(beforeReopening)
    await world.runtime.reopen(first)
    await world.say(afterReopening)
  }
  const textsOf = async (id) => (await world.view(id)).messages.map(({ text }) => text)
  expect([await textsOf(first), await textsOf(await world.session())]).toEqual([
    ['one', 'two'],
    ['three', 'four'],
  ])
})
