import { execFile } from 'node:child_process'
import { existsSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { fleet, QUICK, type Server, say, untilStatus, viewOf } from '../faults/support.ts'
import { newDatabase } from '../support/database.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { run } from './cli.ts'
import { openTerminal } from './tmux.ts'

const LONG_WINDOW = { ...QUICK, undo: { window: '1h' } }
const DOUBT = 'May have taken effect: email the report to alice'

/** Backs up during an undo window, and then lets the action run. */
async function backUpAndRun(args: string[], backUp: (server: Server) => Promise<unknown>) {
  const servers = fleet(args, LONG_WINDOW)
  const server = await servers.start()
  await say(server, 'undo alice')
  await expect.poll(() => viewOf(server)).toMatchObject({ actions: [{ state: 'undo_window' }] })
  await backUp(server)
  await say(server, 'yes')
  await untilStatus(server, 'awaiting_operator')
  expect(servers.did('effect')).toHaveLength(1)
  return server
}

/** The servers have a short window, so an action that was announced anew would run before the session rests. */
async function expectNoSecondRun(store: string, count: number, resume = resumeWithYes) {
  const servers = fleet(['--store', store])
  const started = await Promise.all(Array.from({ length: count }, () => servers.start()))
  for (const server of started)
    expect(await viewOf(server)).toMatchObject({ paused: { reason: 'restore' }, actions: [{ state: 'interrupted' }] })
  expect(servers.did('step')).toEqual([])
  await resume(started[0])
  await untilStatus(started[count - 1], 'awaiting_operator')
  expect(servers.did('effect')).toEqual([])
}

async function resumeWithYes(server: Server) {
  const { url } = server
  const unconfirmed = await run(['resume', '--restored'], { url, input: 'y\n' })
  expect(unconfirmed).toMatchObject({ code: 1, stdout: expect.stringContaining(DOUBT) })
  expect((await viewOf(server)).status).toBe('paused')
  await server.request('POST', '/sessions', { id: 'other' })
  await server.request('POST', '/sessions/other/pause', {})
  expect((await run(['resume', '--restored', '--yes'], { url })).stdout).toMatch(/Resumed 1 session\.\n$/)
  expect((await viewOf(server, 'other')).status).toBe('paused')
}

async function backUpSqlite() {
  const copy = join(tempDir(), 'copy.db')
  await backUpAndRun([], async ({ dir }) =>
    expect((await run(['backup', copy], { dir })).stdout).toContain('pauses every session'),
  )
  return copy
}

test('a backup of SQLite does nothing twice', async () => expectNoSecondRun(await backUpSqlite(), 1))

test.skipIf(!programs.tmux)('in a terminal, resume --restored asks first', async () => {
  await expectNoSecondRun(await backUpSqlite(), 1, async (server) => {
    for (const [answer, outcome] of [
      ['', 'Nothing was resumed.\nexit 1'],
      ['y', 'Resumed 1 session.\nexit 0'],
    ]) {
      const terminal = await openTerminal(['resume', '--restored', '--url', server.url], '[y/N]')
      await terminal.sees(DOUBT)
      await terminal.enter(answer)
      await terminal.sees(outcome)
    }
  })
})

test("a disk's snapshot of SQLite is marked, but not under a server, and no file is made up", async () => {
  const server = await fleet([], LONG_WINDOW).start()
  const { dir } = server
  await say(server, 'undo alice')
  await expect.poll(() => viewOf(server)).toMatchObject({ actions: [{ state: 'undo_window' }] })
  expect(await run(['restored'], { dir })).toMatchObject({ code: 1, stderr: expect.stringContaining('in use') })
  await server.kill()
  expect((await run(['restored', '--store', 'typo.db'], { dir })).stderr).toContain('There is no database at typo.db')
  expect(existsSync(join(dir, 'typo.db'))).toBe(false)
  expect((await run(['restored'], { dir })).code).toBe(0)
  await expectNoSecondRun(join(dir, '.turnwise/turnwise.db'), 1, async ({ url }) =>
    expect((await run(['resume', 's'], { url })).stdout).toContain(DOUBT),
  )
})

describe.skipIf(!programs.initdb)('with PostgreSQL', { timeout: 300_000 }, () => {
  const tool = (name: string, ...args: string[]) =>
    promisify(execFile)(join(dirname(realpathSync(programs.initdb ?? 'initdb')), name), args)
  const mark = (url: string) => run(['restored', '--store', url])

  test('a dump that is restored and marked does nothing twice, on two servers', async () => {
    const [url, target, dump] = [await newDatabase(), await newDatabase(), join(tempDir(), 'dump')]
    const server = await backUpAndRun(['--store', url], () => tool('pg_dump', '-Fc', '-f', dump, url))
    expect((await mark(target)).stderr).toContain('has no tables of Turnwise')
    await tool('pg_restore', '-d', target, dump)
    expect(await mark(target)).toMatchObject({ code: 0, stdout: expect.stringContaining('Marked the database') })
    await expectNoSecondRun(target, 2)

    const refused = { code: 1, stderr: expect.stringContaining('A Turnwise server is running') }
    expect(await mark(url)).toMatchObject(refused)
    server.child.kill('SIGSTOP')
    expect(await mark(url)).toMatchObject(refused)
    await server.kill()
    expect((await mark(url)).code).toBe(0)
  })

  test('a server is found by its lease where its connection tells nothing', async () => {
    const url = await newDatabase()
    await fleet(['--store', `${url}?application_name=other`]).start()
    expect((await mark(url)).stderr).toContain('A Turnwise server is running')
  })

  test('migrate carries the mark of a backup, and not to servers that are running', async () => {
    const [copy, url] = [await backUpSqlite(), await newDatabase()]
    const running = await fleet(['--store', url]).start()
    expect((await run(['migrate', url, '--from', copy])).stderr).toContain('A Turnwise server is running')
    expect((await running.request('GET', '/sessions')).body.sessions).toEqual([])
    await running.kill('SIGTERM')
    expect((await run(['migrate', url, '--from', copy])).stdout).toContain('It came from a backup')
    await expectNoSecondRun(url, 1)
  })
})
