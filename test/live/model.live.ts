// What must hold whichever model answers, and however well. Nothing here depends on its words.
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import type { SessionView } from '../../src/index.ts'
import { liveChat } from './chat.ts'

const WRITE = 'Use write_file to save the text "milk" in the file list.txt.'
const STORY = 'Write a story of about 150 words about a lighthouse. Do not use a tool.'
const ONLY_TALK = { tools: { enabled: [] } }
const ITS_OWN_FAULT = /empty reply|malformed tool calls|keeps repeating|limit of tokens/

const isWriting = ({ status, turns }: SessionView) => status !== 'working' || turns.at(-1)?.text

/** Each turn has said or done something, or names what the model did wrong. No provider has refused a request. */
function expectSound({ turns, actions, questions, messages }: SessionView) {
  for (const { id, state, text, cause } of turns) {
    if (state === 'failed') expect(cause).toMatch(ITS_OWN_FAULT)
    const hasActed = [...actions, ...questions].some(({ turnId }) => turnId === id)
    if (state === 'done') expect(text.trim() !== '' || hasActed, `turn ${id} is empty`).toBe(true)
    expect(text).not.toMatch(/^\s*(?:<think>|\[From ")/)
  }
  expect(messages.filter(({ state }) => state === 'batching' || state === 'queued')).toEqual([])
}

test('a burst gets one reply', async () => {
  const chat = await liveChat(ONLY_TALK)
  for (const text of ['hi', 'quick question', "what is today's date?"]) await chat.send(text).then(() => sleep(400))
  const view = await chat.rest()
  expect(view.turns.map(({ messageIds }) => messageIds.length)).toEqual([3])
  expectSound(view)
})

test('a correction in an undo window keeps the action from running', async (context) => {
  const chat = await liveChat()
  const { id } = await chat.getAction(WRITE, 'undo_window', context)
  await sleep(2000)
  const view = await chat.say('No, call the file shopping.txt instead.')
  expect(view.actions.find((action) => action.id === id)).toMatchObject({ state: 'superseded', runs: [] })
  expectSound(view)
})

test('an action waits for its approval, also through a kill -9, and runs once', async (context) => {
  const chat = await liveChat({ mode: 'guided' })
  const { id } = await chat.getAction(WRITE, 'awaiting_approval', context)
  await chat.killAndRestart()
  expect(chat.files()).toEqual([])
  await chat.approve(id)
  const view = await chat.rest()
  expect(view.actions.flatMap(({ runs }) => runs)).toMatchObject([{ state: 'done' }])
  expect(chat.files()).toHaveLength(1)
  expectSound(view)
})

test('a steer joins the live turn', async (context) => {
  const chat = await liveChat(ONLY_TALK)
  await chat.send(STORY)
  await chat.until(({ turns }) => turns.length > 0)
  await chat.send('Make it one sentence about a windmill.', { whileBusy: 'extend', now: true })
  const view = await chat.rest()
  expectSound(view)
  if (view.messages[1]?.fate === undefined) context.skip('The model had finished before the steer came.')
  expect(view.turns.map(({ messageIds }) => messageIds.length)).toEqual([2])
})

test('a stop ends the reply, and the conversation goes on', async () => {
  const chat = await liveChat(ONLY_TALK)
  await chat.send(STORY)
  await chat.until(isWriting)
  const stopped = await chat.say('stop')
  expect(stopped.status).toBe('stopped')
  await sleep(3000)
  expect((await chat.rest()).turns).toEqual(stopped.turns)
  const view = await chat.say('Never mind. What is two plus two?')
  expect(view.turns).toHaveLength(2)
  expectSound(view)
})

test('a reply that a kill -9 cuts off is written again, once', async () => {
  const chat = await liveChat(ONLY_TALK)
  await chat.send('Name three rivers of Europe, with a sentence about each. Do not use a tool.')
  await chat.until(isWriting)
  await chat.killAndRestart()
  const view = await chat.rest()
  expect(view.turns).toHaveLength(1)
  expect(view.turns[0]?.steps.filter(({ state }) => state === 'discarded').length).toBeLessThanOrEqual(1)
  expectSound(view)
})

test('a conversation outlasts the room for it', async () => {
  // About 5,000 tokens are sent. A server with a context of 2,048 runs out first; for larger ones this limit stands in.
  const chat = await liveChat({ ...ONLY_TALK, model: { historyTokens: 4000 } })
  await chat.say('Please remember: my dog is called Biscuit, and my locker code is 4471.')
  for (let day = 1; day <= 10; day++) await chat.say(`${diaryPage(day)}\nJust say "Noted".`)
  await chat.until(({ summary }) => summary)
  await chat.killAndRestart()
  const view = await chat.say('What is my dog called, and what is my locker code?')
  expect(view.summary?.throughTurn).toBeGreaterThan(0)
  expect(view.turns).toHaveLength(12)
  expectSound(view)
})

function diaryPage(day: number): string {
  const plants = ['tomatoes', 'basil', 'peppers', 'lettuce', 'beans', 'radishes', 'mint']
  const chores = ['watered', 'weeded', 'thinned', 'mulched', 'checked']
  const lines = Array.from({ length: 24 }, (_, bed) => {
    const pick = (words: string[]) => words[(day * 3 + bed) % words.length]
    return `In bed ${bed + 1} I ${pick(chores)} the ${pick(plants)}, and they looked well enough.`
  })
  return `Garden diary, day ${day}. ${lines.join(' ')}`
}
