import { expect, test } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { createServer, type SignedIn } from '../../src/server/index.ts'
import { scriptedAgent } from '../../src/testing/index.ts'
import { testRuntime } from '../support/runtime.ts'
import { testServer } from '../support/server.ts'
import { openStream, serverFor } from './support.ts'

const USERS: Record<string, SignedIn> = {
  pat: { id: '1', name: 'Pat', role: 'participant', timeZone: 'Asia/Tokyo' },
  namesake: { id: '2', name: 'Pat', role: 'participant' },
  ann: { id: '1', name: 'Ann', role: 'operator' },
  vendor: { id: '3', name: 'Vic', role: 'operator', mayEnter: ({ metadata }) => metadata.brand === 'acme' },
}

const clientOf = (url: string, cookie: string) =>
  createClient({ url, fetch: (to, init) => fetch(to, { ...init, headers: { ...init.headers, cookie } }) })

async function shop(options: Parameters<typeof serverFor>[0] = {}) {
  const users = { ...USERS }
  const server = await serverFor({ ...options, authenticate: (request) => users[request.headers.get('cookie')] })
  const as = (cookie: string) => clientOf(server.url, cookie)
  const ids = async (cookie: string, query = {}) => (await as(cookie).list(query)).sessions.map(({ id }) => id).sort()
  const stream = (cookie: string, path: string) => openStream(`${server.url}/v1${path}`, { cookie, authorization: '' })
  return { ...server, users, as, ids, stream }
}

test('a customer opens, enters and lists only sessions of their own, whatever their name', async () => {
  const { as, ids, runtime } = await shop()
  await as('pat').send('a', { text: 'mine' })
  await as('pat').create({ id: 'b', title: 'Also mine' })
  await runtime.create({ id: 'c', owner: '2' })
  await runtime.create({ id: 'd' })
  expect([await ids('pat'), await ids('namesake'), await ids('ann')]).toEqual([['a', 'b'], ['c'], ['a', 'b', 'c', 'd']])
  expect((await runtime.view('a')).owner).toEqual({ id: '1', name: 'Pat' })
  for (const id of ['a', 'd']) {
    await expect(as('namesake').view(id)).rejects.toThrow('may not enter')
    await expect(as('namesake').send(id, { text: 'hi' })).rejects.toThrow('may not enter')
  }
  await expect(as('pat').create({ mode: 'auto' })).rejects.toThrow('no more than an id and a title')
  await expect(as('pat').create({ owner: '2' })).rejects.toThrow('no more than an id and a title')
  await expect(as('pat').list({ owner: '2' })).rejects.toThrow('your own sessions')
  await expect(as('pat').view('unused')).rejects.toThrow('no session')
  await expect(as('nobody').info()).rejects.toMatchObject({ code: 'unauthorized' })
})

test("an operator's session is not the customer's who has the same id, and no sign-in makes the first operator", async () => {
  const { as, ids, runtime, users } = await shop()
  await runtime.create({ id: 'a', owner: USERS.ann })
  await expect(as('pat').view('a')).rejects.toThrow('may not enter')
  expect(await ids('pat')).toEqual([])
  await expect(as('pat').create({ id: `ask-${'0'.repeat(20)}` })).rejects.toThrow('may not open')
  users.admin = { name: 'operator', role: 'operator' }
  await expect(as('admin').createOperator({ name: 'eve' })).rejects.toThrow('Only the first operator')
})

test('mayEnter keeps an operator to the tokens of their sessions', async () => {
  const { as, runtime } = await shop()
  await runtime.create({ id: 'a', metadata: { brand: 'acme' } })
  await runtime.create({ id: 'b' })
  const [ours, theirs] = [
    await runtime.createToken('a', { name: 'pat' }),
    await runtime.createToken('b', { name: 'kim' }),
  ]
  expect(await as('vendor').tokens()).toMatchObject([{ id: ours.id }])
  for (const id of [theirs.id, 'operator']) await expect(as('vendor').revokeToken(id)).rejects.toThrow('no such token')
  await as('vendor').revokeToken(ours.id)
})

test('of two customers who open the same id at once, one gets it', async () => {
  const { as, runtime } = await shop()
  const sent = await Promise.allSettled(['pat', 'namesake'].map((who) => as(who).send('a', { text: who })))
  expect(sent.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected'])
  expect((await runtime.view('a')).messages).toHaveLength(1)
})

test("a customer's list tells nothing of what is for operators, not even by what it matches", async () => {
  const { as, ids, runtime } = await shop()
  await runtime.create({ id: 'a', title: 'Socks', owner: '1', goal: 'suspect', assignee: 'x', metadata: { risk: 9 } })
  expect(JSON.stringify(await as('pat').list())).not.toMatch(/suspect|\brisk\b|"x"/)
  expect([await ids('pat', { search: 'suspect' }), await ids('pat', { search: 'socks' })]).toEqual([[], ['a']])
  for (const query of [{ metadata: { risk: 9 } }, { assignee: 'x' }, { assignee: null }])
    await expect(as('pat').list(query)).rejects.toMatchObject({ code: 'forbidden' })
})

test("a participant's token lists its one session, and not a namesake's", async () => {
  const { runtime, url } = await shop()
  for (const id of ['a', 'b']) await runtime.create({ id, owner: 'pat' })
  const { token } = await runtime.createToken('a', { name: 'pat' })
  expect((await createClient({ url, token }).list()).sessions).toMatchObject([{ id: 'a' }])
})

test('the list filters by owner, assignee and metadata, and an update changes only the keys that it names', async () => {
  const { as, ids } = await shop()
  await as('ann').create({ id: 'a', owner: '1', metadata: { plan: 'pro', order: 7, old: true } })
  await as('ann').create({ id: 'b', assignee: { id: '1', name: 'Ann' }, metadata: { plan: 'free' } })
  const { metadata } = await as('ann').update('a', { metadata: { order: 8, old: null } })
  expect(metadata).toEqual({ plan: 'pro', order: 8 })
  const queries = [{ owner: '1' }, { assignee: '1' }, { assignee: null }, { metadata: { plan: 'pro', order: 8 } }]
  expect(await Promise.all(queries.map((query) => ids('ann', query)))).toEqual([['a'], ['b'], ['a'], ['a']])
  await expect(as('ann').update('a', { metadata: { blob: 'x'.repeat(5000) } })).rejects.toThrow('4000 characters')
  expect(await as('ann').restart('a')).toMatchObject({ owner: { id: '1' }, metadata })
})

test('mayEnter decides for sessions, pages of the list, and its stream', async () => {
  const { as, runtime, stream } = await shop()
  const changes = await stream('vendor', '/sessions')
  for (const id of ['a', 'b', 'c', 'd', 'e', 'f'])
    await runtime.create({ id, metadata: { brand: id < 'c' ? 'acme' : 'other' } })
  const page = await as('vendor').list({ limit: 1 })
  expect(page.sessions).toMatchObject([{ id: 'b' }])
  expect(await as('vendor').list({ limit: 1, cursor: page.next })).toMatchObject({
    sessions: [{ id: 'a' }],
    next: null,
  })
  await expect(as('vendor').takeOver('c')).rejects.toThrow('may not enter')
  await expect(as('vendor').create({ id: 'g' })).rejects.toThrow('may not open')
  await runtime.delete('c')
  await runtime.delete('a')
  await expect.poll(() => changes.data().at(-1)).toEqual({ type: 'deleted', id: 'a' })
  expect(changes.text()).not.toMatch(/"[c-f]"/)
})

test("mayEnter can let a customer into another's session, and keep them from opening one", async () => {
  const { users, as, runtime } = await shop()
  users.pat = { ...USERS.pat, mayEnter: ({ isNew }) => !isNew }
  await runtime.create({ id: 'a', owner: '2' })
  await as('namesake').send('a', { text: 'one' })
  await as('pat').send('a', { text: 'two' })
  expect((await as('pat').view('a')).messages.map(({ author }) => author)).toEqual(['Pat', 'Pat (2)'])
  await expect(as('pat').send('b', { text: 'hi' })).rejects.toThrow('may not enter')
  await expect(as('pat').create()).rejects.toThrow('may not open')
})

test('a stream ends soon after its reader signs out or loses the session', async () => {
  const { as, users, runtime, stream, clock } = await shop()
  await as('pat').create({ id: 'a' })
  await as('namesake').create({ id: 'b' })
  const streams = [await stream('pat', '/sessions/a/events'), await stream('namesake', '/sessions/b/events')]
  const lasting = await stream('ann', '/sessions/a/events')
  delete users.pat
  await runtime.update('b', { owner: null })
  await clock.advance('30s')
  await Promise.all(streams.map(({ ended }) => ended))
  await runtime.update('a', { title: 'Still read' })
  await expect.poll(lasting.text).toContain('Still read')
})

test('steps and tools are told whose turn it is, also when staff approve', async () => {
  const told = []
  const tell =
    (where: string) =>
    (_, { person, metadata }) =>
      told.push([where, person, metadata]) && 'refund'
  const agent = scriptedAgent(
    [
      (step) => {
        told.push(['step', step.person, step.metadata, step.timeZone])
        step.propose('refund')
      },
      'Done.',
    ],
    { tools: { refund: { gate: 'approve', describe: tell('describe'), run: tell('run') } } },
  )
  const { url, runtime } = await testServer({ agent, authenticate: (request) => USERS[request.headers.get('cookie')] })
  await runtime.create({ id: 'a', owner: '1', metadata: { plan: 'pro' } })
  await clientOf(url, 'pat').send('a', { text: 'refund', now: true })
  await runtime.settled('a')
  await clientOf(url, 'ann').approve('a', (await runtime.view('a')).actions[0].id)
  await runtime.settled('a')
  const whose = [USERS.pat, { plan: 'pro' }]
  expect(told).toEqual([
    ['step', ...whose, 'Asia/Tokyo'],
    ['describe', ...whose],
    ['describe', ...whose],
    ['run', ...whose],
  ])
})

test('a step knows of a participant who has yet to speak, by their token or as the owner', async () => {
  const told = []
  const agent = { name: 'host', step: ({ people }) => told.push(people.map(({ name, role }) => `${name}, ${role}`)) }
  const { runtime } = await testRuntime({ agent })
  await runtime.create({ id: 'a', owner: 'pat' })
  await runtime.create({ id: 'b' })
  await runtime.createToken('b', { name: 'kim' })
  for (const id of ['a', 'b']) {
    await runtime.send(id, { text: 'hello', now: true })
    await runtime.settled(id)
  }
  expect(told).toEqual([
    ['operator, operator', 'pat, participant'],
    ['kim, participant', 'operator, operator'],
  ])
})

test("a listed page may send its cookies, and another page's request is refused", async () => {
  const origin = 'https://shop.example.com'
  const { url } = await shop({ config: { server: { origins: [origin] } } })
  const from = (page: string) =>
    fetch(`${url}/v1/sessions`, { method: 'POST', headers: { origin: page, cookie: 'pat' } })
  expect((await from(origin)).headers.get('access-control-allow-credentials')).toBe('true')
  expect((await from('https://other.example.com')).status).toBe(403)
})

test('a server needs a token or a sign-in, and a malformed person is nobody', async () => {
  const { runtime } = await testRuntime({ agent: scriptedAgent([]) })
  expect(() => createServer({ runtime })).toThrow('at least 16 characters')
  const { token } = await runtime.createOperator({ name: 'annika' })
  expect(() => createServer({ runtime, token })).toThrow('a secret of its own')
  const server = createServer({ runtime, authenticate: () => ({ name: 'Eve', role: 'admin' }) })
  const response = await server.fetch(new Request('http://localhost/v1/sessions'))
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining('role')])
})
