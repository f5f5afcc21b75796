import { describe, expect, test } from 'vitest'
import { judgeRelation } from '../index.ts'

const cases = (text: string) => text.trim().split(/\s*\|\s*/)

const EMAIL = 'email the report to alice'
const DELETE = 'run `rm -rf build/cache`'
const TABLE = 'book a table for 2 at Nopa at 7 pm'

describe.each([EMAIL, DELETE, TABLE])('to the plan "%s"', (plan) => {
  test.each(
    cases(`bob | 3 | @bob | bob@example.com | staging | tomorrow | the other one | ./dist | -n | ? | ... | 🤔 | 👎 | no | nope | hmm | hello?
    | no, send the report to bob instead | not that one | use the draft | and carol | cc carol | also the logs | dry run please | make it 4 | do it tomorrow | later
    | yes, but only the summary | yes, bob | yes @bob | ok 3 | yes and cc carol | yes, tomorrow | sure, after lunch | yes if the tests pass | ok? | yes? | right?
    | ok send it to me | ok I will do it | fine, I can do that | yes, can you add carol? | ok what about bob? | yes, to bob? | yeah no | yes, is that safe? | good question
    | is that the right one? | are you sure? | which one? | why? | what is the subject line? | who is on the list? | how many files is that? | which table? | is there a backup?
    | what does that do? | btw, which account are you using? | how big is the attachment? | can you show me a preview? | can I see a draft? | write a shorter one
    | I'm worried about the size | that's confidential | the numbers are old | I need to check the totals | the meeting was moved | I need the orders table | look in src
    | mejor a Roberto | nein, an Bob | отправь Ивану | 发给小王 | sí, pero mañana | ok mais demain | ¿qué tiempo hace en Lisboa? | find a different one
    | is the bank account correct? | did the payment arrive? | suggest an alternative | What's the weather in Lisbon? Send it to Bob.
    | what's the weather in Lisbon? and don't do it yet | check the weather before you go ahead | is it correct | was that ok | that was my idea, not yours
    | sure, would Tuesday work? | yes, is 8pm free? | yes, is there anything cheaper? | ok, is it too late to add bob? | ok :( | I'm good, thanks | it's fine, I got it
    | find somewhere closer | look for something in Oakland | find a later slot | suggest a time | write a nicer subject | translate to French | tell me a bit more
    | my flight is delayed, can we go later? | after the meeting please | also the calendar invite please | what about the invoice? | separately to each person please
    | can you mention the weather`),
  )('a change: %s', (reply) => expect(judgeRelation(plan, reply)).toBe('change'))

  test('praise that is denied or hedged is a change', () => {
    const frames =
      cases(`that is not | that's not | this isn't | that doesn't look | it is never | that's no | you are not | that wasn't | that ain't | that's hardly
    | that is almost | it's only partly | that was already | that can't be | looks less | that's not quite | that's anything but`)
    const replies = frames.flatMap((frame) => ['right', 'good', 'ok', 'correct'].map((praise) => `${frame} ${praise}`))
    expect(replies.filter((reply) => judgeRelation(plan, reply) !== 'change')).toEqual([])
  })

  test.each(
    cases(`yes | 👍 | @bot go ahead | sounds great, thanks! | yep that's exactly what I want | perfect | that works for me | no problem | ship it | thanks
    | yes. What is the weather like in Lisbon?`),
  )('assent: %s', (reply) => expect(judgeRelation(plan, reply)).toBe('assent'))

  test.each(
    cases(`What is the weather like in Lisbon this weekend? | what's the capital of France? | tell me a joke | btw what time is it in Tokyo? | weather in Oslo
    | can you find me a flight to Berlin? | who won the world cup? | I'm bored. Play some music | unrelated: where is the style guide?
    | when you're done, can you look at the login bug?`),
  )('unrelated: %s', (reply) => expect(judgeRelation(plan, reply)).toBe('unrelated'))

  test.each([
    'what is the weather in Lisbon?\nbob',
    'yes\nfor 3',
    'tell me a joke\nI want it outside',
    `yes${' '.repeat(2000)}to bob`,
    '',
  ])('one message of a batch is enough for a change: %j', (reply) => expect(judgeRelation(plan, reply)).toBe('change'))
})

test('a yes with a question lets the action go, unless it cannot be taken back', () => {
  expect(judgeRelation(TABLE, "Yes. What's their address?")).toBe('assent')
  expect(judgeRelation(EMAIL, 'yes, how long will it take?')).toBe('assent')
  expect(judgeRelation(EMAIL, 'ok, who gets it?')).toBe('change')
  expect(judgeRelation(DELETE, 'yes, what is in there?')).toBe('change')
})

test('outside everyday errands, only a question about progress goes with a yes', () => {
  expect(judgeRelation('restart the api service', 'ok, are users online?')).toBe('change')
  expect(judgeRelation('restart the api service', 'ok, when will it be back?')).toBe('assent')
})

test('an order to write or say something is about the text that the plan sends', () => {
  for (const reply of ['write a short intro', "say I'm on vacation please", 'put the agenda in'])
    expect(judgeRelation(EMAIL, reply)).toBe('change')
  expect(judgeRelation(EMAIL, 'unrelated: can you write a poem?')).toBe('unrelated')
  expect(judgeRelation(DELETE, 'write a poem about rain')).toBe('unrelated')
})

test("a request on the plan's own subject is a change, though they share no word", () => {
  expect(judgeRelation(TABLE, 'I want to eat sushi')).toBe('change')
  expect(judgeRelation('book Nopa for two', 'find me a restaurant with a terrace')).toBe('change')
  expect(judgeRelation('book a flight to Porto', 'can I take the train?')).toBe('change')
})

test('a question that names somebody in the plan is a change', () => {
  expect(judgeRelation(EMAIL, 'is Alice on vacation?')).toBe('change')
})

test('a limit inside another errand is no correction', () => {
  expect(judgeRelation(TABLE, 'I need a hotel, but not an expensive one')).toBe('unrelated')
  expect(judgeRelation(TABLE, 'I need a hotel, but not Nopa')).toBe('change')
})
