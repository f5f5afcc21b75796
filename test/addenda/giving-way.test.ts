import { expect, test, vi } from 'vitest'
import { mockModel } from '../agents/mock-model.ts'
import { DRAFT, modelNaming, talk } from './support.ts'

async function waiting(config = {}) {
  const model = modelNaming()
  model.answer = new Promise(() => {})
  const chat = await talk({ consult: model.consult, config })
  await chat.say(DRAFT)
  await chat.runtime.send('s', { text: 'Hello', now: true })
  await vi.waitUntil(() => model.questions.length)
  model.answer = '{"open":[]}'
  return chat
}

test.each(['cancel', 'stop, use staging', 'And Chile?'])(
  'after a whole reply, "%s" starts a turn of its own',
  async (text) => {
    const chat = await waiting({ whileBusy: 'restart' })
    await chat.say(text)
    expect((await chat.runtime.view('s')).turns.map(({ state }) => state)).toEqual(['done', 'done', 'done'])
  },
)

test('a stop does not mark a whole reply as cut short', async () => {
  const chat = await waiting()
  await chat.runtime.stop('s', { turnId: 't2' })
  expect(await chat.runtime.view('s')).toMatchObject({ status: 'stopped', turns: [{}, { state: 'done' }] })
})

test("the cost counts against a participant's day in their other sessions", async () => {
  const ann = { id: 'ann', name: 'ann', role: 'participant' } as const
  const chat = await talk({ consult: modelNaming().consult, config: { budgets: { participantDay: { cost: 0.5 } } } })
  for (const id of ['s', 'other']) await chat.runtime.create({ id, owner: { id: 'ann', name: 'ann' } })
  await chat.say('Hello', 'Hi.', ann)
  await chat.say('Hello', 'Hi.', ann)
  await chat.runtime.send('other', { text: 'Hello', now: true }, ann)
  expect(await chat.runtime.settled('other')).toBe('paused')
})

test('a call that fails is not made again', async () => {
  const mock = await mockModel()
  mock.will({ status: 503 })
  await (await talk({ config: mock.config })).chatter(2)
  expect(mock.requests).toHaveLength(1)
})
