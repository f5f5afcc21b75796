import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { describe, expect, it, onTestFinished } from 'vitest'
import { type McpServers, mcpTools } from '../../src/agents/tools/index.ts'
import { listen } from '../../src/server/listen.ts'
import { chatWith } from './support.ts'

type Answer = (response: ServerResponse, id: number) => unknown

const JSON_TYPE = { 'content-type': 'application/json', connection: 'close' }
const answering =
  (body: object): Answer =>
  (response, id) =>
    response.writeHead(200, JSON_TYPE).end(JSON.stringify({ jsonrpc: '2.0', id, ...body }))
const text = (text: string) => [{ type: 'text', text }]
const REFUND = { name: 'refund', inputSchema: { type: 'object' } }

async function chatWithServer(till: McpServers[string]) {
  const { tools, start, close } = await mcpTools({ till: { ...till, gate: 'none' } })
  const chat = await chatWith({
    name: 'till',
    tools,
    start,
    close,
    step: (step) => step.text && step.propose(...(JSON.parse(step.text) as [string, object])),
  })
  async function call(tool = 'refund', args = {}) {
    await chat.say(JSON.stringify([`till_${tool}`, args]))
    return (await chat.view()).actions.at(-1)
  }
  return { ...chat, call }
}

/** A server over HTTP that lists these tools, one a page, and answers each call so. */
async function till(onCall: Answer, tools: object[] = [REFUND]) {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405, JSON_TYPE).end()
    const { id, method, params } = Object(await json(request))
    if (id === undefined) return response.writeHead(202, JSON_TYPE).end()
    if (method === 'tools/call') return onCall(response, id)
    const page = Number(params?.cursor ?? 0)
    const result =
      method === 'initialize'
        ? { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'till', version: '1' } }
        : { tools: [tools[page]], nextCursor: page + 1 < tools.length ? String(page + 1) : undefined }
    return answering({ result })(response, id)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const close = () => server.close().closeAllConnections()
  onTestFinished(close)
  return { close, ...(await chatWithServer({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` })) }
}

describe('a call to an MCP server', () => {
  const stream = (response: ServerResponse) => response.writeHead(200, { 'content-type': 'text/event-stream' })

  it.each<[string, Answer]>([
    ['the connection drops', (response) => response.destroy()],
    ['a gateway answers 504', (response) => response.writeHead(504).end()],
    ['the server answers 500', (response) => response.writeHead(500).end()],
    ['a proxy answers 408', (response) => response.writeHead(408).end()],
    ['its stream ends early', (response) => stream(response).end(': wait\n\n')],
    ['its stream breaks', (response) => stream(response).write(': wait\n\n', () => response.destroy())],
    ['the answer is cut short', (response) => response.writeHead(200, JSON_TYPE).end('{"jsonrpc":')],
    ['the answer is a web page', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>')],
    ['the result is malformed', answering({ result: { content: 7 } })],
    ['a proxy gave up', answering({ error: { code: -32_001, message: 'Request timed out' } })],
  ])('may have taken effect if %s', async (_, answer) => {
    const reason = expect.stringMatching(/"till" gave no usable answer.*may have taken effect/s)
    expect(await (await till(answer)).call()).toMatchObject({ state: 'interrupted', reason })
  })

  it.each<[string, Answer]>([
    ['HTTP 401', (response) => response.writeHead(401).end()],
    ['HTTP 429', (response) => response.writeHead(429).end()],
    ['No such order', answering({ error: { code: -32_602, message: 'No such order' } })],
    ['gave no reason', answering({ result: { content: [], isError: true } })],
    ['No.\n{"left":0}', answering({ result: { content: text('No.'), structuredContent: { left: 0 }, isError: true } })],
  ])('has failed if the server says so: %j', async (words, answer) => {
    expect(await (await till(answer)).call()).toMatchObject({ state: 'failed', reason: expect.stringContaining(words) })
  })

  it('has failed if it never went out', async () => {
    const { call, close } = await till(() => {})
    close()
    expect(await call()).toMatchObject({ state: 'failed', reason: expect.stringContaining('ECONNREFUSED') })
  })

  it.each([
    ['2 orders', { ids: [7, 8] }, '2 orders\n{"ids":[7,8]}'],
    ['{ "ids": [7, 8] }', { ids: [7, 8] }, '{ "ids": [7, 8] }'],
    ['noon', { result: 'noon' }, 'noon'],
  ])('gives the data beside %j once', async (summary, structuredContent, output) => {
    const { call } = await till(answering({ result: { content: text(summary), structuredContent } }))
    expect(await call()).toMatchObject({ state: 'done', output })
  })

  it.each([{ type: 'object', required: ['total'] }, { $ref: '#/nowhere' }])(
    'is done though its result does not fit the output schema %j',
    async (outputSchema) => {
      const { call } = await till(answering({ result: { content: text('ok') } }), [{ ...REFUND, outputSchema }])
      expect(await call()).toMatchObject({ state: 'done', output: 'ok' })
    },
  )
})

describe('an odd schema', () => {
  const ok = answering({ result: { content: text('ok') } })
  const withId = (id: object, more = {}) => ({ type: 'object', properties: { id }, required: ['id'], ...more })

  it.each([
    withId({ type: 'string' }, { $schema: 'http://json-schema.org/draft-04/schema#' }),
    withId({ type: 'string', pattern: '^[a-z\\_]+$' }),
    withId({ nullable: true }),
    withId({ type: 'str', required: true }),
    withId({ minimum: 0, exclusiveMinimum: true }),
    withId({ $ref: 'https://schemas.invalid/id.json' }),
    withId({ $ref: '#/definitions/gone' }),
    { type: 'string' },
    null,
  ])('costs no tool, and is named in a problem: %j', async (inputSchema) => {
    const { call, runtime } = await till(ok, [{ name: 'odd', inputSchema }, REFUND])
    expect(await call('refund')).toMatchObject({ state: 'done' })
    expect(await call('odd', { id: 'a_b' })).toMatchObject({ state: 'done' })
    expect(runtime.problems()).toMatchObject([{ message: expect.stringContaining('"odd" of the MCP server "till"') }])
  })

  it('is still checked as far as it can be read', async () => {
    const { call } = await till(ok, [{ name: 'odd', inputSchema: withId({ type: 'string', pattern: '\\_' }) }])
    expect(await call('odd', { id: 7 })).toMatchObject({ state: 'failed', reason: expect.stringContaining('string') })
  })

  it('that shares its id with another is not taken for it', async () => {
    const tools = ['string', 'number'].map((name) => ({ name, inputSchema: withId({ type: name }, { $id: 'input' }) }))
    const { call, runtime } = await till(ok, tools)
    expect(await call('number', { id: 7 })).toMatchObject({ state: 'done' })
    expect(runtime.problems()).toEqual([])
  })
})

describe('a server that speaks only version 2026-07-28', () => {
  it('is reached over HTTP', async () => {
    function create() {
      const server = new McpServer({ name: 'clock', version: '1' })
      server.registerTool('now', {}, () => ({ content: [{ type: 'text', text: 'noon' }] }))
      return server
    }
    const listener = await listen('127.0.0.1', 0)
    onTestFinished(() => listener.close())
    const handler = createMcpHandler(create, { legacy: 'reject' })
    listener.handleWith((request) => handler.fetch(request))
    expect(await (await chatWithServer({ url: listener.url })).call('now')).toMatchObject({ output: 'noon' })
  })

  it('is reached as a command, whose lines of log are skipped', async () => {
    const source = `
      import { McpServer } from '@modelcontextprotocol/server'
      import { serveStdio } from '@modelcontextprotocol/server/stdio'
      console.log('Ready.')
      serveStdio(() => {
        const server = new McpServer({ name: 'clock', version: '1' })
        server.registerTool('now', {}, () => (console.log('{"level":30}'), { content: [{ type: 'text', text: 'noon' }] }))
        return server
      }, { legacy: 'reject' })`
    const { call } = await chatWithServer({ command: process.execPath, args: ['--input-type=module', '-e', source] })
    expect(await call('now')).toMatchObject({ output: 'noon' })
  })
})
