import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { createRuntime, type RuntimeOptions } from '../../src/index.ts'
import { createServer, type ServerOptions } from '../../src/server/index.ts'
import { listen } from '../../src/server/listen.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { tempDir } from './runtime.ts'

export const TOKEN = 'test-token-0123456789abcdef'
/** The command as it ships, which starts in half the time that its source takes. */
export const BIN = join(import.meta.dirname, '../../dist/bin.js')

/** Calls the API below `/v1`, and gives the status and the parsed body. */
export async function call(url: string, method: string, path: string, body?: unknown, token = TOKEN) {
  const response = await fetch(`${url}/v1${path}`, {
    method,
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: body === undefined ? undefined : JSON.stringify(body),
  })
  const text = await response.text()
  const isJson = response.headers.get('content-type') === 'application/json'
  return { status: response.status, headers: response.headers, body: isJson && text ? JSON.parse(text) : text }
}

type TestServerOptions = Partial<RuntimeOptions> &
  Pick<RuntimeOptions, 'agent'> &
  Pick<ServerOptions, 'consoleDir' | 'basePath' | 'authenticate'> & { port?: number }

/** A server in this process, on a real loopback port, closed when the test ends. The clock is real unless you pass one. */
export async function testServer({ consoleDir, basePath, authenticate, port = 0, ...options }: TestServerOptions) {
  const runtime = await createRuntime({ store: memoryStore(), ...options })
  const server = createServer({ runtime, token: TOKEN, consoleDir, basePath, authenticate })
  const listener = await listen('127.0.0.1', port)
  listener.handleWith(server.fetch)
  let closing: Promise<void> | undefined
  const close = () => {
    closing ??= runtime.close().then(() => {
      server.close()
      return listener.close()
    })
    return closing
  }
  onTestFinished(close)
  const url = listener.url + (basePath ?? '')
  const request = (method: string, path: string, body?: unknown, token?: string) => call(url, method, path, body, token)
  return { runtime, server, url, token: TOKEN, request, close }
}

/** The environment of a command under test: nothing of the developer's own keys or settings. */
export const cleanEnv = (extra: NodeJS.ProcessEnv = {}) => ({
  PATH: process.env.PATH,
  HOME: process.env.HOME,
  TURNWISE_TOKEN: TOKEN,
  ...extra,
})

interface SpawnOptions {
  args?: string[]
  config?: object
  env?: NodeJS.ProcessEnv
  /** The working folder, which holds `turnwise.json` and `.turnwise`. Pass an earlier server's to start it again. */
  dir?: string
  port?: number
  /** A program to run in place of `turnwise`. */
  bin?: string
}

/** The real `turnwise serve`, in a process of its own that is killed when the test ends. */
export async function spawnServer({ args = [], config, env, dir = tempDir(), port = 0, bin = BIN }: SpawnOptions = {}) {
  if (config) writeFileSync(join(dir, 'turnwise.json'), JSON.stringify(config))
  const child = spawn(process.execPath, [bin, 'serve', '--port', String(port), ...args], {
    cwd: dir,
    env: cleanEnv(env),
  })
  const exited = once(child, 'exit')
  let output = ''
  for (const pipe of [child.stdout, child.stderr]) {
    pipe.on('data', (chunk) => {
      output += chunk
    })
  }
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal)
    return (await exited)[0]
  }
  onTestFinished(async () => void (await kill()))
  const address = () => /(http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1]
  await expect.poll(() => address() ?? child.exitCode, { timeout: 90_000 }).not.toBeNull()
  const url = address()
  if (!url) throw new Error(`The server did not start:\n${output}`)
  const request = (method: string, path: string, body?: unknown, token?: string) => call(url, method, path, body, token)
  return { url, token: TOKEN, dir, child, kill, request, output: () => output }
}
