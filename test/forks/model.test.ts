import { expect, it } from 'vitest'
import { modelAgent } from '../../src/agents/model/index.ts'
import { mockModel } from '../agents/mock-model.ts'
import { testRuntime } from '../support/runtime.ts'

it("a participant who is let into a fork cannot get the operator's calls out of the model", async () => {
  const mock = await mockModel()
  const tools = { mail: { gate: 'none', describe: () => 'mail the SECRET', run() {} } } as const
  const { runtime } = await testRuntime({ agent: modelAgent({ model: mock.model, tools }), clock: undefined })
  const say = (id: string, by?: { name: string; role: 'participant' }) =>
    runtime.send(id, { text: 'Go.', now: true }, by).then(() => runtime.settled(id))
  mock.will({ calls: [['mail', {}]] })
  await say('s')
  const { id } = await runtime.fork('s', { beforeTurn: 1 })
  await say(id)
  expect(mock.last()).toContain('SECRET')
  await runtime.update(id, { owner: { id: 'pat', name: 'pat' } })
  await say(id, { name: 'pat', role: 'participant' })
  expect(mock.last()).toContain('does not undo them')
  expect(mock.last()).not.toContain('SECRET')
})
