import { once } from 'node:events'
import { Agent, request as httpRequest } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { TOKEN } from '../support/server.ts'
import { serverFor } from './support.ts'

const LARGE = 'x'.repeat(49_000)

async function serverWithUploads() {
  const faults: string[] = []
  const logger = { info() {}, warn() {}, error: (_: object, message: string) => void faults.push(message) }
  const { server, request } = await serverFor({ logger, config: { limits: { requestBytes: 50_000 } } })

  /** A request in chunks that stalls after its first. */
  async function upload(path: string) {
    const { readable, writable } = new TransformStream()
    const init = {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}` },
      body: readable,
      duplex: 'half' as const,
    }
    const response = server.fetch(new Request(`http://localhost/v1/sessions/s${path}`, init))
    const writer = writable.getWriter()
    await writer.write(Buffer.from(`{"text":"${LARGE}`))
    return { response, breakOff: () => writer.abort(new Error('aborted')) }
  }
  const send = async (text: string) => (await request('POST', '/sessions/s/messages', { text })).status
  return { upload, send, faults, request }
}

test.each(['/messages', '/stop'])(
  'uploads to %s that stall hold bounded memory, and shut out no small request',
  async (path) => {
    const { upload, send, request } = await serverWithUploads()
    const stalled = await Promise.all(Array.from({ length: 16 }, () => upload(path)))
    expect((await (await upload(path)).response).status).toBe(429)
    expect([await send(LARGE), await send('hello'), (await request('POST', '/sessions/s/stop', {})).status]).toEqual([
      429, 200, 200,
    ])
    for (const { breakOff } of stalled) await breakOff()
    expect(await send(LARGE)).toBe(200)
  },
)

test('an upload that breaks off is no fault of the server', async () => {
  const { upload, faults } = await serverWithUploads()
  const { response, breakOff } = await upload('/messages')
  await breakOff()
  expect([(await response).status, faults]).toEqual([400, []])
})

test('a connection still serves after an upload on it was refused halfway', async () => {
  const { url } = await serverFor({ config: { limits: { requestBytes: 1000 } } })
  const agent = new Agent({ keepAlive: true, maxSockets: 1 })
  onTestFinished(() => agent.destroy())
  async function post(text: string) {
    const headers = { authorization: `Bearer ${TOKEN}` }
    const sending = httpRequest(`${url}/v1/sessions/s/messages`, { method: 'POST', headers, agent })
    sending.write(JSON.stringify({ text }))
    const [response] = await once(sending.end(), 'response')
    await once(response.resume(), 'end')
    return response.statusCode
  }
  expect([await post('x'.repeat(500_000)), await post('hello')]).toEqual([413, 200])
})
