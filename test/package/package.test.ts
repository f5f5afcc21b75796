import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { publint } from 'publint'
import { expect, onTestFinished, test } from 'vitest'
import { ENTRIES } from '../../scripts/entries.ts'
import { tempDir } from '../support/runtime.ts'
import { call, cleanEnv } from '../support/server.ts'

const ROOT = join(import.meta.dirname, '../..')
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
const INSTALL_TIMEOUT_MS = 900_000

/** These need a package that the user installs. */
const WITH_PEERS = ['react', 'agents/model', 'agents/adapters', 'agents/acp', 'channels/chat-sdk']

/** As in a user's shell: without what `npm test` has told its children about this project. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache|userconfig|nodedir))|NODE_ENV|VITEST)/.test(name),
  ),
)

async function run(cwd: string, command: string, ...args: string[]) {
  return (
    await promisify(execFile)(command, args, { cwd, env }).catch((error) =>
      Promise.reject(new Error(`${error.message}${error.stdout}`)),
    )
  ).stdout
}

async function installInEmptyFolder(...sources: string[]) {
  const dir = tempDir()
  writeFileSync(
    join(dir, 'package.json'),
    JSON.stringify({ type: 'module', allowScripts: { 'better-sqlite3': false } }),
  )
  await run(dir, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...sources)
  return dir
}

async function expectToServe(dir: string) {
  const server = spawn(process.execPath, ['node_modules/.bin/turnwise', 'serve', '--port', '0'], {
    cwd: dir,
    env: cleanEnv(),
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  onTestFinished(() => void server.kill('SIGKILL'))
  const url =
    /http:\/\/[\d.:]+/.exec(String(await Promise.race([once(server.stdout, 'data'), once(server, 'exit')])))?.[0] ??
    'it did not start'
  const script = /src="\.?(\/[^"]+\.js)"/.exec(await (await fetch(url)).text())?.[1]
  expect((await fetch(`${url}${script}`)).headers.get('content-type')).toMatch(/javascript/)
  await call(url, 'POST', '/sessions/s/messages', { text: 'hello', now: true })
  await expect
    .poll(async () => (await call(url, 'GET', '/sessions/s')).body.turns)
    .toMatchObject([{ state: 'done', text: expect.stringMatching(/runbook/i) }])
  expect((await call(url, 'GET', '/info')).body.problems).toEqual([])
}

test('every subpath is exported, and publint finds nothing', async () => {
  expect(Object.keys(manifest.exports).sort()).toEqual(
    Object.keys(ENTRIES)
      .map((name) => (name === 'index' ? '.' : `./${name}`))
      .sort(),
  )
  expect((await publint({ pkgDir: ROOT, pack: false, level: 'warning' })).messages).toEqual([])
})

test('the packed package works in an empty folder, with nothing optional', {
  timeout: INSTALL_TIMEOUT_MS,
}, async () => {
  const packed = tempDir()
  await run(ROOT, 'npm', 'pack', '--ignore-scripts', '--pack-destination', packed)
  const dir = await installInEmptyFolder(
    join(packed, `turnwise-${manifest.version}.tgz`),
    `@types/node@${manifest.devDependencies['@types/node']}`,
  )
  const node = (...args: string[]) => run(dir, process.execPath, ...args)
  const evaluate = (code: string) => node('--input-type=module', '-e', code)

  for (const name of [...Object.keys(manifest.peerDependencies), 'vite', 'typescript'])
    expect([name, existsSync(join(dir, 'node_modules', name))]).toEqual([name, false])
  await expectToServe(dir)

  const subpaths = Object.keys(ENTRIES).filter((name) => name !== 'index' && !WITH_PEERS.includes(name))
  await evaluate(subpaths.map((name) => `await import('turnwise/${name}')`).join('\n'))
  const watchImports =
    "(await import('node:module')).registerHooks({ load: (url, context, next) => (console.log(url), next(url, context)) })"
  const loaded = (await evaluate(`${watchImports}; await import('turnwise')`)).trim().split('\n')
  expect(loaded.filter((url) => !url.includes('/node_modules/turnwise/dist/'))).toEqual([])

  const missing = await node(
    'node_modules/.bin/turnwise',
    'serve',
    '--port',
    '0',
    '--store',
    'postgres://127.0.0.1:1/none',
  ).catch((error) => error.message)
  expect(missing).toContain('The PostgreSQL store needs the package pg: run "npm install pg".')

  const example =
    /```ts\n([^`]|`(?!``))*/.exec(readFileSync(join(ROOT, 'README.md'), 'utf8'))?.[0].replace('```ts\n', '') ?? ''
  expect(example.trimEnd().split('\n').length).toBeLessThan(20)
  writeFileSync(join(dir, 'example.ts'), example)
  expect(await node('--no-warnings', 'example.ts')).toBe(`${/\/\/ (.*)\n.*close/.exec(example)?.[1]}\n`)

  const misuse = "// @ts-expect-error\nawait runtime.send('s', { text: 42 })\n"
  writeFileSync(
    join(dir, 'typed.ts'),
    `${subpaths.map((name) => `export type * as ${name.replace(/\W/g, '_')} from 'turnwise/${name}'`).join('\n')}\n${example}${misuse}`,
  )
  await run(
    dir,
    join(ROOT, 'node_modules/.bin/tsc'),
    'typed.ts',
    '--noEmit',
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    '--types',
    'node',
  )
})

test('it installs from a git address, and builds itself', { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const repository = join(tempDir(), 'turnwise')
  mkdirSync(repository)
  const files = (await run(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard', '-z')).split('\0')
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file))
  await run(repository, 'git', 'init', '--quiet')
  await run(repository, 'git', 'add', '.')
  await run(
    repository,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
    'commit',
    '--quiet',
    '-m',
    'Copy',
  )
  await expectToServe(await installInEmptyFolder(`git+${pathToFileURL(repository)}`))
})
