import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { chatWith, SESSION } from '../../../test/agents/support.ts'
import { tempDir } from '../../../test/support/runtime.ts'
import { fileTools } from './files.ts'

async function setUp() {
  const base = tempDir()
  const at = (path: string) => join(base, 'work', path)
  for (const folder of ['src/deep/deeper', '.data', '../work-outside']) mkdirSync(at(folder), { recursive: true })
  writeFileSync(at('../work-outside/secret'), 'secret')
  writeFileSync(at('.data/token'), 'token')
  writeFileSync(at('src/a.txt'), 'one\ntwo\ntwo\n')
  const chat = await chatWith({
    name: 'files',
    tools: fileTools({ workdir: at('.'), offLimits: ['.data', 'questions'] }),
    step: (step) => step.text && step.propose(...(JSON.parse(step.text) as [string, object])),
  })
  await chat.runtime.create({ id: SESSION })
  const last = async () => (await chat.view()).actions.at(-1)
  /** Gives the action at its gate, or when it has ended. */
  async function propose(tool: string, args: object) {
    const count = (await chat.states()).length
    await chat.send(JSON.stringify([tool, args]))
    await expect.poll(async () => (await chat.states())[count], { interval: 2 }).toMatch(/done|failed|undo|approval/)
    return last()
  }
  const finish = () => chat.clock.advance('7s').then(chat.reply).then(last)
  const call = (tool: string, args: object) => propose(tool, args).then(finish)
  return { at, propose, finish, call }
}

describe('the file tools', () => {
  it('read and list without a gate', async () => {
    const { propose } = await setUp()
    expect(await propose('read_file', { path: 'src/a.txt', fromLine: 2 })).toMatchObject({ output: 'two\ntwo\n' })
    expect(await propose('list_files', {})).toMatchObject({ output: 'src/\nsrc/a.txt\nsrc/deep/' })
  })

  it('page through a long file without losing a line', async () => {
    const { at, call } = await setUp()
    const text = Array.from({ length: 5000 }, (_, line) => `line ${line}\n`).join('')
    writeFileSync(at('long'), text)
    const [, page, fromLine] =
      /^(.*)\[.*fromLine (\d+)\.\]$/s.exec(String((await call('read_file', { path: 'long' }))?.output)) ?? []
    expect(`${page}${(await call('read_file', { path: 'long', fromLine: Number(fromLine) }))?.output}`).toBe(text)
  })

  it('show a diff, and write only after the undo window', async () => {
    const { at, propose, finish } = await setUp()
    const action = await propose('edit_file', { path: './src/a.txt', oldText: 'one', newText: '$& 1' })
    expect(action).toMatchObject({ state: 'undo_window', description: 'edit src/a.txt' })
    expect(action?.preview?.text).toBe('--- src/a.txt\n+++ src/a.txt\n@@ -1,3 +1,3 @@\n-one\n+$& 1\n two\n two\n')
    expect(readFileSync(at('src/a.txt'), 'utf8')).toMatch(/^one/)
    await finish()
    expect(readFileSync(at('src/a.txt'), 'utf8')).toBe('$& 1\ntwo\ntwo\n')
  })

  it('make folders, and show a large new file whole', async () => {
    const { at, call } = await setUp()
    const content = 'x\n'.repeat(1500)
    const action = await call('write_file', { path: 'new/b.txt', content })
    expect(action?.preview?.text).toBe(`--- /dev/null\n+++ new/b.txt\n${'+x\n'.repeat(1500)}`)
    expect(readFileSync(at('new/b.txt'), 'utf8')).toBe(content)
    expect(readdirSync(at('new'))).toEqual(['b.txt'])
  })

  it("keep a file's mode, byte order mark and line ends", async () => {
    const { at, call } = await setUp()
    writeFileSync(at('run'), '\ufeffa\r\nb\r\n', { mode: 0o750 })
    await call('edit_file', { path: 'run', oldText: 'a\nb', newText: 'c\nd' })
    expect(readFileSync(at('run'), 'utf8')).toBe('\ufeffc\r\nd\r\n')
    expect(statSync(at('run')).mode & 0o777).toBe(0o750)
  })

  it('say what is wrong with a call', async () => {
    const { at, propose } = await setUp()
    writeFileSync(at('latin'), Buffer.from('caf\xe9', 'latin1'))
    execFileSync('mkfifo', [at('pipe')])
    for (const [tool, args, reason] of [
      ['edit_file', { path: 'src/a.txt', oldText: 'two', newText: '' }, '2 times'],
      ['edit_file', { path: 'src/a.txt', oldText: 'six', newText: '' }, 'does not contain'],
      ['edit_file', { path: 'latin', oldText: 'caf', newText: '' }, 'not UTF-8'],
      ['read_file', { path: 'missing' }, 'no file missing'],
      ['read_file', { path: 'src' }, 'a folder'],
      ['read_file', { path: 'pipe' }, 'not an ordinary file'],
    ] as const)
      expect(await propose(tool, args)).toMatchObject({ state: 'failed', reason: expect.stringContaining(reason) })
  })

  it("stay in the working folder and out of the server's, links included", async () => {
    const { at, propose } = await setUp()
    symlinkSync(at('../work-outside'), at('out'))
    symlinkSync(at('../work-outside/new'), at('dangling'))
    symlinkSync(at('.data'), at('src/data'))
    const paths = ['../work-outside/secret', at('../work-outside'), 'out/secret', 'out/new/file', 'dangling']
    for (const path of [...paths, '.data/token', 'src/../.DATA/token', 'src/data/token', 'questions/response.md'])
      for (const tool of ['read_file', 'list_files', 'write_file', 'edit_file']) {
        const action = await propose(tool, { path, content: 'x', oldText: 'secret', newText: 'x' })
        expect(action?.reason, `${tool} ${path}`).toMatch(/outside the working folder|off limits|link to nothing/)
      }
    expect((await propose('list_files', { depth: 9 }))?.output).not.toMatch(/secret|token/)
  })

  it('notice a link that was made during the undo window', async () => {
    const { at, propose, finish } = await setUp()
    await propose('write_file', { path: 'later/secret', content: 'x' })
    symlinkSync(at('../work-outside'), at('later'))
    expect(await finish()).toMatchObject({ state: 'failed' })
    expect(readFileSync(at('../work-outside/secret'), 'utf8')).toBe('secret')
  })

  it.each([
    ['read_file', '.env.local', 'approve'],
    ['read_file', 'alias', 'approve'],
    ['read_file', '.env.example', 'none'],
    ['write_file', '.git/hooks/pre-commit', 'approve'],
    ['write_file', '.gitignore', 'undo'],
  ])('gate %s of %s with %s', async (tool, path, gate) => {
    const { at, propose } = await setUp()
    writeFileSync(at('.env'), 'KEY=1')
    symlinkSync('.env', at('alias'))
    expect(await propose(tool, { path, content: '' })).toMatchObject({ gate })
  })
})
