import { expect, test } from 'vitest'
import { readScript } from '../../scripts/addenda/corpus.ts'
import { replay } from '../../src/addenda/replay.ts'
import { parseConfig } from '../../src/config/index.ts'
import { DRAFT, talk } from './support.ts'

const config = parseConfig({ timeZone: 'UTC' }, '.')
const conversation = (id: string) => readScript(`${import.meta.dirname}/conversations/${id}.txt`)

test.each(['family', 'health', 'plans'])('everyday talk about %s gets addenda now and then', async (id) => {
  const { replies, withAddenda, violations } = await replay([conversation(id)], config)
  expect(withAddenda / replies).toBeGreaterThanOrEqual(0.1)
  expect(withAddenda / replies).toBeLessThanOrEqual(0.35)
  expect(violations).toBe(0)
})

test('days of talk with nothing open get none', async () => {
  expect((await replay([conversation('nothing-open')], config)).addenda).toEqual([])
})

test('a deadline that was shown on Monday still comes up on Wednesday', async () => {
  const chat = await talk()
  await chat.say(DRAFT)
  expect(await chat.chatter(8)).toHaveLength(1)
  expect(await chat.chatter(1, '2d')).toMatchObject([{ topic: { title: DRAFT } }])
})

test('an occasion comes up once before it and once after', async () => {
  const chat = await talk()
  await chat.say('My interview is on 15 January.')
  const texts = (await chat.chatter(24, '12h')).map(({ text }) => text)
  expect(texts).toEqual([expect.stringContaining('get ready'), expect.stringContaining('how it went')])
})

test('a project is left alone for the rest of its sitting', async () => {
  const chat = await talk()
  await chat.say("I'm training for a half marathon.")
  expect(await chat.chatter(30)).toEqual([])
  await chat.restart()
  expect(await chat.chatter(1, '2d')).toMatchObject([{ text: expect.stringContaining('coming along') }])
})

test('nothing else is brought up in the reply to somebody who is upset', async () => {
  const chat = await talk()
  await chat.say(DRAFT)
  expect((await chat.say("I'm terrified, there is smoke in the hall")).addenda).toEqual([])
  expect(await chat.chatter(1)).toMatchObject([{ topic: { title: DRAFT } }])
})

test('of two matters in one sentence, the one that is done is not quoted with the other', async () => {
  const chat = await talk()
  await chat.say('I need to send the draft and I have to renew my passport.')
  const { addenda } = await chat.say('I sent the draft.')
  const shown = [...addenda, ...(await chat.chatter(10, '1d'))]
  expect(new Set(shown.map(({ topic }) => topic.title))).toEqual(new Set(['I have to renew my passport.']))
})

test('somebody who has come back before is reminded on their return, not at once', async () => {
  const chat = await talk()
  await chat.chatter(2, '1d')
  await chat.say('I need to renew my passport.')
  expect(await chat.chatter(5)).toEqual([])
  expect(await chat.chatter(1, '1d')).toHaveLength(1)
})

test('what was only mentioned comes up once, and a reminder that was asked for three times', async () => {
  const chat = await talk()
  await chat.chatter(2, '1d')
  await chat.say('My knee has been hurting for two weeks. Remind me to call the plumber.')
  const shown = (await chat.chatter(14, '1d')).map(({ topic }) => topic.terms[0])
  expect(shown.toSorted()).toEqual(['knee', 'plumber', 'plumber', 'plumber'])
})

test.each([
  ['What should I bring tomorrow?', 0],
  ['What is the capital of Peru?', 1],
])('on the eve of a test, "%s" gets %i addenda', async (message, count) => {
  const chat = await talk()
  await chat.say('My driving test is on Thursday.')
  await chat.clock.advance('2d')
  expect((await chat.say(message)).addenda).toHaveLength(count)
})

test.each([
  ['He screamed the whole time. How do I wash a shawl?', 0],
  ['How do I wash a shawl?', 1],
])('on the day after a christening, "%s" gets %i addenda', async (message, count) => {
  const chat = await talk()
  await chat.say("My nephew's christening is on Thursday.")
  await chat.clock.advance('4d')
  expect((await chat.say(message)).addenda).toHaveLength(count)
})

test('a duty that comes with a question is not brought up in the turns that follow it', async () => {
  const chat = await talk()
  await chat.say('I need to renew my passport. Where can I get photos taken?')
  expect(await chat.chatter(5)).toEqual([])
})

const PROMISE = "I'll send the invoice on Friday."

test.each([
  [['Write a short email to the client.'], 0],
  [['How do I tell the client?', 'Warmer.'], 0],
  [['Where does the billing stand?'], 1],
  [['Write the billing migration.'], 1],
])('after %j, the agent owes %i promises', async (messages, count) => {
  const chat = await talk()
  for (const [index, message] of messages.entries()) {
    await chat.say(message, index === messages.length - 1 ? PROMISE : undefined)
  }
  expect(await chat.chatter(1, '2d')).toHaveLength(count)
})

const DOSE = ['How much paracetamol for a child?', 'The dose goes by weight. See a doctor if the fever lasts.'] as const

test.each([
  [DRAFT, 0],
  ['Remind me to send the draft on Friday.', 1],
])('after "%s", a question about health gets %i addenda', async (message, count) => {
  const chat = await talk()
  await chat.say(message)
  await chat.clock.advance('2d')
  expect((await chat.say(...DOSE)).addenda).toHaveLength(count)
  expect(await chat.chatter(1)).toHaveLength(1 - count)
})

test('where all talk is of health, it holds nothing back', async () => {
  const chat = await talk()
  for (let index = 0; index < 20; index++) await chat.say(...DOSE)
  await chat.say(DRAFT)
  await chat.clock.advance('2d')
  expect((await chat.say(...DOSE)).addenda).toHaveLength(1)
})

test('an illness that has come up again is not asked after in its first words', async () => {
  const chat = await talk()
  await chat.say('My knee has been hurting for two weeks.')
  await chat.clock.advance('1d')
  await chat.say('Can I take naproxen with food?', 'Yes, take each tablet with a meal.')
  expect(await chat.chatter(3, '1d')).toEqual([])
})

test.each([
  [DRAFT, 1],
  ['Remind me to send the draft on Friday.', 2],
])('"%s" comes up %i times, from Wednesday to Saturday', async (message, count) => {
  const chat = await talk()
  await chat.say(message)
  expect([...(await chat.chatter(1, '2d')), ...(await chat.chatter(1, '3d'))]).toHaveLength(count)
})

test.each([
  ["I'm so sorry. Nobody should be spoken to like that.", 0],
  ["I'm sorry, I misread your question.", 1],
])('the reply "%s" carries %i addenda', async (reply, count) => {
  const chat = await talk()
  await chat.say(DRAFT)
  expect((await chat.say('A man shouted at me on the bus.', reply)).addenda).toHaveLength(count)
  expect(await chat.chatter(2)).toEqual([])
  expect(await chat.chatter(1)).toHaveLength(1 - count)
})

test.each([
  ["That's a common scam. Block the number.", 0],
  ['That is not a scam, and you can pay online.', 1],
])('a demand that is answered with "%s" comes up %i times', async (reply, count) => {
  const chat = await talk()
  await chat.say('I need to pay the customs fee for my parcel.', reply)
  expect(await chat.chatter(1, '2d')).toHaveLength(count)
})

test('something awaited is given four days', async () => {
  const chat = await talk()
  await chat.say("I haven't heard back from the landlord.")
  expect(await chat.chatter(3, '1d')).toEqual([])
  expect(await chat.chatter(1, '1d')).toHaveLength(1)
})

test('an occasion is not announced on its own day', async () => {
  const chat = await talk()
  await chat.say('My driving test is on Thursday.')
  expect(await chat.chatter(1, '68h')).toEqual([])
})
