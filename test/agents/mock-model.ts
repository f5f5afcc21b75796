import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { LLMock } from '@copilotkit/aimock'
import { expect, onTestFinished } from 'vitest'
import { modelFor } from '../../src/agents/model/choice.ts'
import { PROVIDERS } from '../../src/config/agents.ts'
import { parseConfig } from '../../src/config/index.ts'
import { type Body, faultIn, Issued, TOO_LONG } from './wire-rules.ts'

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
  /** After those frames, the stream carries an error with these words. */
  failsWith?: string
  usage?: object
}

/** What kind of model it is. A test may change this as it goes. */
export interface Traits {
  /** It counts four bytes as a token, unless `bytesPerToken` says otherwise. */
  contextTokens?: number
  /** With this it reports its true count of a prompt, and otherwise 11. */
  bytesPerToken?: number
  refusesTools?: boolean
  /** Its reply to a request for a summary. By default that lists the words in capitals, which tests use as facts. */
  summarize?(record: string): Reply
}

const listFacts = (record: string): Reply => ({
  text: `- ${record.match(/\b[A-Z]{4,}\d*\b/g)?.join('\n- ') ?? 'Nothing'}`,
})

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
export async function mockModel(provider: (typeof PROVIDERS)[number] = 'openai-compatible', traits: Traits = {}) {
  const mock = new LLMock({ port: 0 })
  await mock.start()
  const script: Reply[] = []
  const requests: Received[] = []
  const summaryRequests: Received[] = []
  const refused: Received[] = []
  const faults: string[] = []
  const issued = new Issued()
  let count = 0

  async function framesOf(reply: Reply, { path, body, text: sent }: Received, model: string, chunkSize: number) {
    const { text, reasoning, calls, finishReason } = reply
    const toolCalls = calls?.map(([name, args]) => ({
      name,
      arguments: typeof args === 'string' ? args : JSON.stringify(args),
    }))
    const input = traits.bytesPerToken ? Math.ceil(sent.length / traits.bytesPerToken) : 11
    const usage = { prompt_tokens: input, completion_tokens: 7, input_tokens: input, output_tokens: 7, ...reply.usage }
    const response = {
      ...(text !== undefined && { content: text }),
      ...(calls && { toolCalls }),
      reasoning,
      finishReason,
      usage,
    }
    mock.addFixture({
      match: { predicate: (request) => request.model === model },
      response: response as Body,
      chunkSize,
    })
    const headers = { 'content-type': 'application/json' }
    const answer = await fetch(mock.url + path, { method: 'POST', headers, body: JSON.stringify({ ...body, model }) })
    // OpenAI marks the text before a call as commentary, and wants that mark back.
    const phase = calls && path.endsWith('/responses') ? '"phase":"commentary",' : ''
    return (await answer.text()).replaceAll('"type":"message",', `$&${phase}`).split(/(?<=\n\n)/)
  }

  function refuse(response: ServerResponse, status: number, message: string) {
    response.writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': '1' })
    response.end(JSON.stringify({ type: 'error', error: { type: 'error', message } }))
  }

  /** What a real model of this kind refuses, through no fault of the request's form. */
  function refusalOf({ text, body }: Received) {
    const { contextTokens = Number.POSITIVE_INFINITY, bytesPerToken = 4 } = traits
    const tokens = Math.ceil(Buffer.byteLength(text) / bytesPerToken)
    if (traits.refusesTools && body.tools) return 'test-model does not support tools'
    return tokens > contextTokens ? TOO_LONG[provider](tokens, contextTokens) : undefined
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
    const refusal = body && refusalOf(received)
    const record = /<record>.*<\/record>/s.exec(received.text ?? '')?.[0].replaceAll('\\n', '\n')
    ;(refusal ? refused : record ? summaryRequests : requests).push(received)
    if (!body) return refuse(response, 404, 'Not found')
    if (refusal) return refuse(response, 400, refusal)
    response.on('close', () => {
      received.wasAborted = !response.writableEnded
    })
    const fault = faultIn(path, body, issued)
    if (fault) faults.push(fault)
    if (fault) return refuse(response, 400, fault)
    const reply = record ? (traits.summarize ?? listFacts)(record) : (script.shift() ?? { text: 'Fine.' })
    if (reply.status) return refuse(response, reply.status, reply.text ?? 'No')
    // Nobody watches a summary being written, so it needn't come a few letters at a time.
    received.frames = await framesOf(reply, received, `reply-${++count}`, record ? 200 : 6).catch(() => [])
    issued.note(body, reply.reasoning, received.frames)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const frame of received.frames.slice(0, reply.cutAfter)) {
      if (reply.holdAt?.test(frame)) await released
      response.write(frame)
    }
    if (reply.failsWith) {
      const error = { type: 'api_error', code: 'server_error', message: reply.failsWith }
      response.write(`event: error\ndata: ${JSON.stringify({ type: 'error', sequence_number: 9, error })}\n\n`)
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
    traits,
    /** The requests of steps, without those that were refused as too long or for their tools. */
    requests,
    summaryRequests,
    refused,
    /** The next replies, in order. After them it says "Fine." */
    will: (...replies: Reply[]) => void script.push(...replies),
    /** Drops the replies that were not used. */
    forget: () => void script.splice(0),
    /** Waits for the request with this number, from 1. */
    async request(number: number) {
      await expect.poll(() => requests.length).toBeGreaterThanOrEqual(number)
      return requests[number - 1] as Received
    },
    /** The names of the tools in the last request. */
    offered: (): string[] => requests.at(-1)?.body.tools?.map((tool: Body) => tool.name ?? tool.function.name) ?? [],
    /** The last request's last message, as JSON. */
    ending() {
      const { messages, input } = requests.at(-1)?.body ?? {}
      return JSON.stringify((messages ?? input).at(-1))
    },
    last: () => requests.at(-1)?.text ?? '',
  }
}
