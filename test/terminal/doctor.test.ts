import { once } from 'node:events'
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { hasBubblewrap } from '../sandbox/support.ts'
import { newDatabase } from '../support/database.ts'
import { query } from '../support/postgres.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { spawnServer, TOKEN } from '../support/server.ts'
import { run } from './cli.ts'

async function doctor(dir: string, args: string[] = [], env = {}) {
  const { code, stdout } = await run(['doctor', '--json', ...args], { dir, env })
  const findings = JSON.parse(stdout).map(({ subject, state, message }) => [subject, `${state}: ${message}`])
  return { code, ...Object.fromEntries(findings) }
}

function folderWith(config: object) {
  const dir = tempDir()
  writeFileSync(join(dir, 'turnwise.json'), JSON.stringify({ server: { port: 0 }, ...config }))
  return dir
}

const contentsOf = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => {
    const path = join(dir, name)
    return [name, statSync(path).isFile() && readFileSync(path, 'base64')]
  })

/** An OpenAI-compatible model that takes one key, and quotes a wrong one back. */
async function mockModel() {
  const server = createServer((request, response) => {
    const { authorization } = request.headers
    const isRight = authorization === 'Bearer right-key'
    const reply = { choices: [{ message: { role: 'assistant', content: 'ok' }, finish_reason: 'stop' }] }
    response.writeHead(isRight ? 200 : 401, { 'content-type': 'application/json' })
    response.end(JSON.stringify(isRight ? reply : { error: { message: `Bad key ${authorization}` } }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${server.address().port}/v1`
}

test('a new folder is fine, and is left as it was', async () => {
  const dir = folderWith({})
  expect(await run(['doctor'], { dir })).toMatchObject({ code: 0, stdout: expect.stringContaining('Nothing to fix.') })
  expect(readdirSync(dir)).toEqual(['turnwise.json'])
})

test.skipIf(!hasBubblewrap).each([
  [undefined, {}, 0, /^ok: Commands cannot reach/],
  [true, {}, 0, /^ok: Commands are confined/],
  [false, {}, 0, /^warning: It is turned off/],
  [undefined, { PATH: '/nowhere' }, 0, /^warning: .*apt install bubblewrap/],
  [true, { PATH: '/nowhere' }, 1, /^failed: .*apt install bubblewrap/],
])('it tries the sandbox %s with %j', async (sandbox, env, code, finding) => {
  expect(await doctor(folderWith({ sandbox }), [], env)).toMatchObject({
    code,
    Sandbox: expect.stringMatching(finding),
  })
})

test.skipIf(!hasBubblewrap)('it warns of a confined coding agent that can reach no model', async () => {
  const config = { agent: 'acp', acp: { command: [process.execPath] } }
  const { Sandbox } = await doctor(folderWith({ ...config, sandbox: true }))
  expect(Sandbox).toMatch(/^warning: .*reaches its model only if sandbox.hosts lists it/)
  expect((await doctor(folderWith({ ...config, sandbox: { hosts: ['localhost:5432'] } }))).Sandbox).toMatch(/^ok/)
})

test('it reads the store beside a running server, and changes no file of a stopped one', async () => {
  const { dir, url, kill } = await spawnServer({ config: { server: { port: 0 } } })
  const sound = expect.stringMatching(/^ok: .*is sound/)
  expect(await doctor(dir)).toMatchObject({ code: 0, Store: sound, Server: `ok: It runs at ${url}.` })
  await kill('SIGTERM')
  const before = contentsOf(dir)
  expect(await doctor(dir)).toMatchObject({ code: 0, Store: sound })
  expect(contentsOf(dir)).toEqual(before)
})

test.skipIf(!programs.initdb)('it looks at PostgreSQL without touching it, and shows no password', async () => {
  const url = await newDatabase()
  const storeAt = async (address: string) => (await doctor(folderWith({}), ['--store', address])).Store
  expect(await storeAt(url)).toMatch(/^ok: .*will get its tables/)
  await query(url, 'CREATE TABLE turnwise_format AS SELECT 999 AS version')
  const [newer, stranger] = await Promise.all([storeAt(url), storeAt(url.replace('turnwise@', 'nobody:hunter2@'))])
  expect(newer).toMatch(/^failed: .*a newer Turnwise/)
  expect(stranger).toMatch(/^failed: .*"nobody" does not exist/)
  expect(stranger).not.toContain('hunter2')
})

test('it names a bad key of the config, and still checks the store', async () => {
  const dir = folderWith({ batch: { window: 10 } })
  writeFileSync(join(dir, 'notes.db'), 'These are notes, and no database at all.')
  expect(await doctor(dir, ['--store', 'notes.db'])).toMatchObject({
    code: 1,
    Config: expect.stringContaining('batch.window: expected a duration'),
    Store: expect.stringMatching(/^failed: .*not a database/),
  })
})

test('it calls the model, and shows no key', async () => {
  const dir = folderWith({ model: { name: 'small', baseUrl: await mockModel() } })
  const [right, wrong] = await Promise.all(
    ['right-key', 'wrong-key'].map((key) => doctor(dir, [], { OPENAI_API_KEY: key })),
  )
  expect(right).toMatchObject({ code: 0, Model: 'ok: small answers.' })
  expect(wrong).toMatchObject({ code: 1, Model: expect.stringMatching(/^failed: .*\[key\].*Check the API key\.$/) })
})

test('it reports every other fault at once', async () => {
  const dir = folderWith({ addenda: { calendars: ['missing.ics'] }, questions: { dir: 'turnwise.json/questions' } })
  const findings = await doctor(dir, ['--agent', 'acp', '--', 'no-such-agent'], { TURNWISE_TOKEN: 'short' })
  expect(findings).toMatchObject({
    code: 1,
    Token: expect.stringContaining('at least 16 characters'),
    Agent: expect.stringContaining('There is no program "no-such-agent"'),
    Calendar: expect.stringMatching(/^failed: The calendar missing.ics cannot be read/),
    Channel: expect.stringMatching(/^failed: /),
  })
})

test('it tells a wrong token from a revoked one, also while no server runs', async () => {
  const { dir, request, kill } = await spawnServer({ config: { server: { port: 0 } } })
  const { token } = (await request('POST', '/operators', { name: 'annika' })).body
  const [wrong, issued] = await Promise.all(
    ['a-token-of-another-server', token].map((given) => doctor(dir, [], { TURNWISE_TOKEN: given })),
  )
  expect(wrong).toMatchObject({ code: 1, Server: expect.stringContaining('refuses the token from TURNWISE_TOKEN') })
  expect(issued).toMatchObject({ code: 0, Token: expect.stringMatching(/^warning: .*was issued to a person/) })
  await request('DELETE', '/tokens/operator')
  const revoked = { code: 1, Token: expect.stringMatching(/^failed: .*TURNWISE_TOKEN has been revoked/) }
  expect(await doctor(dir)).toMatchObject(revoked)
  await kill('SIGTERM')
  expect(await doctor(dir)).toMatchObject(revoked)
  writeFileSync(join(dir, '.turnwise/token'), TOKEN)
  expect((await doctor(dir, [], { TURNWISE_TOKEN: '' })).Token).toMatch(/^warning: .*next start replaces it/)
})

test.skipIf(!programs.initdb)('it finds a revocation in PostgreSQL', async () => {
  const args = ['--store', await newDatabase()]
  const { dir, request } = await spawnServer({ args })
  await request('DELETE', '/tokens/operator')
  expect((await doctor(dir, args)).Token).toContain('has been revoked')
})
