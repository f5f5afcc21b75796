import { expect, test } from 'vitest'
import type { Step } from '../../src/index.ts'
import { ANN, PAT } from './messenger.ts'
import { startMessenger } from './messenger-world.ts'

/** It is 09:00 UTC, and 18:00 for Pat. */
async function assistant() {
  const effects: string[] = []
  const agent = {
    name: 'assistant',
    tools: { mail: { describe: () => 'send the mail', run: () => effects.push('mail') } },
    step(step: Step) {
      const [verb, delay, note] = step.text.split(' ')
      if (verb === 'remind' || verb === 'watch') step.wake({ in: delay, note, reminder: verb === 'remind' })
      if (verb === 'I') step.memory?.save(step.text)
      if (verb === 'recall') step.write(`Known: ${step.memory?.facts.map(({ text }) => text)}`)
      for (const { note } of step.wakes) note === 'mail' ? step.propose('mail') : step.write(`Now: ${note}`)
    },
  }
  const config = { timeZone: 'UTC', memory: true, questions: { activeHours: '08:00-22:00' } }
  const world = await startMessenger({ agent, config, channel: { home: undefined, idPrefix: 'app:' } })
  async function say(text: string, rest = {}) {
    await world.say(text, { by: PAT, ...rest })
    return world.app.shown().at(-1)
  }
  expect(await say('/timezone asia/tokyo')).toMatch(/now Asia\/Tokyo/)
  const woken = () => world.app.shown().filter((text) => /^Now|^Reminder/.test(text))
  return { ...world, say, woken, effects }
}

test("a reminder comes at night, and any other wake in its person's active hours", async () => {
  const { say, clock, woken } = await assistant()
  await say('remind 5h pills')
  await say('watch 6h build')
  await clock.advance('13h')
  expect(woken()).toEqual(['Now: pills'])
  await clock.advance('1h')
  expect(woken()).toEqual(['Now: pills', 'Now: build'])
})

test('what waits for the morning goes out as soon as its person gets a reply', async () => {
  const { say, clock, woken } = await assistant()
  await say('watch 6h build')
  await clock.advance('7h')
  await say('recall')
  expect(woken()).toEqual(['Now: build'])
})

test('an undo window at night counts from when its notice is delivered', async () => {
  const { say, clock, effects } = await assistant()
  await say('watch 6h mail')
  await clock.advance('13h')
  expect(effects).toEqual([])
  await clock.advance('1h')
  expect(effects).toEqual(['mail'])
})

test('a reminder reaches a stopped conversation', async () => {
  const { say, clock, woken, runtime, session } = await assistant()
  await say('remind 1h pills')
  await runtime.stop(await session())
  await clock.advance('2h')
  expect(woken()).toEqual(['Reminder: pills'])
})

test('reminders and memory outlast /new, and are listed, corrected and ended by command', async () => {
  const { say, clock, woken, runtime } = await assistant()
  for (const text of ['remind 1h pills', 'remind 2h tea', 'I like jam', '/new']) await say(text)
  const [, pills] = /^(\w+) · Tue, 1 Jan 2030, 19:00 · pills\n\w+ · .* · tea/.exec(await say('/reminders')) ?? []
  expect(await say(`/reminders cancel ${pills}`)).toBe('Cancelled: pills')
  expect(await say(`/reminders cancel ${pills}`)).toMatch(/Nothing in the list/)
  const [, jam] = /^(\w+) · I like jam/.exec(await say('/memory')) ?? []
  await say(`/memory correct ${jam} I like honey`)
  expect([await say('recall'), await runtime.memories(PAT)]).toEqual(['Known: I like honey', []])
  expect(await say('/memory', { thread: 'group', direct: undefined })).toMatch(/only in a direct/)
  expect(await say('/memory', { thread: 'other', direct: 'other', by: ANN })).toMatch(/Nothing is remembered/)
  await say(`/memory forget ${jam}`)
  expect(await say('recall')).toBe('Known: ')
  await clock.advance('3h')
  expect(woken()).toEqual(['Now: tea'])
})
