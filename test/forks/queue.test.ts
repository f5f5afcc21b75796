import { expect, it } from 'vitest'
import type { Person } from '../../src/index.ts'
import { inLine } from '../../src/view/reducers/messages.ts'
import { testRuntime } from '../support/runtime.ts'

const person = (name: string): Person => ({ id: name, name, role: 'operator' })

/** A paused session, so that whatever is sent waits. A message's id is its text, and starts with its author's name. */
async function queueing() {
  const turns: string[] = []
  const { runtime, clock } = await testRuntime({
    agent: { name: 'reader', step: (step) => void turns.push(step.input.map(({ id }) => id).join(' ')) },
  })
  await runtime.create({ id: 's' })
  await runtime.pause('s')
  const send = (id: string, now = true) => runtime.send('s', { id, text: id, now }, person(id[0]))
  const shown = async (page = {}) => (await runtime.view('s', page)).messages.toSorted(inLine).map(({ id }) => id)
  const resume = () => runtime.resume('s').then(() => clock.advance('30s'))
  return { runtime, clock, turns, send, shown, resume }
}

it('an order that the batches happen to have already is shown too', async () => {
  const { runtime, clock, turns, send, shown, resume } = await queueing()
  for (const id of ['a1', 'b1', 'a2']) await send(id, false)
  await clock.advance('1m')
  await runtime.reorder('s', { messageIds: ['a1', 'a2', 'b1'] })
  expect(await shown()).toEqual(['a1', 'a2', 'b1'])
  await resume()
  expect(turns).toEqual(['a1 a2', 'b1'])
})

it('a batch that is still open keeps its place', async () => {
  const { runtime, clock, turns, send, shown, resume } = await queueing()
  await send('a1')
  await send('b1', false)
  await send('c1')
  await runtime.reorder('s', { messageIds: ['c1', 'a1'] })
  await clock.advance('1m')
  await resume()
  expect([turns, await shown()]).toEqual(Array(2).fill(['c1', 'b1', 'a1']))
})

it('a view that starts after one of the moved messages has the order too, and a late change is refused', async () => {
  const { runtime, send, shown, resume } = await queueing()
  for (const id of ['b1', 'a1', 'a2']) await send(id)
  await runtime.reorder('s', { messageIds: ['b1', 'a2', 'a1'] })
  await resume()
  expect(await shown({ turns: 1 })).toEqual(['a2', 'a1'])
  await expect(runtime.reorder('s', { messageIds: ['a1', 'a2'] })).rejects.toThrow('may have been delivered')
})

it("the hold of an edit moves with its message, keeps its author's later ones back, and lapses", async () => {
  const { runtime, clock, turns, send, resume } = await queueing()
  for (const id of ['a1', 'a2', 'a3', 'b1']) await send(id)
  await runtime.editing('s', 'a1', { active: true }, person('a'))
  await runtime.reorder('s', { messageIds: ['a2', 'a1'] })
  await resume()
  expect(turns).toEqual(['a2', 'b1'])
  await clock.advance('61s')
  expect(turns).toEqual(['a2', 'b1', 'a1 a3'])
})
