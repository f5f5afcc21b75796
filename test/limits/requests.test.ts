import { expect, test } from 'vitest'
import { serverFor } from '../server/support.ts'
import { file } from './support.ts'

const many = <Item>(count: number, item: (index: number) => Item) => Array.from({ length: count }, (_, at) => item(at))

test('no route gives a long refusal, whatever its body has', async () => {
  const { request, say } = await serverFor()
  await say('hello')
  const faults = many(5000, () => ({}))
  const bodies = [
    Object.fromEntries(many(5000, (index) => [`k${index}`, 1])),
    { ['k'.repeat(100_000)]: 1 },
    ...['attachments', 'unsentIds', 'actionIds', 'options', 'messages'].map((key) => ({ id: 's', [key]: faults })),
    { metadata: Object.fromEntries(many(5000, (index) => [`\0${index}`, 1])) },
    { outcome: 'x'.repeat(100_000) },
    { choice: 'x'.repeat(100_000) },
  ]
  const { paths } = (await request('GET', '/openapi.json')).body
  let refusals = 0
  for (const [path, methods] of Object.entries<Record<string, { requestBody?: unknown }>>(paths)) {
    for (const [method] of Object.entries(methods).filter(([, { requestBody }]) => requestBody)) {
      for (const body of bodies) {
        const answer = await request(method.toUpperCase(), path.replace(/^\/v1/, '').replace(/{\w+}/g, 's'), body)
        const said = answer.body.error?.message ?? ''
        expect(answer.status, `${method} ${path}`).toBeLessThan(500)
        expect(JSON.stringify(answer.body).length, `${method} ${path}`).toBeLessThan(1500)
        expect(said.split('\n').length).toBeLessThanOrEqual(8)
        if (said) refusals++
      }
    }
  }
  expect(refusals).toBeGreaterThan(100)
})

test('a body is refused for its values before it is parsed, and commas in a text are none', async () => {
  const { request } = await serverFor()
  const post = (path: string, body: object) => request('POST', path, body)
  expect((await post('/sessions/s/messages', { text: 'a', more: many(60_000, () => 1) })).body.error).toEqual({
    code: 'too_large',
    message: 'A request can have 50000 JSON values at most.',
  })
  expect((await post('/sessions/s/messages', { text: `\\"${',[{"'.repeat(60_000)}\\` })).status).toBe(200)
  const messages = many(101, (index) => ({ id: `m${index}`, role: 'user', parts: [{ type: 'text', text: 'a' }] }))
  expect((await post('/chat', { id: 'chat', messages })).body.error.message).toMatch(/100 new messages at most/)
})

test("one participant's uploads leave room for others'", async () => {
  const { server, runtime, token } = await serverFor({ config: { limits: { requestBytes: 100_000 } } })
  await runtime.create({ id: 's' })
  const theirs = (await runtime.createToken('s', { name: 'Ann' })).token
  const upload = (by: string, body: string | ReadableStream) =>
    server.fetch(
      new Request('http://localhost/v1/sessions/s/messages', {
        method: 'POST',
        headers: { authorization: `Bearer ${by}`, 'content-length': '90000' },
        body,
        duplex: 'half',
      }),
    )
  const stalled = many(20, () => upload(theirs, new ReadableStream()))
  expect((await Promise.all(stalled.slice(2))).map(({ status }) => status)).toEqual(many(18, () => 429))
  expect((await upload(token, JSON.stringify(file(60_000)))).status).toBe(200)
})

test("a participant's reads wait while their earlier answers are unread, and their stop does not", async () => {
  const { server, runtime, clock, request } = await serverFor()
  await runtime.create({ id: 's' })
  const { token } = await runtime.createToken('s', { name: 'Ann' })
  await request('POST', '/sessions/s/messages', { text: '\0'.repeat(250_000) }, token)
  const call = (path: string, method = 'GET', signal?: AbortSignal) =>
    server.fetch(
      new Request(`http://localhost/v1${path}`, { method, signal, headers: { authorization: `Bearer ${token}` } }),
    )
  for (let read = 0; read < 7; read++) {
    await call('/sessions/s/events?limit=1')
    await call('/sessions/s', 'GET', AbortSignal.abort())
  }
  const answered: Response[] = []
  for (let read = 0; read < 7; read++) void call('/sessions/s').then((response) => answered.push(response))
  await expect.poll(() => answered.length).toBe(6)
  expect((await call('/sessions/s/stop', 'POST')).status).toBe(200)
  await clock.settle()
  expect(answered).toHaveLength(6)
  await answered[0]?.text()
  await expect.poll(() => answered.length).toBe(7)
})
