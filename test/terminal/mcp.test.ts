import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { expect, onTestFinished, test } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { BIN, cleanEnv, testServer } from '../support/server.ts'
import agent from './agent.ts'
import { run } from './cli.ts'

const ME = { name: 'test', version: '1' }
const oldClient = () => new OldClient(ME)
const newClient = () => new Client(ME, { versionNegotiation: { mode: { pin: '2026-07-28' } } })

const http = (Transport) => (url: string, token: string) =>
  new Transport(new URL(`${url}/v1/mcp`), { requestInit: { headers: { authorization: `Bearer ${token}` } } })

const stdio = (Transport) => (url?: string, token?: string) =>
  new Transport({
    command: process.execPath,
    args: [BIN, 'mcp'],
    cwd: tempDir(),
    env: cleanEnv({ TURNWISE_URL: url, TURNWISE_TOKEN: token }),
  })

async function connect(client, transport) {
  await client.connect(transport)
  onTestFinished(() => client.close())
  return (name: string, input: object) => client.callTool({ name, arguments: input })
}

test.each([
  ['version 1 over HTTP', oldClient, http(OldHttp)],
  ['version 2 over HTTP', newClient, http(StreamableHTTPClientTransport)],
  ['version 1 over stdio', oldClient, stdio(OldStdio)],
  ['version 2 over stdio', newClient, stdio(StdioClientTransport)],
])('the stock client, %s, asks and gets an answer', async (_, createClient, createTransport) => {
  const { url, runtime, request } = await testServer({ agent })
  const { token } = (await request('POST', '/askers', { name: 'coder' })).body
  const client = createClient()
  const call = await connect(client, createTransport(url, token))
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['ask', 'wait', 'withdraw'])

  const asked = await call('ask', { text: 'Which?', options: ['Staging', 'Production'], deadline: '2h' })
  const { key, sessionId } = asked.structuredContent
  expect(await call('wait', { key, seconds: 0.05 })).toMatchObject({
    structuredContent: { state: 'open' },
    content: [{ text: expect.stringContaining('No answer yet') }],
  })
  const waiting = call('wait', { key, seconds: 3600 })
  const [question] = (await runtime.view(sessionId)).questions
  expect(question.asker).toBe('coder')
  await runtime.answer(sessionId, question.id, { choice: 'A' })
  expect(await waiting).toMatchObject({
    structuredContent: { state: 'answered', answer: { choice: 'A', label: 'Staging' } },
    content: [{ text: 'operator answered: Staging' }],
  })

  const failure = (cause: string) => ({ isError: true, content: [{ text: expect.stringContaining(cause) }] })
  expect(await call('wait', { key: 'unknown' })).toMatchObject(failure('no question with the key "unknown"'))
  expect(await call('ask', { text: 'Go?', options: ['Yes'] })).toMatchObject(failure('two to four options'))
})

test('without a server, the stdio tools say what to do', async () => {
  const call = await connect(oldClient(), stdio(OldStdio)())
  expect((await call('ask', { text: 'Go?' })).content[0].text).toContain('start one with "turnwise serve"')
})

test('--print-token gives a token that can ask and nothing else', async () => {
  const { url, request } = await testServer({ agent })
  const token = (await run(['mcp', '--print-token'], { url })).stdout.trim()
  expect((await request('POST', '/asks', { text: 'Go?' }, token)).status).toBe(200)
  expect((await request('GET', '/sessions', undefined, token)).status).toBe(403)
})

test('over HTTP it wants a token, and explains a malformed request', async () => {
  const { request, runtime, server } = await testServer({ agent })
  await runtime.create({ id: 's' })
  const participant = await server.participantToken('s', { name: 'ann' })
  expect((await request('POST', '/mcp', {}, 'wrong')).status).toBe(401)
  expect((await request('POST', '/mcp', {}, participant)).status).toBe(403)
  expect((await request('GET', '/mcp')).status).toBe(405)
  expect(await request('POST', '/mcp', { nonsense: true })).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining('JSON-RPC') } },
  })
})
