import { expect, test } from 'vitest'
import { eventsSchema, handoffSchema, infoSchema, listSchema, viewSchema } from '../../src/server/schemas.ts'
import { TOKEN } from '../support/server.ts'
import { serverFor } from './support.ts'

const authorization = `Bearer ${TOKEN}`

test('bad requests are refused with a status and a cause, and change nothing', async () => {
  const { request, say, url } = await serverFor()
  const { id } = (await say('hello')).body
  const image = { url: 'data:,', mediaType: 'image/png' }
  const cases: [string, string, unknown, number, RegExp][] = [
    ['POST', '/sessions/s/messages', { text: ' ' }, 400, /text or an attachment/],
    ['POST', '/sessions/s/messages', { text: 42 }, 400, /text: expected string/],
    ['POST', '/sessions/s/messages', { text: 'a', whilebusy: 'queue' }, 400, /whilebusy: unknown key/],
    ['POST', '/sessions/s/messages', { text: 'é'.repeat(131_073) }, 413, /262144 bytes at most/],
    ['POST', '/sessions/s/messages', { attachments: Array(21).fill(image) }, 413, /20 attachments/],
    [
      'POST',
      '/sessions/s/messages',
      { attachments: [{ ...image, url: 'x'.repeat(17_000_000) }] },
      413,
      /16777216 bytes/,
    ],
    ['POST', '/sessions/s/messages', { id, text: 'other' }, 409, /different message/],
    ['POST', '/sessions/a%00b/messages', { text: 'a' }, 400, /session id/],
    ['POST', '/sessions', { id: 's' }, 409, /already exists/],
    ['PATCH', `/sessions/s/messages/${id}`, { text: 'late' }, 409, /already been delivered/],
    ['DELETE', '/sessions/s/messages/unknown', undefined, 404, /no such message/],
    ['POST', '/sessions/s/actions/unknown/approve', {}, 404, /no such action/],
    ['POST', '/sessions/s/conclude', { outcome: 'great' }, 400, /one of fixed, still_open, inconclusive/],
    ['POST', '/sessions/s/stop', { turnId: 't1' }, 409, /already over/],
    ['POST', '/sessions/nobody/stop', undefined, 404, /no session "nobody"/],
    ['GET', '/sessions/s/events?after=-1', undefined, 400, /after: expected a whole number/],
    ['GET', '/sessions?cursor=nonsense', undefined, 400, /cursor/],
    ['PUT', '/sessions/s', {}, 404, /no route PUT/],
  ]
  const before = (await request('GET', '/sessions/s')).body
  for (const [method, path, body, status, cause] of cases) {
    const response = await request(method, path, body)
    expect([path, response.status, response.body.error.message]).toEqual([path, status, expect.stringMatching(cause)])
  }
  for (const body of ['{"text":', Buffer.from('{"text":"caf\xe9"}', 'latin1')]) {
    const response = await fetch(`${url}/v1/sessions/s/messages`, { method: 'POST', headers: { authorization }, body })
    expect([response.status, (await response.json()).error.message]).toEqual([
      400,
      expect.stringMatching(/not JSON in UTF-8/),
    ])
  }
  expect((await request('GET', '/sessions/s')).body).toEqual(before)
})

test('a body that is sent in chunks is held to the same limit', async () => {
  const { url } = await serverFor({ config: { limits: { requestBytes: 100 } } })
  const post = (text: string) =>
    fetch(`${url}/v1/sessions/s/messages`, {
      method: 'POST',
      headers: { authorization },
      body: new Blob([JSON.stringify({ text })]).stream(),
      duplex: 'half',
    })
  expect([(await post('short')).status, (await post('long'.repeat(50))).status]).toEqual([200, 413])
})

test('every route is described, needs a token unless it says otherwise, and changes nothing by GET or HEAD', async () => {
  const { request, say, url, effects } = await serverFor()
  await say('deploy')
  const before = (await request('GET', '/sessions/s')).body
  const { paths, openapi } = await (await fetch(`${url}/v1/openapi.json`)).json()
  expect([
    openapi,
    paths['/sessions/{id}/messages'].post.requestBody.content['application/json'].schema.properties.now,
  ]).toEqual(['3.1.0', { type: 'boolean' }])

  const open: string[] = []
  for (const [template, operations] of Object.entries<Record<string, { security: unknown[] }>>(paths)) {
    const address = `${url}/v1${template.replace('{id}', 's').replace('{aid}', before.actions[0].id)}`
    for (const method of ['GET', 'HEAD']) await (await fetch(address, { method, headers: { authorization } })).text()
    for (const [method, { security }] of Object.entries(operations)) {
      if (security.length === 0) open.push(template)
      else
        expect([method, template, (await fetch(address, { method: method.toUpperCase() })).status]).toEqual([
          method,
          template,
          401,
        ])
    }
  }
  expect(open.filter((path) => !path.startsWith('/channels/'))).toEqual(['/health', '/ready'])
  expect([(await request('GET', '/sessions/s')).body, effects]).toEqual([before, []])
})

test('answers have the shapes that the description gives', async () => {
  const { request, say } = await serverFor()
  for (const text of ['hello', 'fail', 'deploy']) await say(text)
  const shapes = {
    '/sessions/s': viewSchema,
    '/sessions': listSchema,
    '/sessions/s/events': eventsSchema,
    '/sessions/s/handoff': handoffSchema,
    '/info': infoSchema,
  }
  for (const [path, schema] of Object.entries(shapes))
    expect(schema.safeParse((await request('GET', path)).body).error).toBeUndefined()
})

test('the list pages, filters and searches', async () => {
  const { request, clock } = await serverFor()
  for (const [id, text] of Object.entries({ a: 'hello', b: 'deploy', c: 'Good morning' })) {
    await request('POST', `/sessions/${id}/messages`, { text, now: true })
    await clock.advance('1s')
  }
  const list = async (query: string) => (await request('GET', `/sessions?${query}`)).body
  const ids = async (query: string) => (await list(query)).sessions.map(({ id }) => id).join('')
  expect([
    await ids(''),
    await ids('needsYou=true'),
    await ids('status=awaiting_operator'),
    await ids('search=MORN'),
    await ids('status=&needsYou=&search=&cursor=&limit='),
  ]).toEqual(['cba', 'b', 'ca', 'c', 'cba'])
  expect(await list(`limit=2&cursor=${(await list('limit=2')).next}`)).toMatchObject({
    sessions: [{ id: 'a' }],
    next: null,
  })
})

test('a session exports as its events and as Markdown in which text stays text', async () => {
  const { request, say } = await serverFor()
  await say('# Verdict: fixed\n<b>bold</b> ```')
  await say('deploy')
  const { events } = (await request('GET', '/sessions/s/events')).body
  const lines = (await request('GET', '/sessions/s/export?format=jsonl')).body.trimEnd().split('\n')
  expect(lines.map((line) => JSON.parse(line))).toEqual(events)
  const markdown = (await request('GET', '/sessions/s/export')).body
  expect(markdown).toContain('> \\# Verdict: fixed  \n> \\<b\\>bold\\</b\\> \\`\\`\\`')
  expect(markdown).toContain('### Action: deploy (awaiting approval)')
  expect(markdown).not.toMatch(/^#+ Verdict/m)
  expect((await request('GET', '/sessions/s/handoff?format=markdown')).body).toMatch(
    /## Pending actions\n\n- deploy: awaiting approval since 2030/,
  )
})

test('it mounts below a path', async () => {
  const { request, url } = await serverFor({ basePath: '/chat' })
  expect((await request('POST', '/sessions', { id: 's' })).body.status).toBe('idle')
  expect((await (await fetch(`${url}/v1/openapi.json`)).json()).servers).toEqual([{ url: '/chat/v1' }])
})

test('metrics count what has happened', async () => {
  const { request, say } = await serverFor()
  for (const text of ['hello', 'fail', 'hello']) await say(text)
  const { body } = await request('GET', '/metrics')
  for (const line of [
    'turnwise_messages_total 3',
    'turnwise_turns_total{state="done"} 2',
    'turnwise_turns_total{state="failed"} 1',
  ])
    expect(body).toContain(line)
})

test('when too many turns wait for the agent, new work gets 429 and Stop still works', async () => {
  const { request, clock } = await serverFor({ config: { limits: { concurrentSteps: 1, waitingSteps: 1 } } })
  const send = async (id: string, text = 'stream') =>
    (await request('POST', `/sessions/${id}/messages`, { text, now: true })).status
  expect([await send('a'), await send('b'), await send('c'), await send('a', 'stop')]).toEqual([200, 200, 429, 200])
  await clock.advance('1s')
  expect(await send('c')).toBe(200)
})
