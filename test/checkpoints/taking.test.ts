import * as fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { CheckpointsUnavailable } from '../../src/checkpoints/index.ts'
import { goBack, summary, TestFolder } from './folder.ts'

afterEach(() => vi.unstubAllEnvs())

describe('changes', () => {
  test('come with their status, lines and diff', async () => {
    const folder = new TestFolder({ 'a.txt': 'one\ntwo\n', 'gone.txt': 'x\n', same: 's', run: 'r' })
    const checkpoints = folder.open()
    const before = await checkpoints.take('s', '1')
    expect(await checkpoints.take('other', '1')).toBe(before)
    folder.write({ 'a.txt': 'one\nzwö\ndiff --git a/1 b/1\n', 'new/é.txt': 'n', picture: Buffer.from([0, 1]) })
    folder.remove('gone.txt')
    fs.chmodSync(folder.path('run'), 0o755)
    const after = await checkpoints.take('s', '2')

    const none = { addedLines: 0, removedLines: 0 }
    const { files, total } = await checkpoints.changes(before, after)
    expect(total).toBe(5)
    expect(files).toEqual([
      {
        path: 'a.txt',
        status: 'modified',
        addedLines: 2,
        removedLines: 1,
        diff: '@@ -1,2 +1,3 @@\n one\n-two\n+zwö\n+diff --git a/1 b/1\n',
      },
      { path: 'gone.txt', status: 'deleted', ...none, removedLines: 1, diff: '@@ -1 +0,0 @@\n-x\n' },
      {
        path: 'new/é.txt',
        status: 'added',
        ...none,
        addedLines: 1,
        diff: '@@ -0,0 +1 @@\n+n\n\\ No newline at end of file\n',
      },
      { path: 'picture', status: 'added', ...none, omitted: 'binary' },
      { path: 'run', status: 'modified', ...none, kind: { before: 'file', after: 'executable' } },
    ])
    const cheap = await checkpoints.changes(before, after, { diffs: false })
    expect(cheap.files).toEqual(files.map(({ diff: _, ...rest }) => rest))
    expect((await checkpoints.changes(before, after, { path: 'new/é.txt' })).files).toEqual([files[2]])
  })

  test('are bounded', async () => {
    const folder = new TestFolder()
    const checkpoints = folder.open({ limits: { fileBytes: 2_000_000 } })
    const before = await checkpoints.take('s', '1')
    folder.write({ huge: 'h\n'.repeat(600_000), unstored: 'UNSTORED'.repeat(300_000) })
    for (let at = 10; at < 30; at++) folder.write({ [`long${at}`]: 'a line\n'.repeat(20_000) })
    for (let at = 0; at < 1000; at++) folder.write({ [`z/${at}`]: '' })
    const after = await checkpoints.take('s', '2')
    const { files, total } = await checkpoints.changes(before, after)
    expect([files.length, total]).toEqual([1000, 1022])
    expect(files.filter(({ omitted }) => omitted === 'too_large').map(({ path }) => path)).toEqual(['huge', 'unstored'])
    expect(files[1]).toMatchObject({ addedLines: 20_000, isCut: true, diff: expect.stringMatching(/\+a line\n$/) })
    expect(files.map(({ diff }) => diff).join('').length).toBeLessThanOrEqual(2 ** 20)
    expect(files[20]).toMatchObject({ path: 'long29', diff: '', isCut: true })
    expect((await checkpoints.changes(before, after, { path: 'long29' })).files[0]?.diff).toContain('+a line')
    expect(folder.stores('UNSTORED')).toBe(false)
  })

  test.each([false, true])('are seen within one second, at the same size and time (restart: %s)', async (restarts) => {
    const folder = new TestFolder()
    let checkpoints = folder.open()
    await setTimeout(1020 - (Date.now() % 1000))
    const ids = new Set<string>()
    for (let round = 0; round < 6; round++) {
      folder.write({ a: `${round}` })
      fs.utimesSync(folder.path('a'), 1000, 1000)
      if (round % 2 === 1) await setTimeout(30)
      ids.add(await checkpoints.take('s', `${round}`))
      if (!restarts) continue
      await checkpoints.close()
      checkpoints = folder.open()
    }
    expect(ids.size).toBe(6)
  })

  test('are seen in a file that had long been still', async () => {
    const folder = new TestFolder({ a: '1', b: '1' })
    const checkpoints = folder.open()
    await setTimeout(1050)
    const before = await checkpoints.take('s', '1')
    folder.write({ a: '2' })
    folder.remove('b')
    const after = await checkpoints.take('s', '2')
    expect(summary(await checkpoints.changes(before, after))).toEqual(['modified a', 'deleted b'])
  })
})

describe('what is covered', () => {
  /** The files that a checkpoint of the folder holds. */
  async function covered(folder: TestFolder, workdir = '.', exclude: string[] = []): Promise<string[]> {
    const checkpoints = folder.open({ workdir: folder.path(workdir), exclude })
    const id = await checkpoints.take('s', '1')
    return folder
      .git('.', `--git-dir=${folder.dir}/git`, 'ls-tree', '-r', '-z', '--name-only', `${id}:files`)
      .split('\0')
      .slice(0, -1)
  }

  test('ignore rules count without a repository', async () => {
    const folder = new TestFolder({ '.gitignore': '\ufeff*.log\r\nbuild/\r\n', 'a.log': '', 'build/b': '', c: '' })
    expect(await covered(folder)).toEqual(['.gitignore', 'c'])
  })

  test('the rules of the repository around the folder count', async () => {
    const folder = new TestFolder({ '.gitignore': '*.log\n/:a*/out\n', beside: '', ':a [b]/kept.log': '' })
    folder.git('.', 'init')
    folder.git('.', 'add', '--force', './:a [b]/kept.log')
    folder.write({ '.git/info/exclude': 'mine\n' })
    for (const name of ['x.log', 'out/y', 'mine', 'src/z', 'token']) folder.write({ [`:a [b]/${name}`]: '' })
    expect(await covered(folder, ':a [b]', ['token'])).toEqual(['kept.log', 'src/z'])
  })

  test.each(['scratch/\n', '*\n'])('a folder that %j ignores whole goes by its own rules', async (rule) => {
    const folder = new TestFolder({ '.gitignore': rule, 'scratch/in/.gitignore': 'b' })
    folder.write({ 'scratch/in/a': '', 'scratch/in/b': '' })
    folder.git('.', 'init')
    expect(await covered(folder, 'scratch/in')).toEqual(['.gitignore', 'a'])
  })

  test('the files of nested repositories and submodules, but not their .git', async () => {
    const folder = new TestFolder({ '../library/l': '', 'in/.gitignore': 'x', 'in/x': '', 'in/deep/d': '' })
    folder.commit('../library')
    folder.git('.', 'init')
    folder.git('.', 'submodule', 'add', folder.path('../library'), 'module')
    folder.git('in', 'init')
    folder.commit('in/deep')
    folder.write({ 'in/deep/key': '' })
    expect(await covered(folder, '.', ['in/deep/key'])).toEqual([
      '.gitmodules',
      'in/.gitignore',
      'in/deep/d',
      'module/l',
    ])
  })

  test('a tracked file that a rule matches', async () => {
    const folder = new TestFolder({ 'dist/a': '1', 'dist/b': '1', 'linked/c': '1', '../outside/c': 'OUTSIDE' })
    folder.commit('.')
    folder.remove('linked')
    fs.symlinkSync('../outside', folder.path('linked'))
    folder.write({ '.gitignore': 'dist\nlinked\n', 'dist/untracked': 'IGNORED' })
    const checkpoints = folder.open()
    const before = await checkpoints.take('s', '1')
    folder.write({ 'dist/a': '2' })
    folder.remove('dist/b')
    const after = await checkpoints.take('s', '2')
    expect(summary(await checkpoints.changes(before, after))).toEqual(['modified dist/a', 'deleted dist/b'])
    expect([folder.stores('IGNORED'), folder.stores('OUTSIDE')]).toEqual([false, false])
    const { undoId } = await goBack(checkpoints, before)
    expect([folder.read('dist/a'), folder.read('dist/b')]).toEqual(['1', '1'])
    await goBack(checkpoints, undoId)
    expect(folder.has('dist/b')).toBe(false)
  })

  test('nothing that is off limits, whatever the rules and the index say', async () => {
    const folder = new TestFolder({ 'data/token': 'SECRET', 'real.yaml': 'SECRET', database: 'd' })
    fs.symlinkSync('real.yaml', folder.path('config.yaml'))
    folder.commit('.')
    folder.write({ '.gitignore': 'token\n!data\n!*.yaml\n' })
    const dir = folder.path('ours')
    const checkpoints = folder.open({ dir, exclude: [folder.path('data'), 'config.yaml', 'later', '/elsewhere'] })
    const before = await checkpoints.take('s', '1')
    folder.write({ 'data/token': 'SECRET 2', 'real.yaml': 'SECRET 2', 'later/x': 'SECRET', database: 'e' })
    expect(summary(await checkpoints.changes(before, await checkpoints.take('s', '2')))).toEqual(['modified database'])
    expect(await goBack(checkpoints, before)).toMatchObject({ total: 1, skipped: [] })
    expect([folder.read('data/token'), folder.read('later/x')]).toEqual(['SECRET 2', 'SECRET'])
    expect(folder.stores('SECRET', dir)).toBe(false)
    expect(folder.git('.', 'status', '--porcelain')).not.toContain('ours')
  })

  test('a path that was made off limits later is no longer shown or restored', async () => {
    const folder = new TestFolder({ key: '1' })
    const earlier = folder.open()
    const before = await earlier.take('s', '1')
    folder.remove('key')
    const after = await earlier.take('s', '2')
    await earlier.close()
    const checkpoints = folder.open({ exclude: ['key'] })
    expect((await checkpoints.changes(before, after)).total).toBe(0)
    expect(await goBack(checkpoints, before)).toMatchObject({ total: 0, skipped: [] })
    expect(folder.has('key')).toBe(false)
  })
})

test("the user's repository, config and programs play no part", async () => {
  const folder = new TestFolder({ 'a.txt': 'one\r\n$Id$\ntwo\r\n', 'in/b.txt': 'b\r\n' })
  folder.commit('in')
  folder.commit('.')
  const ran = join(folder.base, 'ran')
  const program = folder.path('bin/git')
  const script = `#!/bin/sh\n: > ${ran}\n`
  const config = `[core]\nfsmonitor=${program}\nautocrlf=true\nhooksPath=${folder.path('bin')}\nexcludesFile=${folder.base}/ignore
    [filter "f"]\nclean=${program}\nsmudge=${program}\n[diff "f"]\ntextconv=${program}\ncommand=${program}\n`
  folder.write({ 'bin/git': script, 'bin/post-index-change': script, '../ignore': '*', '../.gitconfig': config })
  folder.write({ '.gitattributes': '* text eol=lf ident filter=f diff=f working-tree-encoding=UTF-16\n' })
  folder.write({ '../git/ignore': '*', '../.config/git/ignore': '*' })
  for (const name of ['git', 'post-index-change']) fs.chmodSync(folder.path(`bin/${name}`), 0o755)
  for (const name of ['.git/config', 'in/.git/config']) fs.appendFileSync(folder.path(name), config)
  vi.stubEnv('HOME', folder.base)
  vi.stubEnv('XDG_CONFIG_HOME', folder.base)
  vi.stubEnv('GIT_INDEX_FILE', folder.path('.git/index'))
  vi.stubEnv('GIT_EXTERNAL_DIFF', program)
  vi.stubEnv('PATH', `.:bin:${folder.path('bin')}:${process.env.PATH}`)
  folder.write({ '.gitignore': 'ignored', ignored: '' })
  const repositories = (): unknown => [folder.state('.git', true), folder.state('in/.git', true)]
  const [original, untouched] = [folder.state(), repositories()]

  const checkpoints = folder.open()
  const before = await checkpoints.take('s', '1')
  folder.write({ 'a.txt': 'other\r\n', 'in/b.txt': 'b\n' })
  const changes = await checkpoints.changes(before, await checkpoints.take('s', '2'))
  expect(changes.files[1]?.diff).toBe('@@ -1 +1 @@\n-b\r\n+b\n')
  await goBack(checkpoints, before)
  expect(folder.state()).toEqual(original)
  expect(repositories()).toEqual(untouched)
  expect(fs.existsSync(ran)).toBe(false)
})

describe('no checkpoints', () => {
  test.each([
    [{ files: 3 }, 'more than 3 files'],
    [{ totalBytes: 20 }, 'hold more than'],
  ])('past %j, with nothing copied and no second walk', async (limits, words) => {
    const folder = new TestFolder({ 'big/a': 'CONTENT', 'big/b': 'CONTENT', 'big/c': 'CONTENT', d: '' })
    let nowMs = 0
    const checkpoints = folder.open({ limits, nowMs: () => nowMs })
    const error = await checkpoints.take('s', '1').catch((error) => error)
    expect(error).toBeInstanceOf(CheckpointsUnavailable)
    expect(error).toMatchObject({ reason: 'too_large', message: expect.stringContaining(words) })
    expect(folder.stores('CONTENT')).toBe(false)

    folder.remove('big/c')
    await expect(checkpoints.take('s', '2')).rejects.toBe(error)
    nowMs += 3_600_000
    await checkpoints.take('s', '3')

    folder.write({ 'big/c': 'CONTENT' })
    await expect(checkpoints.take('s', '4')).rejects.toMatchObject({ reason: 'too_large' })
    folder.write({ '.gitignore': 'big' })
    await checkpoints.take('s', '5')
  })

  test('without git, until it is installed', async () => {
    const checkpoints = new TestFolder().open()
    vi.stubEnv('PATH', '/nowhere')
    await expect(checkpoints.take('s', '1')).rejects.toMatchObject({ reason: 'no_git' })
    await checkpoints.forget('s')
    vi.unstubAllEnvs()
    await checkpoints.take('s', '1')
  })

  test('of a folder that is missing or off limits', async () => {
    const folder = new TestFolder()
    for (const options of [{ workdir: folder.path('none') }, { exclude: [folder.base] }])
      await expect(folder.open(options).take('s', '1')).rejects.toMatchObject({ reason: 'no_folder' })
  })
})
