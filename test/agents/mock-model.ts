import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { LLMock } from '@copilotkit/aimock'
import { expect, onTestFinished } from 'vitest'
import { modelFor } from '../../src/agents/model/provider.ts'
import { PROVIDERS } from '../../src/config/agents.ts'
import { parseConfig } from '../../src/config/index.ts'
import { type Body, faultIn } from './wire-rules.ts'

export { PROVIDERS }

// The SDK warns that it doesn't know the mock model's name.
globalThis.AI_SDK_LOG_WARNINGS = false

export interface Reply {
  text?: string
  reasoning?: string
  calls?: [tool: string, args: object | string][]
  finishReason?: string
  /** An error instead. */
  status?: number
  /** The stream waits before the first frame that matches, until `release`. */
  holdAt?: RegExp
  /** The stream ends after so many frames, cleanly unless `resets`. */
  cutAfter?: number
  resets?: boolean
}

export interface Received {
  path: string
  headers: Record<string, unknown>
  body: Body
  /** The body as JSON. */
  text: string
  frames: string[]
  wasAborted: boolean
  release(): void
}

/** The mock model on loopback, behind a front that is as strict as a provider and can hold or cut a stream. */
export async function mockModel(provider: (typeof PROVIDERS)[number] = 'openai-compatible') {
  const mock = new LLMock({ port: 0, chunkSize: 6 })
  await mock.start()
  const script: Reply[] = []
  const requests: Received[] = []
  const faults: string[] = []

  async function framesOf({ text, reasoning, calls, finishReason }: Reply, { path, body }: Received, model: string) {
    const toolCalls = calls?.map(([name, args]) => ({
      name,
      arguments: typeof args === 'string' ? args : JSON.stringify(args),
    }))
    const usage = { prompt_tokens: 11, completion_tokens: 7, input_tokens: 11, output_tokens: 7 }
    const response = {
      ...(text !== undefined && { content: text }),
      ...(calls && { toolCalls }),
      reasoning,
      finishReason,
      usage,
    }
    mock.addFixture({ match: { predicate: (request) => request.model === model }, response: response as Body })
    const headers = { 'content-type': 'application/json' }
    const answer = await fetch(mock.url + path, { method: 'POST', headers, body: JSON.stringify({ ...body, model }) })
    return (await answer.text()).split(/(?<=\n\n)/)
  }

  function refuse(response: ServerResponse, status: number, message: string) {
    response.writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': '1' })
    response.end(JSON.stringify({ type: 'error', error: { type: 'error', message } }))
  }

  const front = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await json(request).catch(() => undefined) : undefined
    const { promise: released, resolve: release } = Promise.withResolvers<void>()
    const path = request.url ?? ''
    const received = {
      path,
      headers: request.headers,
      body,
      text: JSON.stringify(body),
      frames: [],
      wasAborted: false,
      release,
    } as Received
    const number = requests.push(received)
    if (!body) return refuse(response, 404, 'Not found')
    response.on('close', () => {
      received.wasAborted = !response.writableEnded
    })
    const fault = faultIn(path, body)
    if (fault) faults.push(fault)
    const reply = fault ? { status: 400, text: fault } : (script.shift() ?? { text: 'Fine.' })
    if (reply.status) return refuse(response, reply.status, reply.text ?? 'No')
    received.frames = await framesOf(reply, received, `reply-${number}`).catch(() => [])
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const frame of received.frames.slice(0, reply.cutAfter)) {
      if (reply.holdAt?.test(frame)) await released
      response.write(frame)
    }
    if (reply.resets) response.write('\n', () => response.destroy())
    else response.end()
  })
  await once(front.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(async () => {
    front.close().closeAllConnections()
    await mock.stop()
    expect(faults).toEqual([])
  })

  const url = `http://127.0.0.1:${(front.address() as AddressInfo).port}`
  const config = { model: { provider, name: 'test-model', baseUrl: url } }
  const model = await modelFor(parseConfig(config), { ANTHROPIC_API_KEY: 'test-key', OPENAI_API_KEY: 'test-key' })
  return {
    url,
    config,
    model: model as NonNullable<typeof model>,
    requests,
    /** The next replies, in order. After them it says "Fine." */
    will: (...replies: Reply[]) => void script.push(...replies),
    /** Drops the replies that were not used. */
    forget: () => void script.splice(0),
    /** Waits for the request with this number, from 1. */
    async request(number: number) {
      await expect.poll(() => requests.length).toBeGreaterThanOrEqual(number)
      return requests[number - 1] as Received
    },
    last: () => requests.at(-1)?.text ?? '',
  }
}
