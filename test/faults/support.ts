import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'

export const AGENT = join(import.meta.dirname, '../fixtures/recording-agent.ts')

export const QUICK = { batch: { window: '300ms' }, undo: { window: '400ms' }, addenda: { enabled: false } }

export type Server = Awaited<ReturnType<typeof spawnServer>>

/** Starts servers that share one record of what their agent really did. */
export function fleet(args: string[] = [], config: object = QUICK) {
  const file = join(tempDir(), 'record')
  return {
    start: (options: { dir?: string; port?: number } = {}) =>
      spawnServer({ args: ['--agent', AGENT, ...args], config, env: { RECORD: file }, ...options }),
    did(kind: string) {
      const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []
      return lines.map((line) => JSON.parse(line)).filter((entry) => entry.kind === kind)
    },
  }
}

export const viewOf = async (server: Server, id = 's') => (await server.request('GET', `/sessions/${id}`)).body

export const say = (server: Server, text: string, rest: object = { now: true }, id = 's') =>
  server.request('POST', `/sessions/${id}/messages`, { text, ...rest })

export async function untilStatus(server: Server, status: string, id = 's') {
  await expect.poll(async () => (await viewOf(server, id)).status, { timeout: 60_000 }).toBe(status)
  return viewOf(server, id)
}
