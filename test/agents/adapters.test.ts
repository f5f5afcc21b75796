import { jsonSchema, type ToolSet, tool } from 'ai'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { fromFunction } from '../../src/agents/adapters/index.ts'
import { fromAiSdk, modelAgent } from '../../src/agents/model/index.ts'
import { mockModel } from './mock-model.ts'
import { chatWith, noteTool, SESSION } from './support.ts'

describe('an AI SDK agent', () => {
  const inputSchema = z.object({ city: z.string().transform((city) => `${city}!`) })

  it('keeps its instructions, settings and tools, and each tool runs once, behind its gate', async () => {
    const mock = await mockModel()
    const ran: unknown[] = []
    const weather = tool({
      description: 'The weather.',
      inputSchema,
      execute: (input) => ({ degrees: ran.push(input) }),
    })
    const chat = await chatWith(
      fromAiSdk({ model: mock.model, instructions: 'Be sunny.', temperature: 0.5, tools: { weather } }),
    )
    mock.will({ calls: [['weather', { town: 1 }]] }, { calls: [['weather', { city: 'Oslo' }]] })
    await chat.send('weather?')
    const [invalid] = await chat.actions('failed', 'undo_window')
    expect(invalid?.reason).toMatch(/not valid: city/)
    await chat.clock.advance('7s')
    await chat.reply()
    await chat.say('thanks')
    expect(ran).toEqual([{ city: 'Oslo!' }])
    expect(mock.requests[0]?.body).toMatchObject({ temperature: 0.5 })
    expect(mock.last()).toMatch(/Be sunny.*degrees\\":1.*The weather.*"required":\["city"\]/)
  })

  it('takes a JSON schema, a generator, a context and toModelOutput', async () => {
    const mock = await mockModel()
    const count = tool({
      inputSchema: jsonSchema({ type: 'object', properties: { upTo: { type: 'number' } } }),
      async *execute(_, { context }) {
        yield 'starting'
        yield `${context} counted`
      },
      toModelOutput: ({ output }) => ({ type: 'text', value: `<${output}>` }),
    })
    const options = { model: mock.model, tools: { count }, toolsContext: { count: 'ann' } }
    const chat = await chatWith(fromAiSdk({ ...options, gates: { count: 'none' } }))
    mock.will({ calls: [['count', { upTo: 2 }]] })
    await chat.say('count')
    expect(mock.last()).toMatch(/<ann counted>.*upTo/)
  })

  it('is never less careful than it was', async () => {
    const { model } = await mockModel()
    const plain = tool({ inputSchema, execute: () => 1 })
    const { tools = {} } = fromAiSdk({
      model,
      tools: { a: { ...plain, needsApproval: async () => false }, b: plain, c: plain, d: plain, e: plain },
      toolApproval: { b: 'user-approval', c: { type: 'denied' } },
      activeTools: ['a', 'b', 'c', 'd'],
    })
    expect(Object.entries(tools).map(([name, { gate }]) => `${name} ${gate}`)).toEqual([
      'a approve',
      'b approve',
      'd undo',
    ])
  })

  it('is refused for a gate on a tool that it does not have', async () => {
    const { model } = await mockModel()
    const tools: ToolSet = { refund: tool({ inputSchema, execute: () => 1 }) }
    expect(() => fromAiSdk({ model, tools, gates: { refnud: 'approve' } })).toThrow(
      'gates.refnud: expected one of refund.',
    )
  })

  it('refuses instructions that are given as `system`, which would be lost', async () => {
    const options = { model: (await mockModel()).model, system: 'Be sunny.' }
    expect(() => fromAiSdk(options)).toThrow('give it as "instructions"')
  })

  it('is refused at the start for a tool that could never work', async () => {
    const { model } = await mockModel()
    expect(() => fromAiSdk({ model, tools: { a: tool({ inputSchema }) } })).toThrow(/"a".*no execute function/)
    expect(() => modelAgent({ model, tools: { 'a b': noteTool().tools.note } })).toThrow(/"a b" needs a name/)
    expect(() => modelAgent({ model, ...noteTool({ input: z.object({ at: z.date() }) }) })).toThrow(/JSON Schema/)
  })
})

describe('a plain function', () => {
  it('gets the conversation in alternating roles', async () => {
    const seen: unknown[] = []
    const chat = await chatWith(fromFunction((messages) => `reply ${seen.push(messages)}`))
    await chat.send('one', { now: false })
    await chat.say('two')
    expect(await chat.say('three')).toBe('reply 2')
    expect(seen[1]).toEqual([
      { role: 'user', content: 'one\ntwo' },
      { role: 'assistant', content: 'reply 1' },
      { role: 'user', content: 'three' },
    ])
  })

  it('may stream bytes, split inside a character', async () => {
    const bytes = [...Buffer.from('día 👍')].map((byte) => Uint8Array.of(byte))
    expect(await (await chatWith(fromFunction(async () => ReadableStream.from(bytes)))).say('hi')).toBe('día 👍')
  })

  it('is closed by a stop, and its text stays', async () => {
    let wasClosed = false
    const chat = await chatWith(
      fromFunction(async function* () {
        try {
          for (;;) yield await chat.clock.sleep('1s').then(() => 'a')
        } finally {
          wasClosed = true
        }
      }),
    )
    await chat.send('go')
    await chat.clock.advance('2500ms')
    await chat.runtime.stop(SESSION)
    await chat.clock.advance('1s')
    expect([await chat.reply(), wasClosed]).toEqual(['aa', true])
  })

  it('fails its turn if it gives no text', async () => {
    const chat = await chatWith(fromFunction(() => undefined as never))
    await chat.say('hi')
    expect((await chat.view()).turns[0]?.cause).toMatch(/must give a string or a stream/)
  })
})
