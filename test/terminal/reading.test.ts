import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { findServer } from '../../src/cli/remote/address.ts'
import { tempDir } from '../support/runtime.ts'
import { testServer } from '../support/server.ts'
import agent from './agent.ts'
import { run } from './cli.ts'
import { ANNIKA, openDesk, PAT } from './desk.ts'

const HOSTILE = 'a\x1b]0;b\x07\x9bc\u202e'
const ACTIVE = /[^\P{Cc}\n]|\u202e/u

async function setUp() {
  const server = await testServer({ agent })
  await server.runtime.create({ id: 'quiet' })
  await server.runtime.create({ id: 'busy', title: HOSTILE })
  await server.runtime.send('busy', { text: `deploy ${HOSTILE}`, now: true })
  await server.runtime.settled('busy')
  return server
}

test('sessions lists what needs the operator, and pages through all', async () => {
  const { url, runtime } = await setUp()
  const { stdout } = await run(['sessions', '--needs-you'], { url })
  expect(stdout).toMatch(/^ID .*\nbusy +Awaiting your approval .*Approve: deploy to production\n$/)
  expect(stdout).not.toMatch(ACTIVE)
  await Promise.all(Array.from({ length: 210 }, () => runtime.create()))
  const all = await run(['sessions', '--all', '--json'], { url })
  expect(all.stdout).not.toMatch(ACTIVE)
  expect(JSON.parse(all.stdout)).toHaveLength(212)
  expect(JSON.parse(all.stdout)).toContainEqual(expect.objectContaining({ title: HOSTILE }))
})

test('export is safe on a terminal, and exact as JSON or in a file', async () => {
  const { url, runtime, request } = await setUp()
  const dir = tempDir()
  const [markdown, jsonl] = await Promise.all([
    run(['export', 'busy'], { url }),
    run(['export', 'busy', '--json'], { url }),
    run(['export', 'busy', '-o', 'busy.md'], { url, dir }),
  ])
  expect(markdown.stdout).toContain('deploy to production')
  expect(markdown.stdout + jsonl.stdout).not.toMatch(ACTIVE)
  expect(
    jsonl.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(await runtime.log('busy'))
  expect(readFileSync(join(dir, 'busy.md'), 'utf8')).toBe(
    (await request('GET', '/sessions/busy/export?format=markdown')).body,
  )
})

test('handoff prints what is open, and names a session that is not there', async () => {
  const { url, runtime } = await setUp()
  const [markdown, json, missing] = await Promise.all([
    run(['handoff', 'busy'], { url }),
    run(['handoff', 'busy', '--json'], { url }),
    run(['handoff', 'gone'], { url }),
  ])
  expect(markdown.stdout).toContain('deploy to production')
  expect(JSON.parse(json.stdout)).toEqual(await runtime.handoff('busy'))
  expect(missing).toEqual({ code: 1, stdout: '', stderr: 'There is no session "gone".\n' })
})

test('a server that has gone is one sentence', async () => {
  const { url, close } = await testServer({ agent })
  await close()
  expect(await run(['sessions'], { url })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^The server at .* runs\.\n$/),
  })
})

test("the data folder's token goes only to the server that runs on it", () => {
  const data = join(tempDir(), 'data')
  const url = 'http://127.0.0.1:4747'
  mkdirSync(data)
  writeFileSync(join(data, 'token'), 'secret\n')
  writeFileSync(join(data, 'server.json'), JSON.stringify({ url, pid: process.pid }))
  expect(findServer({ data }, {})).toEqual({ url, token: 'secret' })
  expect(findServer({ data, url: 'http://localhost:4747/' }, {})?.token).toBe('secret')
  expect(findServer({ data, token: 'flag' }, { TURNWISE_TOKEN: 'variable' })?.token).toBe('flag')
  expect(() => findServer({ data }, { TURNWISE_URL: 'http://127.0.0.1:4748' })).toThrow('No token for')
  writeFileSync(join(data, 'server.json'), JSON.stringify({ url, pid: 2 ** 30 }))
  expect(findServer({ data }, {})).toBeUndefined()
})

test('sessions filters by whose they are, and shows that', async () => {
  const { url, runtime, asAnnika } = await openDesk()
  await runtime.update('s', { owner: PAT, assignee: ANNIKA, metadata: { plan: 'pro', seats: 3, query: 'a=b&c' } })
  await runtime.create({ id: 'free', metadata: { plan: 'pro' } })
  const ids = async (...args: string[]) =>
    JSON.parse((await run(['sessions', '--json', ...args], asAnnika)).stdout).map(({ id }) => id)
  expect(
    await Promise.all([
      ids('--owner', PAT.id),
      ids('--owner', 'me'),
      ids('--assignee', 'me'),
      ids('--assignee', 'annika'),
      ids('--unassigned'),
      ids('--metadata', 'plan=pro', '--metadata', 'seats=3', '--metadata', 'query=a=b&c'),
    ]),
  ).toEqual([['s'], [], ['s'], ['s'], ['free'], ['s']])
  const [all, unassigned, malformed] = await Promise.all(
    [[], ['--unassigned'], ['--metadata', 'plan']].map((args) => run(['sessions', ...args], { url })),
  )
  expect(all.stdout).toMatch(/OWNER +ASSIGNEE[\s\S]*\ns .* Pat +annika\n/)
  expect(unassigned.stdout).not.toMatch(/OWNER|ASSIGNEE/)
  expect(malformed).toMatchObject({ code: 1, stderr: '--metadata: expected KEY=VALUE, not "plan".\n' })
})

test('a participant lists their own session, and an export for them has only what they may read', async () => {
  const { url, runtime, asPat, patSays } = await openDesk()
  await runtime.create({ id: 'other' })
  await patSays('deploy')
  await runtime.send('s', { text: 'a regular', internal: true })
  const [listed, filtered, whole, theirs] = await Promise.all([
    run(['sessions'], asPat),
    run(['sessions', '--unassigned'], asPat),
    run(['export', 's'], { url }),
    run(['export', 's', '--for', 'Pat'], { url }),
  ])
  expect(listed.stdout).toMatch(/^ID .*\ns +Waiting for an operator .*deploy\n$/)
  expect(filtered).toMatchObject({ code: 1, stderr: 'Only an operator can filter by --unassigned.\n' })
  expect(whole.stdout).toContain('a regular')
  expect(theirs.stdout).toContain('deploy to production')
  expect(theirs.stdout).not.toMatch(/a regular|The tests pass/)
})
