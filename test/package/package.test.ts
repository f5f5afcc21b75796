import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { publint } from 'publint'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { ENTRIES } from '../../scripts/entries.ts'
import { ics } from '../addenda/support.ts'
import { TOKEN } from '../support/server.ts'
import { expectToBeSmall, expectToServe, installTarball, manifest, ROOT, run } from './installing.ts'

const INSTALL_TIMEOUT_MS = 900_000

/** The subpaths that cannot be imported without a package that the user installs. */
const PEER_OF: Record<string, string> = {
  'turnwise/react': 'react',
  'turnwise/agents/model': 'ai',
  'turnwise/agents/adapters': 'ai',
  'turnwise/agents/acp': '@agentclientprotocol/sdk',
  'turnwise/channels/chat-sdk': 'chat',
}
const SUBPATHS = Object.keys(manifest.exports).map((subpath) => join('turnwise', subpath))
const WITHOUT_PEERS = SUBPATHS.filter((subpath) => !PEER_OF[subpath])
const README_EXAMPLE = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, 'README.md'), 'utf8'))?.[1] ?? ''

test('every subpath is exported, and publint finds nothing', async () => {
  expect(SUBPATHS.toSorted()).toEqual(
    Object.keys(ENTRIES)
      .map((name) => (name === 'index' ? 'turnwise' : `turnwise/${name}`))
      .sort(),
  )
  expect((await publint({ pkgDir: ROOT, pack: false, level: 'warning' })).messages).toEqual([])
})

describe('installed from its tarball in an empty folder', () => {
  let dir: string
  beforeAll(() => {
    dir = mkdtempSync(join(tmpdir(), 'turnwise-'))
    return installTarball(dir)
  }, INSTALL_TIMEOUT_MS)
  afterAll(() => rmSync(dir, { recursive: true, force: true }))

  const node = (...args: string[]) => run(dir, process.execPath, ...args)
  const turnwise = (...args: string[]) => node('node_modules/.bin/turnwise', ...args)
  const importAll = (subpaths: string[], first = '') =>
    node('--input-type=module', '-e', [first, ...subpaths.map((subpath) => `await import('${subpath}')`)].join('\n'))

  async function loadedBy(...subpaths: string[]) {
    const hooks = '{ load: (url, context, next) => (console.log(url), next(url, context)) }'
    return (await importAll(subpaths, `(await import('node:module')).registerHooks(${hooks})`)).trim().split('\n')
  }

  /** Lends the project packages of the checkout for one test, which is quicker than installing them. */
  function lend(...names: string[]) {
    for (const name of names) {
      const link = join(dir, 'node_modules', name)
      mkdirSync(dirname(link), { recursive: true })
      symlinkSync(join(ROOT, 'node_modules', name), link)
      onTestFinished(() => rmSync(link))
    }
  }

  /** All declarations are checked, but those of a lent package are not ours to answer for. */
  async function typeErrors(subpaths: string[], resolution: string, code = '') {
    const imports = subpaths.map((subpath, index) => `export * as subpath${index} from '${subpath}'`)
    writeFileSync(join(dir, 'typed.ts'), [...imports, code].join('\n'))
    const compilerOptions = {
      strict: true,
      skipLibCheck: false,
      skipDefaultLibCheck: true,
      noEmit: true,
      target: 'es2022',
      module: resolution === 'bundler' ? 'preserve' : resolution,
      moduleResolution: resolution,
      types: ['node'],
    }
    writeFileSync(join(dir, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['typed.ts'] }))
    return run(dir, join(ROOT, 'node_modules/.bin/tsc'), '--pretty', 'false').then(
      () => [],
      (error) => {
        const errors: string[] = error.message.match(/^.*error TS.*/gm) ?? [error.message]
        return errors.filter((line) => !line.startsWith('../'))
      },
    )
  }

  test('it is under 60 MB, and holds nothing optional', () => expectToBeSmall(dir))

  test('it serves, with metrics and MCP', async () => {
    const url = await expectToServe(dir)
    const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' }
    expect(await (await fetch(`${url}/v1/metrics`, { headers })).text()).toContain('turnwise_')
    const tools = await fetch(`${url}/v1/mcp`, {
      method: 'POST',
      headers: { ...headers, accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
    })
    expect(await tools.text()).toContain('inputSchema')
  })

  test("it reads a calendar, by the bundled table of Windows' zones", async () => {
    const event = 'DTSTART;TZID=Tokyo Standard Time:20200101T090000|RRULE:FREQ=DAILY|SUMMARY:Tea'
    writeFileSync(join(dir, 'daily.ics'), ics(event))
    expect(await turnwise('addenda', 'calendar', 'daily.ics', '--json')).toMatch(/T00:00:00\.000Z/)
  })

  test("the README's example prints what it says", async () => {
    expect(README_EXAMPLE.trimEnd().split('\n').length).toBeLessThan(20)
    writeFileSync(join(dir, 'example.ts'), README_EXAMPLE)
    expect(await node('--no-warnings', 'example.ts')).toBe(`${/\/\/ (.*)\n.*close/.exec(README_EXAMPLE)?.[1]}\n`)
  })

  test('a missing peer is named, with the command that installs it', async () => {
    await expect(turnwise('serve', '--port', '0', '--store', 'postgres://127.0.0.1:1/none')).rejects.toThrow(
      'The PostgreSQL store needs the package pg: run "npm install pg".',
    )
  })

  test('the licences of what is bundled come along', () => {
    const licences = (folder: string) => readFileSync(join(dir, 'node_modules/turnwise', folder, 'LICENSES.md'), 'utf8')
    expect(licences('dist')).toMatch(/^## commander .*\n\n.*MIT/m)
    expect(licences('dist/console')).toMatch(/^## react .*\n\n.*MIT/m)
  })

  test('the root and the client load only our own files, so nothing of Node', async () => {
    const loaded = await loadedBy('turnwise', 'turnwise/client')
    expect(loaded.filter((url) => !url.includes('/node_modules/turnwise/dist/'))).toEqual([])
  })

  test('the subpaths that need no peer are imported without any', async () => {
    expect(await importAll(WITHOUT_PEERS)).toBe('')
  })

  test.each([...new Set(Object.values(PEER_OF))])(
    'the subpaths that need %s are imported with it alone',
    async (peer) => {
      lend(peer)
      expect(await importAll(SUBPATHS.filter((subpath) => PEER_OF[subpath] === peer))).toBe('')
    },
  )

  describe.each(['nodenext', 'bundler'])('under %s', (resolution) => {
    test('the subpaths that need no peer are typed without any', async () => {
      lend('@types/node')
      const misuse = "// @ts-expect-error\nawait runtime.send('s', { text: 42 })"
      expect(await typeErrors(WITHOUT_PEERS, resolution, README_EXAMPLE + misuse)).toEqual([])
    })

    test('all subpaths are typed with their peers', async () => {
      lend('@types/node', ...new Set(Object.values(PEER_OF)))
      const misuse = '// @ts-expect-error\nawait createRuntime({ agent, addendaModel: 42 })'
      expect(await typeErrors(SUBPATHS, resolution, README_EXAMPLE + misuse)).toEqual([])
    })
  })
})
