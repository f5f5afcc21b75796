import { once } from 'node:events'
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { runCommand } from '../../src/agents/tools/run-command.ts'
import type { SandboxInput } from '../../src/config/sandbox.ts'
import { type Keys, keepKeys } from '../../src/sandbox/keys.ts'
import { sandboxIn } from '../../src/sandbox/sandbox.ts'
import { system } from '../../src/sandbox/system.ts'
import { tempDir } from '../support/runtime.ts'

const found = system()
export const hasBubblewrap = found.kind === 'bubblewrap' && found.socat !== undefined

/** A new folder with these files. */
export function folderWith(files: Record<string, string> = {}) {
  const dir = realpathSync(tempDir())
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true })
    writeFileSync(join(dir, name), text)
  }
  const at = (name: string) => join(dir, name)
  return { dir, at, read: (name: string) => readFileSync(at(name), 'utf8') }
}

export const keep = (keys: Partial<Keys>) => onTestFinished(keepKeys(keys))

/** Runs commands as the shell tool does. */
export function shellIn(workdir: string, setting?: SandboxInput) {
  const sandbox = sandboxIn(workdir, setting)
  return (command: string, { outside = false, signal = new AbortController().signal } = {}) =>
    runCommand(command, { sandbox, outside, signal, mostChars: 30_000, onOutput() {} })
}

/** A web server on loopback, or on a socket, that counts its requests. */
export async function site(handle: RequestListener = (_, response) => response.end('hello'), socket?: string) {
  const server = createServer(handle).listen(socket ? { path: socket } : { host: '127.0.0.1', port: 0 })
  const seen = { requests: 0 }
  server.on('request', () => seen.requests++)
  await once(server, 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { port: (server.address() as AddressInfo).port, seen }
}

/** Until the test ends, this system is one on which no sandbox was found. */
export function withoutSandbox(): void {
  const found = system()
  const before = { fault: undefined, ...found }
  Object.assign(found, { kind: 'none', fault: 'Install one.' })
  onTestFinished(() => void Object.assign(found, before))
}
