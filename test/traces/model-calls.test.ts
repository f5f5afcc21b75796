import { expect, test } from 'vitest'
import { chatWithModel, noteTool } from '../agents/support.ts'
import { collect, draw, named, type Span } from './support.ts'

const CLIENT = 3

const parentsOfCalls = (spans: readonly Span[]) =>
  spans
    .filter(({ name }) => name === 'chat test-model')
    .map(({ parentSpanId }) => spans.find(({ spanId }) => spanId === parentSpanId)?.name)

test.each([
  ['anthropic', 'anthropic'],
  ['openai', 'openai'],
  ['openai-compatible', 'compatible'],
] as const)('a call to %s is a chat span under its step, with usage and no text', async (provider, name) => {
  const { spans, everything } = await collect()
  const chat = await chatWithModel(provider, { ...noteTool(), instructions: 'MARKER instructions' })
  chat.mock.will({ text: 'MARKER reply', calls: [['note', { text: 'MARKER argument' }]] }, { text: 'Noted.' })
  await chat.say('MARKER message')

  const all = await spans()
  expect(parentsOfCalls(all)).toEqual(['step', 'step'])
  expect(named(all, 'chat test-model')).toMatchObject({
    kind: CLIENT,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': name,
      'gen_ai.conversation.id': 's',
      'gen_ai.request.model': 'test-model',
      'gen_ai.response.model': 'reply-1',
      'gen_ai.response.finish_reasons': ['tool_call'],
      'gen_ai.response.time_to_first_chunk': expect.any(Number),
      'gen_ai.usage.input_tokens': 11,
      'gen_ai.usage.output_tokens': 7,
    },
  })
  expect(all.find(({ parentSpanId }) => !parentSpanId)?.attributes).toMatchObject({
    'gen_ai.usage.input_tokens': 22,
    'gen_ai.usage.output_tokens': 14,
  })
  expect(everything()).not.toContain('MARKER')
})

test('a call covers its retries, and one that fails gives the status and not the words', async () => {
  const { spans, everything } = await collect()
  const chat = await chatWithModel(undefined, { settings: { maxRetries: 1 } })
  const busy = { status: 429, text: 'MARKER refusal' }
  chat.mock.will(busy, { text: 'Hello.' }, busy, busy)
  await chat.say('Hi.')
  await chat.say('Again.')
  const calls = (await spans()).filter(({ name }) => name === 'chat test-model')
  expect(calls.map(({ isError, attributes }) => [isError, attributes['error.type']])).toEqual([
    [false, undefined],
    [true, '429'],
  ])
  expect(everything()).not.toContain('MARKER')
})

test('a second opinion is under its judge, and a call that is stopped is no error', async () => {
  const { spans } = await collect()
  const chat = await chatWithModel()
  chat.mock.will({ text: 'Working.', holdAt: /./ }, { text: 'stop: they ask for it' })
  await chat.send('Write a report.')
  await chat.mock.request(1)
  await chat.send('lass das bitte sein')
  await expect.poll(async () => parentsOfCalls(await spans()).sort()).toEqual(['screening', 'step'])
  expect(named(await spans(), 'chat test-model', -1)).toMatchObject({
    isError: false,
    attributes: { 'turnwise.outcome': 'stopped' },
  })
})

test('the calls for addenda and for a summary are in the trace of the turn that caused them', async () => {
  const { spans } = await collect()
  const chat = await chatWithModel(undefined, { historyTokens: 500 }, {}, { addenda: { enabled: true } })
  for (const _ of [1, 2, 3]) await chat.say('I have an interview on Friday, and I worry about it. '.repeat(30))
  await chat.summarized()
  const all = await spans()
  expect(new Set(parentsOfCalls(all))).toEqual(new Set(['step', 'addenda', 'summary']))
  expect(draw(all, { times: false }).filter((line) => !line.startsWith(' '))).toEqual(
    Array(3).fill('invoke_agent model done'),
  )
})
