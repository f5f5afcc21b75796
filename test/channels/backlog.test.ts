import { expect, test } from 'vitest'
import { startMessenger } from './messenger-world.ts'

const config = { batch: { window: '10s' } }

/** A world that was down for an hour, while its batch was open. Its channel's `poll` is this one from then on. */
async function afterDowntime(poll) {
  const world = await startMessenger({ config, channel: { poll: async () => {} } })
  await world.app.write('one', { id: 'm1' })
  await world.restart(async () => {
    await world.clock.advance('1h')
    world.app.channel.poll = () => poll(world)
  })
  return world
}

test.each([
  ['the rest of a burst', ({ app }) => app.write('two'), ['one\ntwo']],
  ['an edit', ({ app }) => app.edit('m1', 'uno'), ['uno']],
  ['a stop', ({ app }) => app.write('stop'), []],
])('%s in the backlog is read before an overdue batch starts its turn', async (_, hear, inputs) => {
  const world = await afterDowntime((world) => world.clock.sleep('5s').then(() => hear(world)))
  await world.clock.advance('1m')
  expect(world.did.inputs).toEqual(inputs)
})

test('a backlog that is slow to come holds its own sessions for 30 s, and no others', async () => {
  const world = await afterDowntime(({ clock }) => clock.sleep('1m'))
  await world.runtime.send('elsewhere', { text: 'hello', now: true })
  await world.clock.advance('29s')
  expect(world.did.inputs).toEqual(['hello'])
  await world.clock.advance('1m')
  expect(world.did.inputs).toEqual(['hello', 'one'])
})
