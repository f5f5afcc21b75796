import { expect, it } from 'vitest'
import type { z } from 'zod'
import * as inputs from '../../../src/runtime/inputs.ts'
import { inSentences } from './faults.ts'

const file = { url: 'data:,', mediaType: 'text/plain' }

it.each<[z.ZodType, object, string]>([
  [inputs.updateInput, { title: 'a'.repeat(501) }, 'The title is too long. Use 500 characters at most.'],
  [inputs.updateInput, { goal: 'a'.repeat(20_001) }, 'The goal is too long. Use 20000 characters at most.'],
  [inputs.rejectInput, { reason: 'a'.repeat(20_001) }, 'The reason is too long. Use 20000 characters at most.'],
  [inputs.messageInput, { author: '' }, 'The author is empty. Use some text.'],
  [inputs.messageInput, { author: '..' }, 'The author is not valid. Use printable text other than "." or "..".'],
  [
    inputs.messageInput,
    { attachments: [{ ...file, name: 'a'.repeat(501) }] },
    'The name is too long. Use 500 characters at most.',
  ],
  [inputs.listInput, { limit: 501 }, 'The limit is too large. Use 500 at most.'],
])('words refusal %# in sentences', (schema, input, sentences) => {
  let message = ''
  try {
    inputs.parseInput(schema, input)
  } catch (error) {
    message = (error as Error).message
  }
  expect(inSentences(message)).toBe(sentences)
})

it('leaves a sentence as it is', () => {
  const sentence = 'That question has no option "D". Choose one of A, B.'
  expect(inSentences(sentence)).toBe(sentence)
})
