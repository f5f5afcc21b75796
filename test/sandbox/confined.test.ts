import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { parseConfig } from '../../src/config/index.ts'
import { isListed } from '../../src/sandbox/proxy.ts'
import { folderWith, hasBubblewrap, keep, shellIn, site } from './support.ts'

/** Loopback is otherwise tried directly. */
const CURL = 'curl -sS --noproxy ""'

describe.skipIf(!hasBubblewrap)('a confined command', () => {
  it('writes in the working folder, in what is listed and in its own temporary folder, which then goes', async () => {
    const { at, read } = folderWith({ 'work/file': '', beside: 'beside' })
    const run = shellIn(at('work'), { writable: ['../cache'] })
    const { output, exitCode } = await run('cat ../beside > file && touch ../cache/x && mktemp')
    expect([exitCode, read('work/file'), read('cache/x')]).toEqual([0, 'beside', ''])
    await expect.poll(() => existsSync(output.trim())).toBe(false)
  })

  it.each(['touch ../new', 'ln -s .. up; touch up/new', 'touch .git/hooks/pre-commit', 'git config core.pager x'])(
    'is refused, says so, and works outside: %s',
    async (command) => {
      const { at } = folderWith({ 'work/file': '' })
      execFileSync('git', ['init', '-q'], { cwd: at('work') })
      const run = shellIn(at('work'), true)
      expect(await run(command)).toMatchObject({
        refusal: { text: expect.stringContaining('refused a write'), mayWorkOutside: true },
      })
      expect(existsSync(at('new'))).toBe(false)
      expect(await run(command, { outside: true })).toMatchObject({ exitCode: 0 })
    },
  )

  it('blames the sandbox for no ordinary failure', async () => {
    const run = shellIn(folderWith({ notes: 'On a read-only file system, it fails.' }).dir, true)
    for (const command of ['cat missing', 'cat docs/turnwise.yaml', 'cat notes', 'exit 3'])
      expect((await run(command)).refusal.text).toBe('')
  })

  it('cannot make a writable folder lead elsewhere', async () => {
    const { at } = folderWith({ 'work/deep/cache/x': '', 'other/cache/x': '' })
    const run = shellIn(at('work'), { writable: ['deep/cache'] })
    await run('mv deep gone; ln -s ../other deep')
    expect((await run('touch ../other/cache/new')).exitCode).toBe(1)
  })

  it('reaches a listed host directly, by the proxy and through a tunnel, and no other', async () => {
    const echo = await site((request, response) => request.pipe(response))
    const other = await site()
    const run = shellIn(folderWith().dir, { hosts: [`127.0.0.1:${echo.port}`] })
    const ways = ['curl -sS', CURL, `${CURL} --proxytunnel`]
    for (const curl of ways) {
      const sent = await run(`seq 200000 | ${curl} --data-binary @- http://127.0.0.1:${echo.port}/ | tail -n 1`)
      expect(sent).toMatchObject({ output: '200000\n', refusal: { text: '' } })
      const { refusal } = await run(`${curl} http://127.0.0.1:${other.port}/`)
      expect(refusal.mayWorkOutside).toBe(true)
      expect(refusal.text).toContain(curl === ways[0] ? 'sandbox.hosts' : `a connection to 127.0.0.1:${other.port}`)
    }
    expect(other.seen.requests).toBe(0)
  })

  it("never reaches the server's port, even if that is listed", async () => {
    const server = await site()
    keep({ ports: [server.port] })
    const run = shellIn(folderWith().dir, { hosts: [`127.0.0.1:${server.port}`] })
    const { output } = await run(`curl -s 127.0.0.1:${server.port}; ${CURL} 127.0.0.1:${server.port}`)
    expect(output).toContain('which is the Turnwise server')
    expect(server.seen.requests).toBe(0)
  })

  it('reaches a server of its own, and only those sockets outside that are listed', async () => {
    const { at } = folderWith({ 'work/file': '' })
    const [listed, other] = [await site(undefined, at('listed.sock')), await site(undefined, at('other.sock'))]
    const own = `node -e "http.createServer((_, r) => r.end('own')).listen(0, '127.0.0.1', async function () {
      console.log(await (await fetch('http://127.0.0.1:' + this.address().port)).text()); process.exit() })" 2>/dev/null`
    const curls = ['listed', 'other'].map((name) => `curl -s --unix-socket ../${name}.sock http://localhost/`)
    const { output } = await shellIn(at('work'), { sockets: ['../listed.sock'] })([own, ...curls].join('\n'))
    expect([output, listed.seen.requests, other.seen.requests]).toEqual(['own\nhello', 1, 0])
  })
})

describe('the list of hosts', () => {
  const { sandbox } = parseConfig({ sandbox: { hosts: ['Example.com', '*.example.org', 'db.example:5432'] } })

  it.each([
    ['example.com', 443, true],
    ['example.com', 22, false],
    ['www.example.com', 443, false],
    ['a.b.example.org', 80, true],
    ['example.org', 80, false],
    ['badexample.org', 80, false],
    ['db.example', 5432, true],
    ['db.example', 443, false],
  ])('has %s at port %i: %s', (name, port, expected) => {
    expect(isListed(sandbox ? sandbox.hosts : [], name, port)).toBe(expected)
  })

  it.each([
    [{ hosts: ['https://example.com'] }, 'sandbox.hosts[0]: expected a host such as'],
    [{ hosts: ['*'] }, 'sandbox.hosts[0]: expected a host such as'],
    [{ hosts: ['example.com:70000'] }, 'sandbox.hosts[0]: expected a host such as'],
    [{ host: [] }, 'sandbox.host: unknown key'],
    [{ confine: false, hosts: ['example.com'] }, 'sandbox.hosts: expected none'],
    ['yes', 'sandbox: expected true, false'],
    [null, 'sandbox: expected true, false'],
  ])('refuses %j', (written, message) => {
    expect(() => parseConfig({ sandbox: written })).toThrow(message)
  })
})
