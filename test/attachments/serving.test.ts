import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import type { Attachment, Store } from '../../src/index.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { serverFor } from '../server/support.ts'
import { tempDir } from '../support/runtime.ts'
import { TOKEN } from '../support/server.ts'
import { run } from '../terminal/cli.ts'
import { photo, sha256 } from './support.ts'

const cat = photo('cat.jpg', 300_000)
const dog = photo('dog.jpg')

async function serverWith(attachments: Attachment[], options: Parameters<typeof serverFor>[0] = {}) {
  const server = await serverFor(options)
  await server.runtime.send('s', { id: 'm', attachments })
  await server.runtime.send('other', { id: 'm', attachments: [dog.attachment] })
  const [{ url: path }] = (await server.runtime.view('s')).messages[0].attachments
  const get = (token = TOKEN, at = path, method = 'GET') =>
    fetch(`${server.url}${at}`, { method, headers: { authorization: `Bearer ${token}` } })
  const tokenFor = (sessionId: string) => server.server.participantToken(sessionId, { name: 'ann' })
  return { ...server, path, get, tokenFor }
}

test("the session's readers can fetch a view's address, and nobody else", async () => {
  const { get, tokenFor, request } = await serverWith([cat.attachment], { basePath: '/chat' })
  for (const token of [TOKEN, await tokenFor('s')]) expect(sha256(await (await get(token)).bytes())).toBe(cat.hash)
  const asker = (await request('POST', '/askers', { name: 'ci' })).body.token
  const refused = await Promise.all(['', 'a-guess', await tokenFor('other'), asker].map((token) => get(token)))
  expect(refused.map(({ status }) => status)).toEqual([401, 401, 403, 403])
})

test.each([
  `/v1/sessions/s/messages/m/attachments/${dog.hash}`,
  `/v1/sessions/s/messages/unknown/attachments/${cat.hash}`,
  `/v1/sessions/unknown/messages/m/attachments/${cat.hash}`,
  '/v1/sessions/s/messages/m/attachments/cat.jpg',
  '/v1/sessions/s/messages/%00/attachments/%E0',
])('%s is not found', async (path) => {
  const { get } = await serverWith([cat.attachment])
  expect((await get(TOKEN, path)).status).toBe(404)
})

test('what the view hides from a participant, they can neither fetch nor send on', async () => {
  const inner = memoryStore()
  const read: Store['read'] = async (...range) =>
    (await inner.read(...range)).map((event) =>
      event.type === 'message_received' ? { ...event, control: 'note' } : event,
    )
  const { get, tokenFor, request, path } = await serverWith([cat.attachment], { store: { ...inner, read } })
  const token = await tokenFor('s')
  expect((await request('GET', '/sessions/s', undefined, token)).body.messages).toEqual([])
  const sentOn = await request(
    'POST',
    '/sessions/s/messages',
    { attachments: [{ url: path, mediaType: 'a/b' }] },
    token,
  )
  expect([(await get()).status, (await get(token)).status, sentOn.status]).toEqual([200, 404, 400])
})

test('a withdrawn message stays in the record with its attachment, and deleting the session ends that', async () => {
  const { runtime, get } = await serverWith([cat.attachment])
  await runtime.withdraw('s', 'm')
  expect((await get()).status).toBe(200)
  await runtime.delete('s')
  await runtime.send('s', { id: 'm', text: 'another session' })
  expect((await get()).status).toBe(404)
})

test.each([
  ['image/png', 'image/png'],
  ['Text/Plain; charset=utf-7', 'text/plain'],
  ['text/html', 'application/octet-stream'],
  ['image/svg+xml', 'application/octet-stream'],
  ['video/x+xml', 'application/octet-stream'],
  ['image/png, text/html', 'application/octet-stream'],
  ['text/javascript', 'application/octet-stream'],
  ['图片', 'application/octet-stream'],
])('%s is served as %s, to be saved and never run', async (mediaType, served) => {
  const { get } = await serverWith([{ url: 'data:,<script>', mediaType, name: 'é"\r\n\'\ud83d.html' }])
  for (const method of ['GET', 'HEAD']) {
    expect(Object.fromEntries((await get(TOKEN, undefined, method)).headers)).toMatchObject({
      'content-type': served,
      'content-length': '8',
      'content-disposition': "attachment; filename*=UTF-8''%C3%A9%22%0D%0A%27%EF%BF%BD.html",
      'content-security-policy': "sandbox; default-src 'none'",
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    })
  }
})

test('downloads that stall hold bounded memory, shut out no message, and are cut off', async () => {
  const config = { limits: { requestBytes: 450_000 } }
  const { server, path, clock, say, get } = await serverWith([cat.attachment], { config })
  const begin = () =>
    server.fetch(new Request(`http://localhost${path}`, { headers: { authorization: `Bearer ${TOKEN}` } }))
  const stalled = await Promise.all(Array.from({ length: 24 }, begin))
  expect([(await begin()).status, (await say('x'.repeat(100_000))).status]).toEqual([429, 200])
  await stalled[0].body?.cancel()
  expect(sha256(await (await begin()).bytes())).toBe(cat.hash)
  expect([(await begin()).status, (await begin()).status]).toEqual([200, 429])
  await clock.advance('2m')
  await expect(stalled[1].bytes()).rejects.toThrow(/stalled/)
  expect((await get()).status).toBe(200)
})

test('the client reads an attachment, and takes its token to no other address', async () => {
  const link = { url: '/v1/sessions/other', mediaType: 'image/png' }
  const empty = { url: 'data:,', mediaType: 'text/plain' }
  const { url, tokenFor } = await serverWith([cat.attachment, empty, link], { basePath: '/chat' })
  const client = createClient({ url, token: await tokenFor('s') })
  const [held, nothing, elsewhere] = (await client.view('s')).messages[0].attachments
  expect(sha256(await client.readAttachment('s', 'm', held))).toBe(cat.hash)
  expect(await client.readAttachment('s', 'm', nothing)).toHaveLength(0)
  await expect(client.readAttachment('s', 'm', elsewhere)).rejects.toMatchObject({ code: 'invalid_input' })
  await expect(client.readAttachment('s', 'x', held)).rejects.toMatchObject({ code: 'not_found' })
})

test('an export of the log stands alone', async () => {
  const { runtime, url } = await serverWith([cat.attachment])
  await runtime.stop('s')
  await runtime.release('s', 'm')
  const { stdout } = await run(['export', 's', '--json'], { url })
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(events).toHaveLength((await runtime.log('s')).length)
  expect(events.flatMap((event) => (event.message ?? event).attachments ?? [])).toMatchObject([
    cat.attachment,
    cat.attachment,
  ])
})

test('the terminal saves attachments inside the folder, and overwrites nothing', async () => {
  const { url, runtime } = await serverWith([{ ...cat.attachment, name: '../../.profile' }, dog.attachment])
  await runtime.stop('s')
  const dir = tempDir()
  const { code, stderr } = await run(['chat', '-s', 's'], { url, dir, input: '/save\n/save #1\n' })
  const saved = readdirSync(join(dir, 'attachments')).map((name) => [
    name,
    sha256(readFileSync(join(dir, 'attachments', name))),
  ])
  expect(saved).toEqual([
    ['1-1-.._.._.profile', cat.hash],
    ['1-2-dog.jpg', dog.hash],
  ])
  expect(code).toBe(1)
  expect(stderr).toMatch(/already exists/)
})
