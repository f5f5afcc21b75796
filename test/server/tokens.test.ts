import { createHmac } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { memoryStore, scriptedAgent } from '../../src/testing/index.ts'
import { newDatabase } from '../support/database.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { TOKEN, testServer } from '../support/server.ts'
import { openStream, serverFor } from './support.ts'

const bearer = (token: string) => ({ authorization: `Bearer ${token}` })

/** A token as format 1's release issued them. */
function signed(claims: object) {
  const head = `tw1.${Buffer.from(JSON.stringify(claims)).toString('base64url')}`
  return `${head}.${createHmac('sha256', TOKEN).update(head).digest('base64url')}`
}

async function desk(options: Parameters<typeof serverFor>[0] = {}) {
  const server = await serverFor(options)
  const first = createClient({ url: server.url, token: TOKEN })
  await first.create({ id: 's' })
  const status = async (token: string) => (await server.request('GET', '/info', undefined, token)).status
  return { ...server, first, status, as: ({ token }: { token: string }) => createClient({ url: server.url, token }) }
}

test('the record says which operator approved, stopped and concluded', async () => {
  const { first, as, say, clock } = await desk()
  const annika = as(await first.createOperator({ name: 'annika', personId: 'staff-1', timeZone: 'Europe/Berlin' }))
  const bob = as(await first.createOperator({ name: 'bob' }))
  await say('deploy')
  await annika.approve('s', (await annika.view('s')).actions[0].id)
  await clock.settle()
  await bob.stop('s')
  await annika.conclude('s', { outcome: 'fixed' })
  expect(await first.view('s')).toMatchObject({
    actions: [{ passed: { by: 'annika' } }],
    verdict: { by: 'annika' },
    people: [
      { id: 'staff-1', name: 'annika', role: 'operator', timeZone: 'Europe/Berlin' },
      { id: 'bob', name: 'bob' },
    ],
  })
  expect(await first.log('s')).toContainEqual(expect.objectContaining({ type: 'session_stopped', by: 'bob' }))
})

test("nobody writes under another's name", async () => {
  const { first, as } = await desk()
  const annika = as(await first.createOperator({ name: 'annika' }))
  await expect(annika.send('s', { text: 'hi', author: 'bob' })).rejects.toThrow('Only the first operator')
  await expect(annika.createOperator({ name: 'bob' })).rejects.toThrow('Only the first operator')
  await expect(first.send('s', { text: 'hi', author: 'annika' })).rejects.toThrow("somebody's own name")
  await expect(first.createOperator({ name: 'operator' })).rejects.toThrow('other than')
  await expect(first.createOperator({ name: 'eve', personId: 'operator' })).rejects.toThrow('other than')
  await expect(first.createOperator({ name: 'annika', personId: 'another' })).rejects.toThrow('belongs to')

  await annika.send('s', { text: 'one' })
  await as(await first.createToken('s', { name: 'annika' })).send('s', { text: 'two' })
  await as(await first.createOperator({ name: 'annika' })).send('s', { text: 'three' })
  await first.send('s', { text: 'four', author: 'zoe' })
  expect((await first.view('s')).messages).toMatchObject([
    { author: 'annika', role: 'operator' },
    { author: 'annika (2)', role: 'participant' },
    { author: 'annika', role: 'operator' },
    { author: 'zoe', relayedBy: 'operator' },
  ])
})

test("an operator cannot get a token in a customer's name, or put words in their message", async () => {
  const { first, as } = await desk()
  const ben = as(await first.createOperator({ name: 'ben' }))
  const { id } = await as(await ben.createToken('s', { name: 'pat' })).send('s', { text: 'hello' })
  expect(await first.log('s')).toContainEqual(expect.objectContaining({ type: 'person_joined', invitedBy: 'ben' }))
  await expect(ben.createToken('s', { name: 'pat' })).rejects.toThrow('Only the first operator')
  for (const operator of [ben, first])
    await expect(operator.edit('s', id, { text: 'I agree' })).rejects.toThrow("somebody's own name")
  await first.edit('s', (await first.send('s', { text: 'tpyo', author: 'zoe' })).id, { text: 'typo' })
})

test("only its holder or the first operator gives a session back, and an asker doesn't pass for an operator", async () => {
  const { first, as } = await desk()
  const annika = as(await first.createOperator({ name: 'annika' }))
  const ben = as(await first.createOperator({ name: 'ben' }))
  await annika.takeOver('s')
  await expect(ben.giveBack('s')).rejects.toThrow('that you took over')
  await first.giveBack('s')
  await annika.request('POST', '/asks', { key: 'k', text: 'Ship?' })
  const namesake = as(await ben.createAsker({ name: 'annika' }))
  await expect(namesake.request('GET', '/asks/k')).rejects.toMatchObject({ code: 'not_found' })
})

test('a token that is revoked while its request is still arriving does nothing', async () => {
  const { first, server } = await desk()
  const ben = await first.createOperator({ name: 'ben' })
  const body = new ReadableStream(
    {
      async pull(controller) {
        await first.revokeToken(ben.id)
        controller.enqueue(Buffer.from('{"text":"late"}'))
        controller.close()
      },
    },
    { highWaterMark: 0 },
  )
  const init = { method: 'POST', headers: bearer(ben.token), body, duplex: 'half' }
  expect((await server.fetch(new Request('http://localhost/v1/sessions/s/messages', init))).status).toBe(401)
  expect((await first.view('s')).messages).toEqual([])
})

test('a token is revoked alone, which ends its streams and its waits', async () => {
  const { first, as, url, status, request } = await desk()
  const issued = [
    await first.createOperator({ name: 'annika' }),
    await first.createToken('s', { name: 'pat' }),
    await first.createAsker({ name: 'ci' }),
  ]
  const kept = await first.createOperator({ name: 'annika' })
  const [annika, pat, ci] = issued
  expect((await first.tokens()).map(({ id }) => id).sort()).toEqual(
    [...issued, kept, { id: 'operator' }].map(({ id }) => id).sort(),
  )
  expect(await first.tokens({ sessionId: 's' })).toMatchObject([{ id: pat.id, name: 'pat', issuedBy: 'operator' }])
  expect((await first.operators()).map(({ name }) => name)).toEqual(['operator', 'annika'])

  const streams = [
    await openStream(`${url}/v1/sessions`, bearer(annika.token)),
    await openStream(`${url}/v1/sessions/s/events`, bearer(annika.token)),
    await openStream(`${url}/v1/sessions/s/events`, bearer(pat.token)),
  ]
  const lasting = await openStream(`${url}/v1/sessions/s/events`, bearer(kept.token))
  await request('POST', '/asks', { key: 'k', text: 'Ship?' }, ci.token)
  const wait = request('GET', '/asks/k?wait=40s', undefined, ci.token)
  for (const { id } of issued) await as(kept).revokeToken(id)

  await Promise.all(streams.map(({ ended }) => ended))
  expect((await wait).status).toBe(401)
  expect(await Promise.all([...issued, kept].map(({ token }) => status(token)))).toEqual([401, 401, 401, 200])
  await first.send('s', { text: 'still here' })
  await expect.poll(lasting.text).toContain('still here')
  await expect(first.revokeToken(pat.id)).rejects.toThrow('no such token')
})

test('the store never holds a token, and drops those that have expired', async () => {
  const path = join(tempDir(), 'desk.db')
  const store = sqliteStore(path)
  const { first, clock, close } = await desk({ store })
  const brief = await first.createToken('s', { name: 'pat', expiresIn: '1m' })
  await clock.advance('2h')
  const annika = await first.createOperator({ name: 'annika' })
  expect((await store.records('tokens')).map(({ key }) => key)).toEqual([annika.id])
  await first.revokeToken('operator')
  await close()
  const file = readFileSync(path, 'latin1')
  expect(file).toContain(annika.id)
  for (const token of [TOKEN, brief.token, annika.token]) expect(file).not.toContain(token)
})

test('a signed token keeps working, and can be revoked from its first use on', async () => {
  const store = memoryStore()
  const { first, status, as, close } = await desk({ store })
  const [{ salt }] = await first.log('s')
  const [pat, kim] = ['pat', 'kim'].map((name) => signed({ kind: 'participant', sessionId: 's', salt, name }))
  await as({ token: pat }).send('s', { text: 'hello' })
  expect(await status(signed({ kind: 'asker', name: 'ci' }))).toBe(200)
  expect(await status(signed({ kind: 'asker', name: 'ci', expiresMs: 1 }))).toBe(401)
  expect(await status(`${pat.split('.', 2).join('.')}.${kim.split('.')[2]}`)).toBe(401)

  const listed = (await first.tokens()).find(({ name }) => name === 'pat')
  await first.revokeToken(listed.id)
  await close()
  const again = await serverFor({ store })
  const statuses = [pat, kim].map(async (token) => (await again.request('GET', '/sessions/s', undefined, token)).status)
  expect(await Promise.all(statuses)).toEqual([401, 200])
})

test("the first operator's token can be revoked, and takes with it only what it signed", async () => {
  const store = memoryStore()
  const { first, as, status, url, close } = await desk({ store })
  const annika = await first.createOperator({ name: 'annika' })
  const stream = await openStream(`${url}/v1/sessions`)
  await status(signed({ kind: 'asker', name: 'ci' }))
  await as(annika).revokeToken('operator')
  expect(await as(annika).tokens()).toMatchObject([{ name: 'annika' }])
  await stream.ended
  const tokens = [TOKEN, signed({ kind: 'asker', name: 'ci' }), annika.token]
  expect(await Promise.all(tokens.map(status))).toEqual([401, 401, 200])
  await close()
  expect((await (await serverFor({ store })).request('GET', '/info')).status).toBe(401)
})

test('only the first operator links an account, and a named operator is found by name', async () => {
  const { first, as } = await desk()
  const annika = as(await first.createOperator({ name: 'annika', personId: 'staff-1' }))
  const account = { channel: 'google-chat', account: 'users/123' }
  await expect(annika.link(account, { name: 'annika', role: 'operator' })).rejects.toThrow('Only the first operator')
  await first.link(account, { name: 'annika', role: 'operator' })
  expect(await annika.links()).toEqual([{ ...account, person: { id: 'staff-1', name: 'annika', role: 'operator' } }])
  await annika.unlink(account)
  expect(await first.links()).toEqual([])
})

describe.skipIf(!programs.initdb)('two servers on PostgreSQL', () => {
  test('a token from one works on the other, and ends there as it is revoked', async () => {
    const database = await newDatabase()
    const [one, other] = [
      await testServer({ agent: scriptedAgent([]), store: postgresStore(database) }),
      await testServer({ agent: scriptedAgent([]), store: postgresStore(database) }),
    ]
    const { id, token } = await one.runtime.createOperator({ name: 'annika' })
    const stream = await openStream(`${other.url}/v1/sessions`, bearer(token))
    expect(stream.status).toBe(200)
    await one.runtime.revokeToken(id)
    expect((await other.request('GET', '/info', undefined, token)).status).toBe(401)
    await stream.ended
  })
})
