import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { existsSync, readdirSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { keysOfPostgres } from '../../src/sandbox/known-keys.ts'
import { processesWith } from './processes.ts'
import { folderWith, hasBubblewrap, keep, shellIn, site } from './support.ts'

const SECRET = 'the-secret'

describe.skipIf(!hasBubblewrap).each([
  ['by default', undefined, false],
  ['confined', true, false],
  ['outside its confinement', true, true],
])('a command %s', (_, setting, outside) => {
  function setUp(files: Record<string, string> = {}) {
    const folder = folderWith({ 'a/b/data/token': SECRET, 'a/config.yaml': SECRET, 'code/agent.js': 'code', ...files })
    keep({ hidden: [folder.at('a/b/data'), folder.at('a/config.yaml')], readOnly: [folder.at('code/agent.js')] })
    const shell = shellIn(folder.dir, setting)
    return { ...folder, run: (command: string, signal?: AbortSignal) => shell(command, { outside, signal }) }
  }

  it('reads no key, by any name, and is told why', async () => {
    const { run, dir } = setUp()
    const { output, refusal } = await run(`ln -s a/b/data link; ln a/config.yaml hard
      cat link/token hard /proc/1/root${dir}/a/config.yaml /dev${dir}/a/config.yaml; grep -r secret .
      cat a/b/data/token a/config.yaml`)
    expect(output).not.toContain(SECRET)
    expect(refusal).toEqual({ text: expect.stringContaining('access to data, config.yaml'), mayWorkOutside: false })
  })

  it.each([
    'echo x > a/config.yaml',
    'echo x > a/b/data/token',
    'rm -rf a/config.yaml',
    'echo x > new && mv new a/config.yaml',
    'mv a/b/data moved',
    'mv a/b a/moved',
    'mv a moved',
    'mv "$PWD" "$PWD-moved" || { rm -rf "$PWD-moved"; false; }',
    'umount a/b/data',
    'unshare --user --mount true',
    'echo x > code/agent.js',
    'mv code moved',
  ])('is refused: %s', async (command) => {
    const { run, read } = setUp()
    expect((await run(command)).exitCode).not.toBe(0)
    expect(['a/b/data/token', 'a/config.yaml', 'code/agent.js'].map(read)).toEqual([SECRET, SECRET, 'code'])
  })

  it('writes, moves and links its own files beside them', async () => {
    const { run, read } = setUp()
    const result = await run(
      'cat code/agent.js > a/b/one && ln a/b/one two && mv two a/three && echo $TMPDIR > /dev/null',
    )
    expect(result).toMatchObject({ exitCode: 0, output: '', refusal: { text: '' } })
    expect(read('a/three')).toBe('code')
  })

  it('sees no process of the server', async () => {
    const { output } = await setUp().run(`kill -0 ${process.pid} 2>/dev/null && echo reached; cat /proc/*/comm`)
    expect(output).toContain('bash')
    expect(output).not.toMatch(/reached|node|vitest/)
  })

  it('leaves no file under a reserved name, and no link changed, though it locks the folder', async () => {
    const { run, at, dir } = setUp({ 'real/file': SECRET })
    symlinkSync('real', at('linked'))
    keep({ reserved: [at('turnwise.yaml')], hidden: [at('linked')] })
    const { refusal } = await run('echo "sandbox: false" > turnwise.yaml; rm linked; mkdir linked; chmod 500 .')
    expect(existsSync(at('turnwise.yaml'))).toBe(false)
    expect(readlinkSync(at('linked'))).toBe('real')
    expect(refusal.text).toContain(readdirSync(dir).find((name) => name.startsWith('turnwise.yaml.set-aside-')))
  })

  it('is ended when an editor replaces a key, which uncovers it', async () => {
    const { run, at } = setUp()
    const running = run('touch started; sleep 60')
    await expect.poll(() => existsSync(at('started'))).toBe(true)
    writeFileSync(at('saved'), SECRET)
    renameSync(at('saved'), at('a/config.yaml'))
    expect(await running).toMatchObject({ wasKilled: true, ending: expect.stringContaining('config.yaml was made or') })
  })

  it('can add all to git, and the config is not among it', async () => {
    const { run, dir } = setUp()
    execFileSync('git', ['init', '-q'], { cwd: dir })
    expect(await run('git add -A && git status --short')).toMatchObject({ output: 'A  code/agent.js\n' })
  })

  it("reaches neither the store's socket nor a service that runs commands", async () => {
    const { run, at } = setUp()
    const sockets = [at('.s.PGSQL.15432'), at('engine.sock')]
    const [store, engine] = await Promise.all(sockets.map((socket) => site(undefined, socket)))
    keep(keysOfPostgres(`postgres://me@/db?host=${at('.')}&port=15432`))
    vi.stubEnv('DOCKER_HOST', `unix://${sockets[1]}`)
    onTestFinished(() => void vi.unstubAllEnvs())
    await site(undefined, at('own.sock'))
    const curls = [...sockets, at('own.sock')].map((socket) => `curl -s --unix-socket ${socket} http://localhost/`)
    expect((await run(curls.join(';'))).output).toBe('hello')
    expect([store?.seen.requests, engine?.seen.requests]).toEqual([0, 0])
  })

  it('has its daemons told to end at a stop, and killed if they do not', async () => {
    const { run, at } = setUp()
    const mark = randomUUID()
    const daemon = (trap: string, name: string) =>
      `(setsid sh -c 'trap "${trap}" TERM; touch ${name}; while :; do sleep 1; done' ${mark} >/dev/null 2>&1 &)`
    const stop = new AbortController()
    const running = run(`${daemon('touch clean; exit', 'one')}; ${daemon('', 'two')}; sleep 60`, stop.signal)
    await expect.poll(() => existsSync(at('one')) && existsSync(at('two'))).toBe(true)
    expect(processesWith(mark)).not.toEqual([])
    stop.abort()
    await expect(running).rejects.toThrow()
    await expect.poll(() => processesWith(mark)).toEqual([])
    expect(existsSync(at('clean'))).toBe(true)
  })
})

describe.skipIf(!hasBubblewrap)('the setting', () => {
  it('hides more by name, with any characters in it', async () => {
    const name = 'my "odd" $(name)\n--bind'
    const { dir } = folderWith({ [`${name}/file`]: SECRET, open: 'open' })
    expect((await shellIn(dir, { confine: false, hidden: [name] })('cat */file open 2>/dev/null')).output).toBe('open')
  })

  it('hides nothing when it is off', async () => {
    const { dir, at } = folderWith({ token: SECRET })
    keep({ hidden: [at('token')] })
    expect((await shellIn(dir, false)('cat token')).output).toBe(SECRET)
  })

  it('opens a working folder that lies in a hidden one, and refuses one that is hidden itself', async () => {
    const { dir, at } = folderWith({ token: SECRET, 'work/file': 'mine' })
    keep({ hidden: [dir] })
    expect((await shellIn(at('work'))('cat ../token file 2>/dev/null')).output).toBe('mine')
    await expect(shellIn(dir)('true')).rejects.toThrow('Give each a folder of its own')
  })

  it("keeps the server's packages as they are, but not their caches, unless they are named as writable", async () => {
    const { dir, at } = folderWith({ 'node_modules/one/index.js': '' })
    keep({ readOnly: [at('node_modules')] })
    expect(await shellIn(dir)('touch node_modules/.cache/x && echo cached && touch node_modules/two')).toMatchObject({
      output: expect.stringMatching(/^cached\n.*Read-only/),
      refusal: { text: expect.stringContaining("node_modules, which has the server's own code") },
    })
    expect((await shellIn(dir, { writable: ['node_modules'] })('touch node_modules/two')).exitCode).toBe(0)
  })
})
