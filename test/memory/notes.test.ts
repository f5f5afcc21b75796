import { expect, it } from 'vitest'
import { listNotes, rateAddendum } from '../../src/addenda/index.ts'
import type { Person, Step } from '../../src/index.ts'
import { modelNaming, talk } from '../addenda/support.ts'

const ANN = { id: '1', name: 'Ann', role: 'participant' } as const

async function withNote() {
  const agent = { name: 'plain', step: (step: Step) => step.write('Here you are.') }
  const { runtime, clock } = await talk({ agent, config: { memory: true } })
  async function say(id: string, text: string, by: Person = ANN) {
    await runtime.send(id, { text, now: true }, by)
    await runtime.settled(id)
    const { turns, notices } = await runtime.view(id)
    return { addenda: turns.at(-1)?.addenda ?? [], notice: notices.at(-1)?.text }
  }
  const titles = async (id: string, by?: Person) => (await listNotes(runtime, id, by)).map(({ title }) => title)
  await say('first', 'save:{"topic_id": "tax", "title": "File the return", "next_check_in": "2030-01-08"}')
  return { runtime, clock, say, titles }
}

it('a note comes up once in the next session, and is changed and closed from there', async () => {
  const { runtime, clock, say, titles } = await withNote()
  await clock.advance('2d')
  expect((await say('second', 'hello')).addenda).toMatchObject([{ topic: { title: 'File the return' } }])
  expect((await say('third', 'hello')).addenda).toEqual([])
  expect([await titles('second', ANN), await titles('second'), await titles('first')]).toEqual([
    ['File the return'],
    [],
    ['File the return'],
  ])

  void runtime.send('second', { text: 'save:{"title": "Buy milk"}' }, ANN)
  expect((await say('second', 'update:{"topic_id": "buy-milk", "state": "oat"}')).notice).toMatch(/^Updated/)
  expect((await say('second', 'close:tax')).notice).toBe('Closed the note "File the return".')
  expect(await titles('first', ANN)).toEqual(['Buy milk'])
})

it('it stays out of sessions that others read, and goes with the one that it was saved in', async () => {
  const { runtime, clock, say, titles } = await withNote()
  await clock.advance('2d')
  await say('shared', 'hello', { ...ANN, id: '2' })
  expect((await say('shared', 'hello')).addenda).toEqual([])
  expect((await say('shared', 'close:tax')).notice).toMatch(/you have no open notes/)
  await say('shared', 'save:{"title": "Only here"}')
  expect([await titles('shared', ANN), await titles('first', ANN)]).toEqual([['Only here'], ['File the return']])
  await runtime.delete('first')
  expect([(await say('second', 'hello')).addenda, await runtime.memories(ANN)]).toEqual([[], []])
})

it('its person can correct it, and marking its addendum done ends it', async () => {
  const { runtime, clock, say } = await withNote()
  const [{ id, kind }] = await runtime.memories(ANN)
  await runtime.correctMemory(id, { text: 'File the 2029 return' }, ANN)
  await clock.advance('2d')
  const [addendum] = (await say('second', 'hello')).addenda
  expect([kind, addendum.topic.title]).toEqual(['note', 'File the 2029 return'])
  await rateAddendum(runtime, 'second', addendum.id, { rating: 'done' }, ANN)
  expect(await runtime.memories(ANN)).toEqual([])
})

it('the model for addenda is told which reminders are set', async () => {
  const model = modelNaming()
  const chat = await talk({ consult: model.consult })
  await chat.say('Hello')
  await chat.runtime.wake('s', { in: '2d', note: 'Call the bank', reminder: true })
  await chat.say('Hello again')
  expect(model.questions.at(-1)?.prompt).toMatch(/Reminders that are set.*\n.*2030-01-09.*"Call the bank"/)
})
