import { expect, test } from 'vitest'
import { testRuntime } from '../../test/support/runtime.ts'
import { virtualClock } from '../testing/index.ts'
import { emptyView, reduceView } from './reduce.ts'
import { withEarlier } from './window.ts'

async function conversation() {
  const clock = virtualClock()
  const { runtime } = await testRuntime({
    clock,
    agent: {
      name: 'echo',
      tools: {
        search: {
          gate: 'none',
          async run(_, { onInput, takeInput }) {
            onInput(takeInput)
            await clock.sleep('5s')
          },
        },
      },
      step(step) {
        if (step.text === 'ask') step.ask({ text: 'Which?' })
        if (step.text === 'search') step.propose('search')
        step.write(step.text)
      },
    },
  })
  async function say(...texts: string[]) {
    for (const text of texts) {
      await runtime.send('s', { id: text, text, now: true })
      await clock.settle()
    }
  }
  return { runtime, clock, say }
}

const idsOf = (items: { id: string }[]) => items.map(({ id }) => id)

test('the view is the last 200 turns, and says how to page back', async () => {
  const { runtime, say } = await conversation()
  await say(...Array.from({ length: 203 }, (_, index) => `m${index + 1}`))
  const view = await runtime.view('s')
  expect([view.turns.length, view.messages[0]?.id, view.earlier, view.opening]).toEqual([200, 'm4', 4, 'm1'])
  const page = await runtime.view('s', { before: 4 })
  expect([idsOf(page.messages), page.earlier]).toEqual([['m1', 'm2', 'm3'], null])
  expect(withEarlier(view, page)).toEqual(reduceView(emptyView('s'), await runtime.log('s')))
})

test('held messages and open questions are shown however old they are, and can be acted on live', async () => {
  const { runtime, clock, say } = await conversation()
  await say('ask')
  await runtime.send('s', { id: 'old', text: 'old' })
  await runtime.stop('s')
  await say('one', 'two')
  const view = await runtime.view('s', { turns: 1 })
  expect(idsOf(view.messages)).toEqual(['old', 'two'])
  expect(view.questions).toMatchObject([{ text: 'Which?', state: 'open' }])

  await runtime.release('s', 'old')
  await clock.settle()
  const followed = reduceView(view, await runtime.log('s', { after: view.seq }))
  expect(followed.messages[0]).toMatchObject({ id: 'old', state: 'delivered', turnId: 't4' })
})

test('an open question from before the window gets from its own page where it was sent', async () => {
  const { runtime, say } = await conversation()
  await say('ask', 'one')
  const view = await runtime.view('s', { turns: 1 })
  const page = await runtime.view('s', { before: 2 })
  const sent = { channel: 'slack', at: page.updatedAt }
  const questions = page.questions.map((question) => ({ ...question, sent }))
  expect(withEarlier(view, { ...page, questions }).questions).toMatchObject([{ text: 'Which?', sent }])
})

test('a message that a tool took before the window began is not shown as waiting', async () => {
  const { runtime, clock, say } = await conversation()
  await say('search', 'next')
  await runtime.send('s', { id: 'refine', text: 'refine', now: true, whileBusy: 'extend' })
  await clock.advance('5s')
  expect(idsOf((await runtime.view('s', { turns: 1 })).messages)).toEqual(['next'])
})

test('events that a view already shows change nothing, nor do types from a newer version', async () => {
  const { runtime, say } = await conversation()
  await say('one')
  const view = await runtime.view('s')
  expect(reduceView(view, await runtime.log('s'))).toEqual(view)
  const unknown = { seq: view.seq + 1, at: view.updatedAt, type: 'constructor' }
  expect(reduceView(view, [unknown as never])).toEqual({ ...view, seq: view.seq + 1 })
})

test('whatever an event leaves alone keeps its identity', async () => {
  const { runtime, say } = await conversation()
  await say('one')
  const before = await runtime.view('s')
  await say('two')
  const after = reduceView(before, await runtime.log('s', { after: before.seq }))
  expect(after.turns[0]).toBe(before.turns[0])
  expect(after.actions).toBe(before.actions)
  expect(before.turns).toHaveLength(1)
})

test('a message that waited through earlier turns is in the window where a person took it over', async () => {
  const { runtime, clock } = await conversation()
  await runtime.send('s', { id: 'slow', text: 'one moment' }, { name: 'pat', role: 'participant' })
  await runtime.send('s', { id: 'quick', text: 'first', now: true })
  await clock.settle()
  await runtime.send('s', { id: 'next', text: 'second', now: true })
  await clock.settle()
  await runtime.takeOver('s')
  expect(idsOf((await runtime.view('s', { turns: 1 })).messages)).toEqual(['slow', 'next'])
  expect(idsOf((await runtime.view('s', { turns: 1, before: 2 })).messages)).toEqual(['quick'])
})
