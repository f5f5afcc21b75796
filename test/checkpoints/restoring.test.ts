import * as fs from 'node:fs'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { FolderChanged } from '../../src/checkpoints/index.ts'
import { goBack, summary, TestFolder } from './folder.ts'

test('brings back every byte, mode and link, touches nothing else, and can be undone', async () => {
  const names = ['-rf', ':(glob)*', 'new\nline', 'tab\t"q"\\', ' ü 😀 ', 'git~1', 'a.git/HEAD']
  const folder = new TestFolder({ ...Object.fromEntries(names.map((name) => [name, name])), 'still/same': 's' })
  folder.write({ binary: Buffer.from([0, 255, 13, 10]), run: '#!', secret: 'k', empty: '', 'dir/a/b': 'b', file: 'f' })
  const latin = Buffer.from(folder.path('caf\xe9'), 'latin1')
  fs.writeFileSync(latin, 'not UTF-8')
  fs.chmodSync(folder.path('run'), 0o755)
  fs.chmodSync(folder.path('secret'), 0o600)
  fs.symlinkSync('/nowhere', folder.path('link'))
  const checkpoints = folder.open()
  const [original, still] = [folder.state(), folder.state('still', true)]
  const id = await checkpoints.take('s', '1')

  folder.remove(...names, 'secret', 'empty', 'dir', 'file', 'link')
  fs.rmSync(latin)
  fs.chmodSync(folder.path('run'), 0o644)
  folder.write({ binary: 'text', dir: 'now a file', 'file/in/side': 'x', link: 'now a file', 'new/deep/n': 'n' })
  const edited = folder.state()
  const preview = await checkpoints.previewRestore(id)
  expect(summary(preview)).toEqual(expect.arrayContaining(['added secret', 'deleted new/deep/n', 'modified run']))
  expect(folder.state()).toEqual(edited)

  const restored = await checkpoints.restore(id, { expected: preview.token, owner: 's' })
  expect(summary(restored)).toEqual(summary(preview))
  expect(restored.skipped).toEqual([])
  expect(folder.state()).toEqual(original)
  expect(folder.has('new')).toBe(false)
  expect(folder.state('still', true)).toEqual(still)
  await goBack(checkpoints, restored.undoId)
  expect(folder.state()).toEqual(edited)
})

test('refuses a folder that changed since the preview, unless only ignored files did', async () => {
  const folder = new TestFolder({ a: '1', b: '1', '.gitignore': '*.log' })
  const checkpoints = folder.open()
  const id = await checkpoints.take('s', '1')
  folder.write({ a: '2' })
  const stale = await checkpoints.previewRestore(id)
  folder.write({ a: '3' })
  await expect(checkpoints.restore(id, { expected: stale.token, owner: 's' })).rejects.toBeInstanceOf(FolderChanged)
  expect(folder.read('a')).toBe('3')
  const { token } = await checkpoints.previewRestore(id)
  folder.write({ 'build.log': '' })
  await checkpoints.restore(id, { expected: token, owner: 's' })
  expect(folder.read('a')).toBe('1')
})

test('leaves a file that is edited during the restore', async () => {
  const folder = new TestFolder({ a: '1', b: '1' })
  let onClock = (): void => {}
  const nowMs = (): number => {
    onClock()
    return 0
  }
  const checkpoints = folder.open({ nowMs })
  const id = await checkpoints.take('s', '1')
  folder.write({ a: '2', b: '2', c: '2' })
  const { token } = await checkpoints.previewRestore(id)
  // The clock is read when the present has been stored, just before the first change.
  onClock = () => folder.write({ a: 'mine', c: 'mine' })
  const restored = await checkpoints.restore(id, { expected: token, owner: 's' })
  expect(summary(restored)).toEqual(['modified b'])
  expect(restored.skipped.map(({ reason }) => reason)).toEqual(['changed', 'changed'])
  expect(fs.readdirSync(folder.workdir).map(folder.read)).toEqual(['mine', '1', 'mine'])
})

test('refuses the checkpoint of another folder, but not of one that moved with its checkpoints', async () => {
  const folder = new TestFolder({ a: '1', '../other/b': '' })
  const first = folder.open({ dir: folder.path('data') })
  const id = await first.take('s', '1')
  await first.close()
  const other = folder.open({ dir: folder.path('data'), workdir: folder.path('../other') })
  await expect(other.previewRestore(id)).rejects.toThrow('another working folder')
  await other.close()
  folder.write({ a: '2' })
  fs.renameSync(folder.workdir, folder.path('../moved'))
  await goBack(folder.open({ dir: folder.path('../moved/data'), workdir: folder.path('../moved') }), id)
  expect(folder.read('../moved/a')).toBe('1')
})

describe('never destroys what no checkpoint holds', () => {
  const LARGE = 'x'.repeat(101)
  type Files = Record<string, string>
  const cases: [string, Files, string[], Files, string][] = [
    ['a file that became ignored', { x: '1' }, [], { '.gitignore': 'x', x: 'mine' }, 'in_the_way'],
    ['a file that was ignored', { '.gitignore': 'x', x: 'mine' }, ['.gitignore'], {}, 'not_held'],
    ['a file that became too large', { x: '1' }, [], { x: LARGE }, 'in_the_way'],
    ['a file that was too large', { x: LARGE }, [], { x: 'mine' }, 'not_held'],
    ["a folder with an ignored file, in a file's place", { x: '1' }, ['x'], { 'x/.gitignore': '*' }, 'in_the_way'],
    ["a repository in a file's place", { x: '1' }, ['x'], { 'x/.git/HEAD': 'mine' }, 'in_the_way'],
    ["a folder with an excluded file, in a file's place", { x: '1' }, ['x'], { 'x/key': 'mine' }, 'in_the_way'],
    ["a large file in a folder's place", { 'x/a': '1' }, ['x'], { x: LARGE }, 'in_the_way'],
    ['a folder that was ignored', { '.gitignore': 'x/', 'x/a/b': 'mine' }, ['.gitignore'], {}, 'not_held'],
  ]
  test.each(cases)('%s', async (_, before, removed, after, reason) => {
    const folder = new TestFolder({ ...before, other: '1' })
    const checkpoints = folder.open({ limits: { fileBytes: 100 }, exclude: ['x/key'] })
    const id = await checkpoints.take('s', '1')
    folder.remove(...removed)
    folder.write({ ...after, other: '2' })
    const mine = folder.state('x', true)
    const skipped = [{ path: expect.stringMatching(/^x/), reason }]
    expect((await checkpoints.previewRestore(id)).skipped).toEqual(skipped)
    const restored = await goBack(checkpoints, id)
    expect(restored.skipped).toEqual(skipped)
    expect([folder.state('x', true), folder.read('other')]).toEqual([mine, '1'])
    await goBack(checkpoints, restored.undoId)
    expect([folder.state('x', true), folder.read('other')]).toEqual([mine, '2'])
  })

  test('nor shows a file as added or deleted because its rule changed', async () => {
    const folder = new TestFolder({ '.gitignore': '.env', '.env': 'KEY', notes: '' })
    const checkpoints = folder.open()
    const before = await checkpoints.take('s', '1')
    folder.write({ '.gitignore': 'notes' })
    expect(summary(await checkpoints.changes(before, await checkpoints.take('s', '2')))).toEqual([
      'modified .gitignore',
    ])
  })

  test('nor writes through a link', async () => {
    const folder = new TestFolder({ 'held/a': '1', 'ignored/a': '1', soft: '1', hard: '1', '../outside/a': 'outside' })
    const checkpoints = folder.open()
    const id = await checkpoints.take('s', '1')
    folder.remove('held', 'ignored', 'soft', 'hard')
    folder.write({ '.gitignore': 'ignored' })
    for (const name of ['held', 'ignored']) fs.symlinkSync('../outside', folder.path(name))
    fs.symlinkSync('../outside/a', folder.path('soft'))
    fs.linkSync(folder.path('../outside/a'), folder.path('hard'))
    const outside = folder.state('../outside')
    expect((await goBack(checkpoints, id)).skipped).toEqual([{ path: 'ignored/a', reason: 'in_the_way' }])
    expect(folder.state('../outside')).toEqual(outside)
    expect(['held/a', 'soft', 'hard'].map(folder.read)).toEqual(['1', '1', '1'])
  })
})

test('any folder can be reached from any other, and back', async () => {
  const folder = new TestFolder()
  const checkpoints = folder.open()
  const path = fc.array(fc.constantFrom('a', 'b', 'a.b'), { minLength: 1, maxLength: 3 })
  const layout = fc.array(fc.tuple(path, fc.constantFrom('1', '2', 'link', 'executable')), { maxLength: 8 })
  const lay = (files: [string[], string][]): Record<string, string> => {
    folder.remove(...fs.readdirSync(folder.workdir))
    const laid: string[] = []
    for (const [parts, content] of files) {
      const name = parts.join('/')
      if (laid.some((other) => `${other}/`.startsWith(`${name}/`) || name.startsWith(`${other}/`))) continue
      laid.push(name)
      folder.write({ [name]: content })
      if (content === 'executable') fs.chmodSync(folder.path(name), 0o755)
      if (content !== 'link') continue
      folder.remove(name)
      fs.symlinkSync('b', folder.path(name))
    }
    return folder.state()
  }
  const property = fc.asyncProperty(layout, layout, async (first, second) => {
    const before = lay(first)
    const id = await checkpoints.take('s', 'turn')
    const after = lay(second)
    const { undoId } = await goBack(checkpoints, id)
    expect(folder.state()).toEqual(before)
    await goBack(checkpoints, undoId)
    expect(folder.state()).toEqual(after)
  })
  await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 10) })
})
