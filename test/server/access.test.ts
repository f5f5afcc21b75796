import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { memoryStore } from '../../src/testing/index.ts'
import { tempDir } from '../support/runtime.ts'
import { TOKEN } from '../support/server.ts'
import { openStream, serverFor } from './support.ts'

/** Unlike `fetch`, this sends the Host and the path exactly as they are given. */
async function rawGet(url: string, path: string, headers: Record<string, string> = {}) {
  const [response] = await once(
    get(url, { path, headers: { authorization: `Bearer ${TOKEN}`, ...headers } }),
    'response',
  )
  response.resume()
  return response
}

async function withParticipant(options: Parameters<typeof serverFor>[0] = {}, claims: object = {}) {
  const server = await serverFor(options)
  await server.request('POST', '/sessions', { id: 's', goal: 'secret-goal' })
  const { token } = (await server.request('POST', '/sessions/s/tokens', { name: 'ann', ...claims })).body
  return { ...server, token: token as string }
}

test('it answers only to its own names and to listed pages', async () => {
  const { url } = await serverFor({
    config: { server: { hosts: ['chat.example.com'], origins: ['https://app.example.com'] } },
  })
  const status = async (headers: Record<string, string>, path = '/v1/sessions') =>
    (await rawGet(url, path, headers)).statusCode
  for (const host of ['localhost:1', '[::1]:1', 'Chat.Example.com']) expect(await status({ host })).toBe(200)
  for (const host of ['other.example.com', 'localhost.example.com']) expect(await status({ host })).toBe(403)
  expect(await status({ host: 'other.example.com' }, '/v1/health')).toBe(200)
  expect(await status({ origin: url })).toBe(200)
  for (const origin of ['https://other.example.com', 'null', 'http://127.0.0.1:1'])
    expect(await status({ origin })).toBe(403)

  const origin = 'https://app.example.com'
  const preflight = await fetch(`${url}/v1/sessions`, {
    method: 'OPTIONS',
    headers: { origin, 'access-control-request-headers': 'authorization' },
  })
  expect([preflight.status, preflight.headers.get('access-control-allow-headers')]).toEqual([204, 'authorization'])
  const refused = await fetch(`${url}/v1/sessions`, { headers: { origin } })
  expect([refused.status, refused.headers.get('access-control-allow-origin')]).toEqual([401, origin])
})

test("the console's files are served under a strict policy, and nothing beside them is", async () => {
  const dir = tempDir()
  mkdirSync(join(dir, 'console'))
  writeFileSync(join(dir, 'console/index.html'), '<p>console</p>')
  writeFileSync(join(dir, 'token'), 'secret')
  const { url } = await serverFor({ consoleDir: join(dir, 'console') })
  expect((await rawGet(url, '/')).headers['content-security-policy']).toContain("default-src 'self'")
  for (const path of ['/../token', '/%2e%2e/token', '/..%2ftoken', '/missing.js'])
    expect((await rawGet(url, path)).statusCode).toBeOneOf([400, 404])
})

test("a participant speaks as themselves, in their one session, without an operator's rights", async () => {
  const { request, say, token, effects } = await withParticipant()
  await request('POST', '/sessions', { id: 'other' })
  await say('deploy', token)
  const { actions, messages } = (await request('GET', '/sessions/s')).body
  expect(messages).toMatchObject([{ author: 'ann', role: 'participant' }])
  const forbidden: [string, string, object?][] = [
    ['POST', '/sessions', {}],
    ['GET', '/tokens'],
    ['POST', '/sessions/s/take-over'],
    ['POST', '/sessions/s/messages', { text: 'hi', internal: true }],
    ['GET', '/sessions/other'],
    ['GET', '/metrics'],
    ['GET', '/sessions/s/export'],
    ['GET', '/sessions/s/handoff'],
    ['DELETE', '/sessions/s'],
    ['PATCH', '/sessions/s', { mode: 'auto' }],
    ['POST', '/sessions/s/messages', { text: 'hi', author: 'operator' }],
    ['POST', `/sessions/s/actions/${actions[0].id}/approve`],
    ['POST', '/sessions/s/conclude', { outcome: 'fixed' }],
    ['POST', '/sessions/s/tokens', { name: 'bob' }],
  ]
  for (const [method, path, body] of forbidden)
    expect([method, path, (await request(method, path, body, token)).status]).toEqual([method, path, 403])
  await say(`approve ${actions[0].code}`, token)
  expect(effects).toEqual([])
})

test('a participant sees no code, argument, goal or cause, in the view or in the stream', async () => {
  const { request, say, token, url } = await withParticipant()
  const stream = await openStream(`${url}/v1/sessions/s/events?deltas=true`, { authorization: `Bearer ${token}` })
  await say('fail', token)
  await say('deploy', token)
  const { actions, seq } = (await request('GET', '/sessions/s')).body
  await expect.poll(() => stream.data().at(-1)?.seq).toBe(seq)
  const read = async (path: string) => JSON.stringify((await request('GET', path, undefined, token)).body)
  for (const seen of [stream.text(), await read('/sessions/s'), await read('/sessions/s/events')]) {
    expect(seen).toContain('deploy')
    expect(seen).not.toMatch(new RegExp(`secret-|"${actions[0].code}"|approve ${actions[0].code}`))
  }
})

test('a token ends when it expires, when it is altered, and with its session', async () => {
  const { request, token, clock, url, server } = await withParticipant({}, { expiresIn: '1h' })
  const status = async (which: string) => (await request('GET', '/sessions/s', undefined, which)).status
  expect([await status(token), await status(`${token}x`)]).toEqual([200, 401])

  const stream = await openStream(`${url}/v1/sessions/s/events`, { authorization: `Bearer ${token}` })
  await clock.advance('1h')
  await stream.ended
  expect(await status(token)).toBe(401)

  const lasting = await server.participantToken('s', { name: 'ann' })
  await request('DELETE', '/sessions/s')
  expect((await request('POST', '/sessions/s/messages', { text: 'hi' }, lasting)).status).toBe(401)
  await request('POST', '/sessions', { id: 's' })
  expect(await status(lasting)).toBe(401)
})

test('a participant is held to a rate, but can always stop', async () => {
  const { request, token, clock } = await withParticipant({ config: { server: { participantRequestsPerMinute: 2 } } })
  const send = async () => (await request('POST', '/sessions/s/messages', { text: 'hi' }, token)).status
  expect([await send(), await send(), await send()]).toEqual([200, 200, 429])
  expect((await request('POST', '/sessions/s/stop', {}, token)).status).toBe(200)
  await clock.advance('1m')
  expect(await send()).toBe(200)
})

test('only an operator is told why the store failed', async () => {
  const store = memoryStore()
  const { request, token } = await withParticipant({ store })
  store.append = () => Promise.reject(new Error('no room on /srv/secret-disk'))
  const send = (as?: string) => request('POST', '/sessions/s/messages', { text: 'hi' }, as)
  const [theirs, ours] = [await send(token), await send()]
  expect([theirs.status, theirs.body.error.code, ours.status]).toEqual([503, 'store_failed', 503])
  expect(theirs.body.error.message).not.toContain('secret-disk')
  expect(ours.body.error.message).toContain('secret-disk')
})

test("a participant cannot use up the server's streams", async () => {
  const { url, token } = await withParticipant()
  const open = (as = token) => openStream(`${url}/v1/sessions/s/events`, { authorization: `Bearer ${as}` })
  const streams = await Promise.all(Array.from({ length: 64 }, () => open()))
  expect(new Set(streams.map(({ status }) => status))).toEqual(new Set([200]))
  expect([(await open()).status, (await open(TOKEN)).status]).toEqual([429, 200])
  streams[0]?.close()
  await expect.poll(async () => (await open()).status).toBe(200)
})

test('a flood of readiness probes costs the store one write, and a later one sees a failure', async () => {
  const store = memoryStore()
  const { url, clock } = await serverFor({ store })
  const write = vi.spyOn(store, 'putRecords')
  const probe = async () => (await fetch(`${url}/v1/ready`)).status
  expect([await probe(), await probe(), await probe(), write.mock.calls.length]).toEqual([200, 200, 200, 1])
  write.mockRejectedValue(new Error('full'))
  await clock.advance('1s')
  expect(await probe()).toBe(503)
})
