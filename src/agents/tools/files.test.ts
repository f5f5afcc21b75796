import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { chatWith, SESSION } from '../../../test/agents/support.ts'
import { tempDir } from '../../../test/support/runtime.ts'
import type { Mode } from '../../core/vocabulary.ts'
import type { ToolContext } from '../../runtime/agent/agent.ts'
import { plainFileTools } from './files.ts'

async function setUp(mode: Mode = 'normal') {
  const base = tempDir()
  const at = (path: string) => join(base, 'work', path)
  for (const folder of ['src/deep/deeper', '.data', '../work-outside']) mkdirSync(at(folder), { recursive: true })
  writeFileSync(at('../work-outside/secret'), 'secret')
  writeFileSync(at('.data/token'), 'token')
  writeFileSync(at('src/a.txt'), 'one\ntwo\ntwo\n')
  const chat = await chatWith({
    name: 'files',
    tools: {
      ...plainFileTools({ workdir: at('.'), offLimits: ['.data', 'questions'] }),
      // Stands for a person who saves a file while a later action waits.
      by_hand: { gate: 'none', run: ({ path, text }: { path: string; text: string }) => writeFileSync(at(path), text) },
    },
    step(step) {
      for (const call of JSON.parse(step.text || '[]') as [string, object][]) step.propose(...call)
    },
  })
  await chat.runtime.create({ id: SESSION, mode })
  const last = async () => (await chat.view()).actions.at(-1)
  /** Gives the action at its gate, or when it has ended. */
  async function propose(tool: string, args: object) {
    const count = (await chat.states()).length
    await chat.send(JSON.stringify([[tool, args]]))
    await expect.poll(async () => (await chat.states())[count], { interval: 2 }).toMatch(/done|failed|undo|approval/)
    return last()
  }
  const finish = () => chat.clock.advance('7s').then(chat.reply).then(last)
  const call = (tool: string, args: object) => propose(tool, args).then(finish)
  const textOf = (path: string) => readFileSync(at(path), 'utf8')
  return { ...chat, textOf, at, propose, finish, call }
}

describe('the file tools', () => {
  it.each([
    ['read_file', 'src/secret', 'src'],
    ['read_file', 'src/secret', 'src/secret'],
    ['list_files', 'src', 'src'],
    ['write_file', 'src/new/deep', 'src'],
    ['edit_file', 'src/secret', 'src'],
  ] as const)('%s of %s follows no link that takes the place of %s after the check', async (name, path, swapped) => {
    const { at } = await setUp()
    writeFileSync(at('src/secret'), 'secret')
    const swap = () => {
      renameSync(at(swapped), at('moved'))
      symlinkSync(at(swapped.replace('src', '../work-outside')), at(swapped))
    }
    const tool = plainFileTools({ workdir: at('.') }, { reading: swap, writing: swap })[name]
    const context = { sessionId: SESSION, signal: new AbortController().signal } as ToolContext
    await expect(tool.run({ path, content: 'x', oldText: 'secret', newText: 'x' }, context)).rejects.toThrow(
      'by a link',
    )
    expect(readdirSync(at('../work-outside'))).toEqual(['secret'])
    expect(readFileSync(at('../work-outside/secret'), 'utf8')).toBe('secret')
  })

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

describe('a file that changes by hand', () => {
  const LONG = Array.from({ length: 30_000 }, (_, line) => `line ${line}\n`).join('')
  const TWENTY = LONG.slice(0, LONG.indexOf('line 20\n'))

  it.each([
    ['is added to', 'nails\n', 'nails\nmine\n'],
    ['is created', undefined, 'mine\n'],
    ['is deleted', 'nails\n', undefined],
    ['changes where its diff is cut', LONG, LONG.replace('line 15000', 'mine 15000')],
    ['changes deep in a long line', 'x'.repeat(300_000), `${'x'.repeat(150_000)}y${'x'.repeat(149_999)}`],
  ])('and %s while a write waits is shown anew', async (_, before, after) => {
    const { at, propose, clock, view } = await setUp()
    if (before) writeFileSync(at('f'), before)
    const first = await propose('write_file', { path: 'f', content: 'screws\n' })
    if (after) writeFileSync(at('f'), after)
    else rmSync(at('f'))
    await clock.advance('7s')
    await expect.poll(async () => (await view()).actions[0]?.preview?.text === first?.preview?.text).toBe(false)
    expect((await view()).actions[0]?.state).toBe('undo_window')
    expect(readdirSync(at('.')).includes('f') ? readFileSync(at('f'), 'utf8') : undefined).toBe(after)
  })

  it('and is no longer text is left alone', async () => {
    const { at, propose, finish, textOf } = await setUp()
    await propose('write_file', { path: 'src/a.txt', content: 'x' })
    writeFileSync(at('src/a.txt'), '\0')
    expect(await finish()).toMatchObject({ state: 'failed' })
    expect(textOf('src/a.txt')).toBe('\0')
  })

  it('is left alone in auto mode, where nobody sees a diff', async () => {
    const { send, actions, textOf } = await setUp('auto')
    const path = 'src/a.txt'
    await send(
      JSON.stringify([
        ['by_hand', { path, text: 'mine' }],
        ['write_file', { path, content: 'x' }],
      ]),
    )
    expect((await actions('done', 'failed'))[1]?.reason).toContain('changed since this write was proposed')
    expect(textOf(path)).toBe('mine')
  })

  it('after the agent has read it must be read again from its start, whatever it edits meanwhile', async () => {
    const { at, call, textOf } = await setUp()
    const path = 'src/a.txt'
    await call('read_file', { path })
    writeFileSync(at(path), 'mine\none\n')
    await call('edit_file', { path, oldText: 'one', newText: '1' })
    await call('read_file', { path, fromLine: 2 })
    expect((await call('write_file', { path, content: 'x' }))?.reason).toContain('changed since you last saw it')
    expect(textOf(path)).toBe('mine\n1\n')

    await call('read_file', { path })
    await call('edit_file', { path, oldText: '1', newText: '2' })
    for (const content of ['x', 'y'])
      expect(await call('write_file', { path, content })).toMatchObject({ state: 'done' })
  })

  it('is no reason to ask again for an edit that leaves the change intact, nor is an edit before it', async () => {
    const { at, send, actions, finish, textOf } = await setUp()
    writeFileSync(at('f'), TWENTY)
    const edit = (oldText: string, newText: string) => ['edit_file', { path: 'f', oldText, newText }]
    await send(JSON.stringify([edit('line 5', 'a\nb'), edit('line 6', 'c')]))
    await actions('undo_window', 'undo_window')
    const mine = `mine\n${TWENTY.replace('line 7', 'mine too')}`
    writeFileSync(at('f'), mine)
    await finish()
    await actions('done', 'done')
    expect(textOf('f')).toBe(mine.replace('line 5\nline 6', 'a\nb\nc'))
  })

  it.each(['limit = 50\n', 'limit = 5\nlimit = 5\n'])('to %j, where an edit lands, is shown anew', async (mine) => {
    const { at, propose, clock, view, textOf } = await setUp()
    writeFileSync(at('f'), 'limit = 5\n')
    await propose('edit_file', { path: 'f', oldText: '= 5', newText: '= 9', everywhere: true })
    writeFileSync(at('f'), mine)
    await clock.advance('7s')
    await expect.poll(async () => (await view()).actions[0]?.preview?.text).toMatch(/= 90|= 9\n\+limit/)
    expect(textOf('f')).toBe(mine)
  })
})

describe('a file as people save it', () => {
  it.each([
    ['a\rb\rc\r', 'a\nb', 'x\ny\nb', 'x\ry\rb\rc\r'],
    ['a\r\nb\nc\rd', 'a\nb\nc\nd', 'a\nB\nc\nd', 'a\r\nB\nc\rd'],
    ['a\r\nb\nc\r\n', 'a\nb\nc', 'new\na\nb\nc', 'new\r\na\r\nb\nc\r\n'],
    ['a\r\nb\nc\r\n', 'a\r\nb\n', 'b\n', 'b\nc\r\n'],
    ['a\nb\r\n', 'b', 'b\nc', 'a\nb\r\nc\r\n'],
    ['a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    ['a\r\nb', '\nb', '', 'a'],
    ['a\nb\n', 'a\r\nb', 'x\r\ny', 'x\ny\n'],
    ['a\r\nb\r\n', '\r\n', '\n', 'a\nb\n'],
    ['x\r\ny\nx\ry', 'x\ny', 'x\nz', 'x\r\nz\nx\rz'],
  ])('%j, with %j edited to %j, becomes %j', async (before, oldText, newText, after) => {
    const { at, call, textOf } = await setUp('auto')
    writeFileSync(at('f'), before)
    await call('edit_file', { path: 'f', oldText, newText, everywhere: true })
    expect(textOf('f')).toBe(after)
  })

  it.each([
    ['UTF-8', (text: string) => Buffer.from(text)],
    ['UTF-16 LE', (text: string) => Buffer.from(text, 'utf16le')],
    ['UTF-16 BE', (text: string) => Buffer.from(text, 'utf16le').swap16()],
  ])('in %s with a byte order mark is read, edited and written in its form', async (_, encode) => {
    const { at, call, textOf } = await setUp('auto')
    writeFileSync(at('f'), encode('\ufeffsí\r\nno\r\n'))
    expect((await call('read_file', { path: 'f' }))?.output).toBe('sí\r\nno\r\n')
    await call('edit_file', { path: 'f', oldText: 'sí', newText: '👍' })
    expect(readFileSync(at('f'))).toEqual(encode('\ufeff👍\r\nno\r\n'))
    await call('write_file', { path: 'f', content: 'a\nb\nc\n' })
    expect(readFileSync(at('f'))).toEqual(encode('\ufeffa\r\nb\r\nc\r\n'))
    await call('write_file', { path: 'f', content: 'a\n', asGiven: true })
    expect(textOf('f')).toBe('a\n')
  })

  it('with CR line ends and a very long line is read whole, a page at a time', async () => {
    const { at, call } = await setUp()
    const text = `first\r.${'👍'.repeat(40_000)}\rlast`
    writeFileSync(at('f'), text)
    const pages: string[] = []
    for (let next: object | undefined = {}; next; ) {
      const output = String((await call('read_file', { path: 'f', ...next }))?.output)
      const [note = '', line, column = 1] = /\[.*fromLine (\d+)(?: and fromColumn (\d+))?\.\]$/.exec(output) ?? []
      pages.push(output.replace(note, ''))
      next = line ? { fromLine: Number(line), fromColumn: Number(column) } : undefined
    }
    expect(pages.join('')).toBe(text)
    expect(pages.map((page) => page.isWellFormed())).toEqual([true, true, true, true])
  })

  it('that is minified shows its edit', async () => {
    const { at, call, textOf } = await setUp()
    const around = (middle: string) => `${'a;'.repeat(200_000)}${middle}${'b;'.repeat(200_000)}`
    writeFileSync(at('f'), around('debug=0;'))
    const action = await call('edit_file', { path: 'f', oldText: 'debug=0', newText: 'debug=1' })
    expect(action?.preview?.text).toMatch(
      /\n-\[…\].{300,400}debug=0.{400}\[…\]\n.*\n\+\[…\].{300,400}debug=1.{400}\[…\]\n/,
    )
    expect(textOf('f') === around('debug=1;')).toBe(true)
  })
})
