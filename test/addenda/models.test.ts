import { MockEmbeddingModelV4, MockLanguageModelV4 } from 'ai/test'
import { expect, test, vi } from 'vitest'
import { DRAFT, talk } from './support.ts'

const answering = (answer: (prompt: string) => string | Promise<string>) =>
  new MockLanguageModelV4({
    doGenerate: async ({ prompt }) => ({
      content: [{ type: 'text', text: await answer(JSON.stringify(prompt.at(-1))) }],
      finishReason: { unified: 'stop', raw: 'stop' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    }),
  })

test.each([
  ['Your draft is still open. Friday is near.', /^Your draft/, 0],
  ['The draft is open. Shall we start?', /^Earlier you said/, 1],
])('the validator has the last word on %j', async (written, shown, problems) => {
  const chat = await talk({ addenda: { useModel: ['writing'] }, addendaModel: answering(() => written) })
  await chat.say(DRAFT)
  expect((await chat.chatter(1))[0].text).toMatch(shown)
  expect(chat.problems()).toHaveLength(problems)
})

test('a model finds topics in other languages, but only in words that were said', async () => {
  const findings = [
    { line: 0, kind: 'task', quote: 'I owe Bob money.', about: ['money'], emotion: 1 },
    { line: 0, kind: 'task', quote: 'Tengo que enviar el borrador.', about: ['draft'], emotion: 0 },
  ]
  const chat = await talk({
    addenda: { useModel: ['topics'] },
    addendaModel: answering(() => JSON.stringify({ findings })),
  })
  await chat.say('Tengo que enviar el borrador.')
  expect(await chat.chatter(1)).toMatchObject([{ topic: { terms: ['draft'] } }])
})

test('a model that hangs is given up on, and the local rules stand in', async () => {
  const addendaModel = answering((prompt) => (prompt.includes('draft') ? new Promise(() => {}) : '{"findings":[]}'))
  const chat = await talk({ addenda: { useModel: ['topics'] }, addendaModel })
  const turn = chat.say(DRAFT)
  await vi.waitUntil(() => addendaModel.doGenerateCalls.length, { timeout: 30_000 })
  await chat.clock.advance('4s')
  expect(await turn).toMatchObject({ state: 'done' })
  expect(chat.problems()).toEqual([expect.stringContaining('took over 4 s')])
  expect(await chat.chatter(1)).toHaveLength(1)
})

test('embeddings drop a topic that the reply covers in other words', async () => {
  const embeddingModel = new MockEmbeddingModelV4({
    maxEmbeddingsPerCall: 10,
    doEmbed: async ({ values }) => ({
      embeddings: values.map((text) => (/draft|manuscript/.test(text) ? [1, 0] : [0, 1])),
      warnings: [],
    }),
  })
  const chat = await talk({ embeddingModel })
  await chat.say(DRAFT)
  expect((await chat.say('What next?', 'The manuscript.')).addenda).toEqual([])
  expect(await chat.chatter(1)).toHaveLength(1)
})
