import { execFile } from 'node:child_process'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect } from 'vitest'
import { call, spawnServer } from '../support/server.ts'

export const ROOT = join(import.meta.dirname, '../..')
export const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
const MOST_INSTALLED_BYTES = 60_000_000

/** As in a user's shell: without what `npm test` has told its children about this project. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache|userconfig|nodedir))|NODE_ENV|VITEST)/.test(name),
  ),
)

export async function run(cwd: string, command: string, ...args: string[]) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, env }).catch((error) =>
    Promise.reject(new Error(`${error.message}${error.stdout}`)),
  )
  return stdout
}

/** Makes an empty folder a project that has only this package. */
export async function install(dir: string, source: string) {
  writeFileSync(join(dir, 'package.json'), JSON.stringify({ type: 'module' }))
  await run(dir, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source)
}

export async function installTarball(dir: string) {
  // npm 10 runs `prepare` despite --ignore-scripts, which would empty `dist` under the other tests.
  await run(ROOT, 'npm', 'pack', '--ignore-scripts', '--script-shell=true', '--pack-destination', dir)
  await install(dir, `./turnwise-${manifest.version}.tgz`)
}

export const installedFiles = (dir: string) =>
  readdirSync(join(dir, 'node_modules'), { recursive: true, encoding: 'utf8' }).sort()

export async function expectToBeSmall(dir: string) {
  const bytes = 1024 * Number.parseInt(await run(dir, 'du', '-sk', 'node_modules'), 10)
  expect(bytes).toBeLessThan(MOST_INSTALLED_BYTES)
  const files = installedFiles(dir)
  const unwanted = [...Object.keys(manifest.peerDependencies), 'node', 'tsdown', 'typescript', 'vite']
  expect(unwanted.filter((name) => files.includes(name))).toEqual([])
  expect(
    files.filter((file) => file.includes('build/Release')),
    'nothing was compiled',
  ).toEqual([])
}

/** With SQLite and the console, and through the parts that load only when they are first used. */
export async function expectToServe(dir: string) {
  const { url } = await spawnServer({ dir, bin: join(dir, 'node_modules/.bin/turnwise') })
  const script = /src="\.?(\/[^"]+\.js)"/.exec(await (await fetch(url)).text())?.[1]
  expect((await fetch(`${url}${script}`)).headers.get('content-type')).toMatch(/javascript/)
  await call(url, 'POST', '/sessions/s/messages', { text: 'hello', now: true })
  await expect
    .poll(async () => (await call(url, 'GET', '/sessions/s')).body.turns)
    .toMatchObject([{ state: 'done', text: expect.stringMatching(/runbook/i) }])
  expect((await call(url, 'GET', '/info')).body.problems).toEqual([])
  return url
}
