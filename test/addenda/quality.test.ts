import { expect, test } from 'vitest'
import { addendaQuality } from '../../src/addenda/index.ts'
import { adviceFor, figuresOf } from '../../src/addenda/quality/report.ts'
import { talk } from './support.ts'

test('the report says which rules were broken, until the session is deleted', async () => {
  const chat = await talk()
  for (const reply of ['Hi.\n\n──────────────\nOne. Two.', 'Which?', 'Fine.', 'And now?']) {
    await chat.say('Hello', reply)
    await chat.clock.advance('1d')
  }
  expect(await addendaQuality(chat.runtime)).toMatchObject({
    total: { replies: 4, violations: 3 },
    brokenRules: [
      { rule: 'ends-with-question', replies: 2 },
      { rule: 'marker-line', replies: 1 },
    ],
  })
  await chat.runtime.delete('s')
  expect((await addendaQuality(chat.runtime)).brokenRules).toEqual([])
})

test.each([
  [{ withAddenda: 5 }, 'lower', 'Few replies'],
  [{ withAddenda: 5, useful: 7, notUseful: 3 }, 'raise', 'Too few addenda are useful'],
  [{ withAddenda: 50 }, 'raise', 'Too many replies'],
  [{ withAddenda: 20, notUseful: 9 }, 'keep', 'it takes 10 ratings'],
  [{ withAddenda: 20, useful: 10 }, 'keep', 'the useful share are on target'],
])('of 100 replies with %j the advice is to %s', (counts, direction, text) => {
  expect(adviceFor(figuresOf([{ replies: 100, ...counts }]))).toEqual({
    direction,
    text: expect.stringContaining(text),
  })
})
