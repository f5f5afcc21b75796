import { once } from 'node:events'
import { createServer } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import { requireLoopback } from './loopback.ts'

export class Refusal extends Error {
  status: number
  body: object

  constructor(status: number, body: object) {
    super(JSON.stringify(body))
    this.status = status
    this.body = body
  }
}

/** What the mocks of the services share. Each answers `handle(method, url, body, headers)`. */
export class Mock {
  url = ''
  now = Date.now
  /** Requests that broke the service's rules. */
  violations: string[] = []
  /** Runs before a request is handled, and may throw a refusal. */
  before = (_call: string): unknown => undefined
  /** Runs once the service has taken a write. If it gives 'drop', the connection breaks instead of an answer. */
  afterWrite = (_call: string): unknown => undefined
  signs: ('reaction' | 'typing')[] = []
  server = createServer(
    getRequestListener((request, { incoming }) => this.#answer(request, incoming), { overrideGlobalObjects: false }),
  )

  async start() {
    requireLoopback()
    await once(this.server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${this.server.address().port}`
    return this
  }

  close() {
    this.server.closeAllConnections()
    this.server.close()
  }

  async #answer(request: Request, incoming) {
    const url = new URL(request.url)
    const call = `${request.method} ${url.pathname}`
    const type = request.headers.get('content-type') ?? ''
    const body = type.includes('json')
      ? await request.json()
      : type.includes('form-data')
        ? Object.fromEntries(await request.formData())
        : {}
    try {
      await this.before(call)
      const answer = await this.handle(request.method, url, body, request.headers, request.signal)
      if (this.isWrite(call, body) && (await this.afterWrite(call)) === 'drop') incoming.socket.destroy()
      return answer instanceof Response ? answer : answer ? Response.json(answer) : new Response(null, { status: 204 })
    } catch (error) {
      if (error instanceof Refusal) return Response.json(error.body, { status: error.status })
      this.violations.push(`${call}: ${error.stack}`)
      return new Response(null, { status: 500 })
    }
  }

  require(holds: unknown, rule: string) {
    if (holds) return
    this.violations.push(rule)
    throw this.invalid(rule)
  }
}

export const isWithin = (text: unknown, maxChars: number): boolean =>
  typeof text === 'string' && text.trim() !== '' && text.length <= maxChars && text.isWellFormed()
