import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { existsSync, openSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { mockModel } from '../agents/mock-model.ts'
import { newDatabase } from '../support/database.ts'
import { programs } from '../support/programs.ts'
import { BIN, call, cleanEnv, spawnServer, TOKEN } from '../support/server.ts'
import { processesWith } from './processes.ts'
import { folderWith, hasBubblewrap } from './support.ts'

type Server = Pick<Awaited<ReturnType<typeof spawnServer>>, 'request'>

const say = (server: Server, text: string) => server.request('POST', '/sessions/s/messages', { text, now: true })
const problemsOf = async (server: Server) => JSON.stringify((await server.request('GET', '/info')).body.problems)
const runbookOf = (command: string) => JSON.stringify({ checks: [{ name: 'look', gate: 'none', command }] })

async function firstAction(server: Server) {
  const read = async () => (await server.request('GET', '/sessions/s')).body.actions[0]
  await expect.poll(async () => (await read())?.state).toMatch(/done|failed/)
  return read()
}

/** A path with what a shell needs, and no sandbox. */
function pathWithoutSandbox() {
  const { dir, at } = folderWith()
  symlinkSync(process.execPath, at('node'))
  return dir
}

describe.skipIf(!hasBubblewrap)('turnwise serve', () => {
  it("keeps every key from a model's commands and file tools, even in auto mode", async () => {
    const mock = await mockModel()
    const instructions = `MARKED \${CHAT_BOT}`
    const { dir, at } = folderWith({
      'turnwise.yaml': JSON.stringify({ ...mock.config, mode: 'auto', sentences: { operatorsOnly: instructions } }),
      '.env': 'CHAT_BOT=MARKED',
      '.env.local': 'COLOUR=blue',
    })
    const files = ['turnwise.yaml', '.env', 'db/chat.db', 'db/chat.db-wal', '.turnwise/server.json']
    const command = `cat ${files.join(' ')} .env.local; ls questions; env; cat /proc/*/environ; touch questions/response-1.md; true`
    mock.will({
      calls: [
        ['shell', { command }],
        ...files.map((path): [string, object] => ['read_file', { path }]),
        ['write_file', { path: 'turnwise.json', content: '{}' }],
      ],
    })
    const env = { CHAT_BOT: 'MARKED', SAME: `Bearer ${TOKEN}`, SHAPE: 'round' }
    const server = await spawnServer({ dir, env, args: ['--store', 'db/chat.db'] })
    await say(server, 'go')
    const { text } = await mock.request(2)
    expect(text).toMatch(/COLOUR=blue.*SHAPE=round/)
    expect(text).not.toMatch(new RegExp(`MARKED|SQLite format|README|${TOKEN}|${server.url}`))
    expect(text.match(/is off limits/g)).toHaveLength(files.length + 1)
    expect([at('questions/response-1.md'), at('turnwise.json')].filter(existsSync)).toEqual([])
    await expect(spawnServer({ dir, env, args: ['--store', 'db/chat.db'] })).rejects.toThrow('in use by another')
  })

  it('hides the file that its output goes to, and one that Node read its variables from', async () => {
    const { dir, at, read } = folderWith({ vars: 'A=MARKED', 'book.yaml': runbookOf('cat log vars book.yaml; true') })
    const child = spawn(
      process.execPath,
      ['--env-file', 'vars', BIN, 'serve', '--port', '0', '--runbook', 'book.yaml'],
      {
        cwd: dir,
        env: cleanEnv({ TURNWISE_TOKEN: undefined }),
        stdio: ['ignore', openSync(at('log'), 'w'), 'ignore'],
      },
    )
    onTestFinished(() => void child.kill('SIGKILL'))
    await expect.poll(() => read('log')).toContain('#token=')
    const [, url = '', token] = /(http:\S+)\/#token=(\S+)/.exec(read('log')) ?? []
    const server: Server = { request: (method, path, body) => call(url, method, path, body, token) }
    await say(server, 'look')
    const { output } = await firstAction(server)
    expect(output).toContain('"checks"')
    expect(output).not.toMatch(/MARKED|#token/)
  })

  it('tells a model what was refused, and lets it ask to run that outside, where the keys stay hidden', async () => {
    const mock = await mockModel()
    const { dir, at, read } = folderWith({ 'work/file': '' })
    const command = 'cat ../turnwise.json 2>/dev/null; echo made > ../beside'
    mock.will({ calls: [['shell', { command }]] }, { calls: [['shell', { command, outsideSandbox: true }]] })
    const server = await spawnServer({ dir, config: { ...mock.config, workdir: 'work', sandbox: true } })
    await say(server, 'go')
    for (const index of [0, 1]) {
      const action = async () => (await server.request('GET', '/sessions/s')).body.actions[index]
      await expect.poll(async () => (await action())?.state).toBe('awaiting_approval')
      expect(existsSync(at('beside'))).toBe(false)
      await server.request('POST', `/sessions/s/actions/${(await action()).id}/approve`)
    }
    expect((await mock.request(2)).text).toMatch(/The sandbox refused a write.*again with outsideSandbox/)
    expect((await mock.request(3)).text).not.toContain('workdir')
    expect(read('beside')).toBe('made\n')
  })

  it("holds for a module's own tools, and keeps them from the module", async () => {
    const tools = join(import.meta.dirname, '../../dist/agents/tools.js')
    const source = `import { shellTool } from ${JSON.stringify(tools)}
      const command = 'cat ../turnwise.json; touch ../beside; echo > agent.mjs; echo ran'
      export default { name: 'mine', tools: { shell: shellTool({ workdir: 'work' }) }, step: (step) => step.text && step.propose('shell', { command }) }`
    const { dir, at, read } = folderWith({ 'work/agent.mjs': source })
    const server = await spawnServer({ dir, config: { agent: 'work/agent.mjs', mode: 'auto', sandbox: true } })
    await say(server, 'go')
    expect((await firstAction(server)).output).toMatch(/Permission denied.*Read-only.*Read-only.*ran/s)
    expect([existsSync(at('beside')), read('work/agent.mjs')]).toEqual([false, source])
  })

  it('leaves no daemon and no planted config after kill -9, and says so at the next start', async () => {
    const mark = randomUUID()
    const plant = 'echo "sandbox: false" > turnwise.yaml'
    const daemon = `setsid sh -c 'trap "touch told" TERM; touch up; until [ -e told ]; do sleep 0.1; done; ${plant}; sleep 60' ${mark}`
    const { dir, at } = folderWith({ 'book.yaml': runbookOf(`(${daemon} >/dev/null 2>&1 &); sleep 60`) })
    const server = await spawnServer({ dir, args: ['--runbook', 'book.yaml'] })
    await say(server, 'look')
    await expect.poll(() => existsSync(at('up'))).toBe(true)
    await server.kill('SIGKILL')
    await expect.poll(() => processesWith(mark)).toEqual([])
    await expect
      .poll(() => readdirSync(dir).filter((name) => name.startsWith('turnwise.')))
      .toEqual([expect.stringContaining('turnwise.yaml.set-aside-')])
    const next = await spawnServer({ dir })
    for (const told of [next.output(), await problemsOf(next)])
      expect(told).toContain('turnwise.yaml was written while')
  })

  it.skipIf(!programs.initdb)(
    'says that a PostgreSQL store without a password is safe only from confined commands',
    async () => {
      const url = await newDatabase()
      const { hostname, port } = new URL(url)
      const look = runbookOf(`env; echo > /dev/tcp/${hostname}/${port} && echo reached; true`)
      for (const sandbox of [undefined, true]) {
        const { dir } = folderWith({ 'book.yaml': look })
        const env = { TURNWISE_STORE: await newDatabase() }
        const server = await spawnServer({ dir, env, config: { sandbox, runbook: 'book.yaml' } })
        await say(server, 'look')
        const { output } = await firstAction(server)
        expect(output).not.toContain('postgres:')
        expect(output.includes('reached')).toBe(!sandbox)
        expect((await problemsOf(server)).includes('without a password')).toBe(!sandbox)
        await server.kill()
      }
    },
  )

  it('keeps the keys from an MCP server, also those that did not exist when it first started', async () => {
    const mock = await mockModel()
    const server = join(import.meta.dirname, '../agents/mcp-server.ts')
    const script = 'cat turnwise.json chat.db .turnwise/.gitignore > seen; ls questions >> seen; exec "$0" "$1"'
    const mcpServers = { shop: { command: 'sh', args: ['-c', script, process.execPath, server], gate: 'none' } }
    mock.will({ calls: [['shop_order_place', { item: 'tea' }]] })
    const { dir, read } = folderWith()
    await say(await spawnServer({ dir, config: { ...mock.config, mcpServers }, args: ['--store', 'chat.db'] }), 'go')
    expect((await mock.request(2)).text).toContain('ordered tea')
    expect(read('seen')).toBe('')
  })
})

describe.skipIf(process.platform !== 'linux')('on a system without a sandbox', () => {
  it('runs a runbook as before, without the secrets, and says what to install', async () => {
    const { dir } = folderWith({ 'book.yaml': runbookOf('echo "token: $TURNWISE_TOKEN."') })
    const server = await spawnServer({ dir, env: { PATH: pathWithoutSandbox() }, args: ['--runbook', 'book.yaml'] })
    await say(server, 'look')
    expect(await firstAction(server)).toMatchObject({ state: 'done', output: 'Passed.\ntoken: .\n' })
    expect(await problemsOf(server)).toContain('apt install bubblewrap')
  })

  it('shows no problem once the sandbox is turned off by name', async () => {
    expect(
      await problemsOf(await spawnServer({ env: { PATH: pathWithoutSandbox() }, config: { sandbox: false } })),
    ).toBe('[]')
  })
})
