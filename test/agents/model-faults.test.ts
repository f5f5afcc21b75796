import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { modelAgent } from '../../src/agents/model/index.ts'
import { mockModel, PROVIDERS, type Reply } from './mock-model.ts'
import { chatWithModel, noteTool } from './support.ts'

const note: Reply = { calls: [['note', { text: 'a' }]] }

describe.each(PROVIDERS)('on %s', (provider) => {
  it.each<[string, Reply]>([
    ['fails inside its stream', { text: 'Lost.', cutAfter: 1, failsWith: 'Overloaded' }],
    ['drops the connection', { text: 'Lost.', cutAfter: 1, resets: true }],
    ['ends its stream early', { text: 'Lost.', cutAfter: 1 }],
    ['falls silent', { text: 'Lost.', holdAt: /Lost/ }],
  ])('a model that %s before any text is asked again', async (_, fault) => {
    const chat = await chatWithModel(provider, { idleTimeout: fault.holdAt ? '500ms' : undefined })
    chat.mock.will(fault)
    expect(await chat.say('hi')).toBe('Fine.')
  })

  it('a model that fails after some text is not, so that nothing is said twice', async () => {
    const chat = await chatWithModel(provider)
    chat.mock.will({
      text: 'Hello there, my dear old friend, how have you been?',
      cutAfter: 7,
      failsWith: 'Overloaded',
    })
    expect(await chat.say('hi')).toMatch(/^Hello/)
    expect((await chat.view()).turns[0]).toMatchObject({
      state: 'failed',
      cause: expect.stringContaining('Overloaded'),
    })
    expect(chat.mock.requests).toHaveLength(1)
  })

  it.each<Reply>([
    { text: ' ' },
    { text: '', reasoning: 'I should tell them.' },
    { text: '<think>Hm.</think>' },
    { text: '[Read.]' },
  ])('a model that answers a result with %j is asked again', async (silence) => {
    const chat = await chatWithModel(provider, noteTool())
    chat.mock.will(note, silence)
    expect(await chat.say('go')).toBe('Fine.')
    expect(chat.mock.last()).toContain('Your reply was empty')
  })

  it('a tool with several forms of input works, and is still checked', async () => {
    const input = z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('circle'), radius: z.number() }),
      z.object({ kind: z.literal('square'), side: z.number() }),
    ])
    const chat = await chatWithModel(provider, { tools: { draw: { input, gate: 'none', run: () => 'drawn' } } })
    chat.mock.will(
      { calls: [['draw', { kind: 'circle', side: 1 }]] },
      { calls: [['draw', { kind: 'square', side: 1 }]] },
    )
    await chat.say('go')
    expect(await chat.states()).toEqual(['failed', 'done'])
    const [tool] = chat.mock.requests[0]?.body.tools ?? []
    expect(tool.input_schema ?? tool.parameters ?? tool.function.parameters).toMatchObject({
      description: expect.stringContaining('{ kind: "circle", radius }; { kind: "square", side }'),
      properties: { radius: { type: 'number' }, side: { type: 'number' } },
      required: ['kind'],
    })
  })
})

describe('a model in a loop', () => {
  it.each<[string, number, (index: number) => Reply]>([
    ['calls that cannot run', 3, (index) => ({ calls: [['note', { text: index }]] })],
    ['the same call with the same result', 5, () => note],
    ['two calls by turns', 6, (index) => ({ calls: [['note', { text: String(index % 2) }]] })],
  ])('that makes %s has to answer in words after %i steps', async (_, steps, reply) => {
    const chat = await chatWithModel(undefined, noteTool({ run: () => 'the same' }))
    chat.mock.will(...Array.from({ length: steps }, (_, index) => reply(index)), { text: 'I could not.' })
    expect(await chat.say('go')).toBe('I could not.')
    await chat.say('try once more')
    expect(chat.mock.requests.map(({ body }) => 'tools' in body)).toEqual([...Array(steps).fill(true), false, true])
  })

  it('fails the turn if it still calls', async () => {
    const chat = await chatWithModel(undefined, noteTool({ run: () => 'the same' }))
    chat.mock.will(...Array(9).fill(note))
    await chat.say('go')
    expect((await chat.view()).turns[0]?.cause).toMatch(/keeps repeating/)
    expect(await chat.states()).toHaveLength(5)
  })

  it('is not one whose calls give something new each time', async () => {
    const chat = await chatWithModel(undefined, noteTool())
    chat.mock.will(...Array(9).fill(note))
    expect(await chat.say('go')).toBe('Fine.')
    expect(await chat.states()).toHaveLength(9)
  })
})

describe('a model that refuses tools', () => {
  it('talks without them, is offered them again only after a while, and its operator is told', async () => {
    const chat = await chatWithModel(undefined, noteTool(), { refusesTools: true })
    expect([await chat.say('hi'), await chat.say('again')]).toEqual(['Fine.', 'Fine.'])
    expect(chat.mock.refused).toHaveLength(1)
    expect((await chat.view()).turns[1]?.steps[0]?.activities[0]?.title).toMatch(/refuses tools/)
    chat.mock.traits.refusesTools = false
    await chat.clock.advance('10m')
    await chat.say('and now?')
    expect(chat.mock.last()).toContain('Takes a note')
  })

  it('once, having taken them before, reads its old calls in words and keeps its tools', async () => {
    const chat = await chatWithModel(undefined, noteTool())
    chat.mock.will(note, { text: 'Noted.' }, { status: 404, text: 'No endpoints found that support tool use.' })
    for (const text of ['note it', 'hi']) await chat.say(text)
    expect(chat.mock.last()).not.toMatch(/"tool/)
    expect(chat.mock.last()).toContain('noted 1')
    await chat.say('again')
    expect(chat.mock.last()).toContain('Takes a note')
  })
})

describe('a file that the provider refuses', () => {
  it('is not sent again in every later turn', async () => {
    const chat = await chatWithModel()
    chat.mock.will({ status: 400, text: 'Bad image' }, { status: 400, text: 'Bad image' })
    await chat.send('look', { attachments: [{ url: 'data:image/png;base64,AAAA', mediaType: 'image/png' }] })
    await chat.reply()
    for (const text of ['hello then', 'again']) await chat.say(text)
    expect(chat.mock.requests.map(({ text }) => text.includes('AAAA'))).toEqual([true, true, false, false])
  })
})

describe('options', () => {
  it("reach the AI SDK's telemetry, with calls and retries as ever", async () => {
    const ended: unknown[] = []
    const telemetry = {
      integrations: { onStepEnd: ({ finishReason }: { finishReason: string }) => void ended.push(finishReason) },
    }
    const chat = await chatWithModel(undefined, { ...noteTool(), settings: { telemetry } })
    chat.mock.will({ status: 503 }, note)
    expect(await chat.say('go')).toBe('Fine.')
    expect(ended).toEqual(['tool-calls', 'stop'])
  })

  it.each([
    [{ idleTimeout: '5' }, /idleTimeout: expected a duration/],
    [{ prices: { input: 3, output: 15, currency: '$' } }, /prices.currency: expected a currency code/],
  ])('%j is refused at the start', async (options, error) => {
    const { model } = await mockModel()
    expect(() => modelAgent({ model, ...options })).toThrow(error)
  })
})
