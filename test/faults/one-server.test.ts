import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import Sqlite from 'better-sqlite3'
import { describe, expect, onTestFinished, test } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { BIN, cleanEnv, spawnServer, TOKEN } from '../support/server.ts'
import { AGENT, fleet, QUICK, say, untilStatus, viewOf } from './support.ts'

const run = promisify(execFile)

/** What the command said as it failed. */
async function refusal(dir: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const failure = await run(process.execPath, [BIN, ...args], { cwd: dir, env: cleanEnv(env) }).catch((error) => error)
  expect(failure.code).toBe(1)
  return failure.stderr as string
}

describe('after kill -9', () => {
  test('messages that were still batching are answered once, in order, unprompted', async () => {
    const servers = fleet([], { ...QUICK, batch: { window: '1h', maxWait: '4s' } })
    const first = await servers.start()
    for (const text of ['one', 'two']) await say(first, text, {})
    await first.kill()
    await servers.start({ dir: first.dir })
    await expect.poll(() => servers.did('step').map(({ text }) => text)).toEqual(['one\ntwo'])
  })

  test('an action that was running is interrupted, and not repeated', async () => {
    const servers = fleet()
    const first = await servers.start()
    await say(first, 'none alice 600000')
    await expect.poll(() => servers.did('effect')).toHaveLength(1)
    await first.kill()
    const view = await untilStatus(await servers.start({ dir: first.dir }), 'awaiting_operator')
    expect(view.actions).toMatchObject([
      { state: 'interrupted', reason: expect.stringContaining('may have taken effect') },
    ])
    expect(servers.did('effect')).toHaveLength(1)
  })
})

test('a shutdown lets a running action finish, and the next start goes on from there', async () => {
  const servers = fleet([], { ...QUICK, server: { shutdownGrace: '1m' } })
  const first = await servers.start()
  await say(first, 'none alice 1500')
  await expect.poll(() => servers.did('effect')).toHaveLength(1)
  expect(await first.kill('SIGTERM')).toBe(0)
  const view = await untilStatus(await servers.start({ dir: first.dir }), 'awaiting_operator')
  expect([view.actions[0].state, view.turns[0].state]).toEqual(['done', 'done'])
})

test.runIf(process.platform === 'linux')(
  'a full disk gives no receipt, loses nothing, and is over when there is room',
  async () => {
    const servers = fleet()
    const server = await servers.start()
    const limitFiles = (bytes: number | string) =>
      run('prlimit', [`--pid=${server.child.pid}`, `--fsize=${bytes}:unlimited`])
    await say(server, 'approve alice')
    const { actions } = await untilStatus(server, 'awaiting_command')

    await limitFiles(statSync(join(server.dir, '.turnwise/turnwise.db-wal')).size)
    const refused = await say(server, 'approve bob', { id: 'm' })
    expect([refused.status, refused.body.error.code]).toEqual([503, 'store_failed'])
    expect((await server.request('POST', `/sessions/s/actions/${actions[0].id}/approve`)).status).toBe(503)
    expect((await server.request('GET', '/ready')).status).toBe(503)
    expect((await server.request('GET', '/info')).body.problems).toMatchObject([{ key: 'store' }])
    expect([(await viewOf(server)).messages.length, servers.did('effect')]).toEqual([1, []])

    await limitFiles('unlimited')
    expect((await server.request('POST', `/sessions/s/actions/${actions[0].id}/approve`)).status).toBe(200)
    await untilStatus(server, 'awaiting_operator')
    expect((await say(server, 'hello', { id: 'm' })).body).toEqual({ id: 'm', number: 2, duplicate: false })
    expect([servers.did('effect').length, (await server.request('GET', '/info')).body.problems]).toEqual([1, []])
  },
)

test('a viewer that never reads holds nobody up', async () => {
  const server = await fleet().start()
  await server.request('POST', '/sessions', { id: 's' })
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1').pause()
  onTestFinished(() => void socket.destroy())
  await once(socket, 'connect')
  socket.write(
    `GET /v1/sessions/s/events?deltas=true HTTP/1.1\r\nHost: localhost\r\nAccept: text/event-stream\r\nAuthorization: Bearer ${TOKEN}\r\n\r\n`,
  )
  // Far more than the socket's buffers hold.
  for (let turn = 1; turn <= 4; turn++) {
    await say(server, 'stream 20 100000')
    await expect
      .poll(async () => (await server.request('GET', '/sessions?status=awaiting_operator')).body.sessions)
      .toHaveLength(1)
  }
  const { turns } = await viewOf(server)
  expect(turns.map(({ state, text }) => [state, text.includes('w19 echo')])).toEqual(Array(4).fill(['done', true]))
})

test('a backup of a live store opens with all that was committed, and paused', async () => {
  const servers = fleet()
  const server = await servers.start()
  await say(server, 'approve alice')
  const before = await untilStatus(server, 'awaiting_command')
  await run(process.execPath, [BIN, 'backup', 'copy.db'], { cwd: server.dir, env: cleanEnv() })
  expect(await refusal(server.dir, ['backup', 'copy.db'])).toMatch(/copy.db already exists/)
  const restored = await fleet(['--store', join(server.dir, 'copy.db')]).start()
  expect(await viewOf(restored)).toMatchObject({
    messages: before.messages,
    turns: before.turns,
    actions: [{ id: before.actions[0].id, state: 'interrupted' }],
    paused: { reason: 'restore' },
  })
})

test('an action after a restore has another id than the one that took its place in the lost time', async () => {
  const server = await fleet().start()
  await say(server, 'hello')
  await untilStatus(server, 'awaiting_operator')
  await run(process.execPath, [BIN, 'backup', 'copy.db'], { cwd: server.dir, env: cleanEnv() })
  const restored = await fleet(['--store', join(server.dir, 'copy.db')]).start()
  await say(server, 'approve alice')
  await say(restored, 'approve bob')
  const [lost] = (await untilStatus(server, 'awaiting_command')).actions
  const [later] = (await untilStatus(restored, 'awaiting_command')).actions
  expect(later.description).toContain('bob')
  expect(later.id).not.toBe(lost.id)
})

test('the printed link signs in, and the log holds neither token nor text', async () => {
  const server = await spawnServer({ args: ['--agent', AGENT], config: QUICK, env: { TURNWISE_TOKEN: undefined } })
  const token = /#token=(\S+)/.exec(server.output())?.[1] ?? ''
  expect(readFileSync(join(server.dir, '.turnwise/token'), 'utf8')).toBe(`${token}\n`)
  expect(statSync(join(server.dir, '.turnwise/token')).mode & 0o077).toBe(0)
  expect((await server.request('POST', '/sessions/s/messages', { text: 'private words' }, token)).status).toBe(200)
  await server.request('GET', '/sessions', undefined, 'a-wrong-secret')
  await server.kill('SIGTERM')
  const log = server
    .output()
    .split('\n')
    .filter((line) => line.startsWith('{'))
  expect(log.map((line) => JSON.parse(line).msg)).toEqual(['A request was refused.', 'Shutting down.'])
  expect(log.join()).not.toMatch(new RegExp(`${token}|private words|a-wrong-secret`))
})

describe('a start that cannot work says why', () => {
  const serve = ['serve', '--agent', AGENT, '--port', '0']

  test('a second server on the same data, or the same port', async () => {
    const server = await fleet().start()
    expect(await refusal(server.dir, serve)).toMatch(/turnwise\.db is in use by another Turnwise/)
    expect(await refusal(tempDir(), [...serve, '--port', new URL(server.url).port])).toMatch(/that port is in use/)
    expect((await say(server, 'still here')).status).toBe(200)
  })

  test('a wrong config key, a bare number, broken YAML or a missing file', async () => {
    const dir = tempDir()
    writeFileSync(join(dir, 'turnwise.yaml'), 'batch: { windw: 3s, maxWait: 60 }')
    const message = await refusal(dir, serve)
    expect(message).toMatch(/turnwise\.yaml: /)
    expect(message).toMatch(/batch\.windw: unknown key; expected one of window, /)
    expect(message).toMatch(/batch\.maxWait: expected a duration with a unit/)
    writeFileSync(join(dir, 'turnwise.yaml'), 'batch:\n  window: [3s')
    expect(await refusal(dir, serve)).toMatch(/turnwise\.yaml: .* line 2/)
    expect(await refusal(dir, [...serve, '--config', 'other.yaml'])).toBe('other.yaml: There is no such config file.\n')
  })

  test('a database from a newer release, which stays as it was', async () => {
    const server = await fleet().start()
    await server.kill('SIGTERM')
    const path = join(server.dir, '.turnwise/turnwise.db')
    const db = new Sqlite(path)
    db.pragma('user_version = 99')
    db.close()
    const before = readFileSync(path)
    expect(await refusal(server.dir, serve)).toMatch(/written by a newer Turnwise \(format 99/)
    expect(readFileSync(path).equals(before)).toBe(true)
  })

  test('a token that is too short', async () => {
    expect(await refusal(tempDir(), serve, { TURNWISE_TOKEN: 'short' })).toMatch(/at least 16 characters/)
  })

  test('an old Node', async () => {
    const pretend = `--import=data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.11.0'})`
    expect(await refusal(tempDir(), serve, { NODE_OPTIONS: pretend })).toMatch(
      /needs Node 22\.18 or newer, and this is Node 20\.11\.0/,
    )
  })
})
