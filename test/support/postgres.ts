import { execFile, spawn } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { chownSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import pg from 'pg'
import { programs } from './programs.ts'

const NOBODY = 65_534

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

export async function query(url: string, sql: string) {
  const client = new pg.Client(url).on('error', () => {})
  try {
    await client.connect()
    return (await client.query(sql)).rows
  } finally {
    await client.end()
  }
}

/** Adds an empty database to the server at this address, and gives its address. */
export async function createDatabase(serverUrl: string): Promise<string> {
  const name = `test_${randomInt(2 ** 47)}`
  await query(serverUrl, `CREATE DATABASE ${name}`)
  return new URL(name, serverUrl).href
}

/**
 * A real PostgreSQL of its own, on a loopback port. Unless it is durable it doesn't wait for the disk, which only a
 * power cut or a benchmark could tell: it still recovers every commit after a crash.
 */
export async function startPostgres({ isDurable = true } = {}) {
  const bin = dirname(realpathSync(programs.initdb ?? 'initdb'))
  const dir = mkdtempSync(join(tmpdir(), 'turnwise-pg-'))
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined
  if (user) chownSync(dir, user.uid, user.gid)
  const options = { ...user, cwd: dir }
  await promisify(execFile)(
    join(bin, 'initdb'),
    ['-D', 'data', '-U', 'turnwise', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'],
    options,
  )
  const port = await freePort()
  const url = `postgres://turnwise@127.0.0.1:${port}/postgres`
  const settings = ['-c', `fsync=${isDurable}`, '-c', 'max_connections=300']

  async function launch() {
    const args = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', ...settings]
    const child = spawn(join(bin, 'postgres'), args, { ...options, stdio: 'ignore' })
    const exited = once(child, 'exit')
    while (!(await query(url, 'SELECT 1').catch(() => undefined))) {
      if (child.exitCode !== null) throw new Error('PostgreSQL did not start.')
      await sleep(50)
    }
    return {
      pid: child.pid,
      /** As in a crash: it must recover from its log at the next start. */
      async halt() {
        child.kill('SIGQUIT')
        await exited
      },
    }
  }

  let server = await launch()
  return {
    pid: () => server.pid,
    url,
    newDatabase: () => createDatabase(url),
    async restart(downMs = 0) {
      await server.halt()
      await sleep(downMs)
      server = await launch()
    },
    async stop() {
      await server.halt()
      rmSync(dir, { recursive: true, force: true })
    },
  }
}
