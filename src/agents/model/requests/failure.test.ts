import { APICallError } from 'ai'
import { expect, test } from 'vitest'
import { overflowIn, pauseBeforeRetry, refusesTools } from './failure.ts'

const refusal = (message: string, statusCode = 400) =>
  new APICallError({ message, statusCode, url: 'http://127.0.0.1/', requestBodyValues: {} })

test.each([
  ['prompt is too long: 210345 tokens > 200000 maximum', 200_000],
  ["This model's maximum context length is 8,192 tokens. However, your messages resulted in 9000 tokens.", 8192],
  ['The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).', 1_048_576],
  ["This model's maximum prompt length is 131072 but the request contains 140000 tokens.", 131_072],
  ['request (351 tokens) exceeds the available context size (256 tokens), try increasing it', 256],
  ['Prompt contains 40000 tokens, too large for model with 32768 maximum context length', 32_768],
  ['Your input exceeds the context window of this model.', undefined],
  ['Input is too long for requested model.', undefined],
  ['Please reduce the length of the messages or completion.', undefined],
])('%j says that a prompt is too long', (message, contextTokens) => {
  expect(overflowIn(refusal(message))).toEqual({ contextTokens })
})

test.each([
  [429, {}, 4000],
  [429, { 'retry-after': '7' }, 7000],
  [503, { 'retry-after-ms': '30', 'retry-after': '1' }, 30],
  [503, { 'retry-after': '3600' }, 4000],
  [400, {}, undefined],
])('after a second %i with the headers %j, the pause is %s ms', (statusCode, responseHeaders, pauseMs) => {
  expect(pauseBeforeRetry(Object.assign(refusal('No', statusCode), { responseHeaders }), 1)).toBe(pauseMs)
})

test('a rate limit is no reason to shrink, unless no waiting could help', () => {
  expect(overflowIn(refusal('Too many tokens, please wait before trying again.', 429))).toBeUndefined()
  const never = 'Request too large for gpt on tokens per min (TPM): Limit 30000, Requested 50000.'
  expect(overflowIn(refusal(never, 429))).toEqual({ contextTokens: 30_000 })
})

test.each([
  ['smol:latest does not support tools', true],
  ['"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set', true],
  ['tools param requires --jinja flag', true],
  ['No endpoints found that support tool use.', true],
  ['Function calling is not enabled for models/gemma-3', true],
  ["Unsupported parameter: 'tools'", true],
  ['tools.0.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level', false],
  ["Unknown parameter: 'tools[0].strict'.", false],
  ["Unexpected role 'user' after role 'tool'", false],
])('%j refuses all tools: %s', (message, refuses) => {
  expect(refusesTools(refusal(message))).toBe(refuses)
})
