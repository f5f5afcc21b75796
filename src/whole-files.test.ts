import { spawnSync } from 'node:child_process'
import { readFileSync, symlinkSync, watch, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import writeFileAtomic from 'write-file-atomic'
import { tempDir } from '../test/support/runtime.ts'
import { writeWhole } from './whole-files.ts'

// Once the library gives our answers to all of these, our own code can go.

type Write = (dir: string, name: string, text: string) => Promise<void>
const ours: Write = (dir, name, text) => writeWhole(join(dir, name), text)
const theLibrarys: Write = (dir, name, text) => writeFileAtomic(join(dir, name), text)

test('whoever watches for questions sees no draft, as they would with the library', async () => {
  async function namesSeen(write: Write) {
    const dir = tempDir()
    const seen = new Set<string>()
    const watcher = watch(dir, (_, name) => seen.add(String(name)))
    onTestFinished(() => watcher.close())
    await write(dir, 'pending-1.md', 'Why?')
    await expect.poll(() => seen.has('pending-1.md')).toBe(true)
    return [...seen].filter((name) => name.startsWith('pending-'))
  }
  expect(await namesSeen(ours)).toEqual(['pending-1.md'])
  expect(await namesSeen(theLibrarys)).toContainEqual(expect.stringMatching(/^pending-1\.md\.\d+$/))
})

test('a link is replaced, where the library would overwrite what it leads to', async () => {
  async function outsideAfter(write: Write) {
    const [dir, outside] = [tempDir(), join(tempDir(), 'diary.md')]
    writeFileSync(outside, 'mine')
    symlinkSync(outside, join(dir, 'error-1.md'))
    await write(dir, 'error-1.md', 'a note')
    expect(readFileSync(join(dir, 'error-1.md'), 'utf8')).toBe('a note')
    return readFileSync(outside, 'utf8')
  }
  expect(await outsideAfter(ours)).toBe('mine')
  expect(await outsideAfter(theLibrarys)).toBe('a note')
})

test.skipIf(process.platform === 'win32')('a full disk is an error, where the library dies or cuts the file', () => {
  function outcomeOf(setUp: string) {
    const path = join(tempDir(), 'list.json')
    writeFileSync(path, 'old')
    const script = `${setUp}; await write(process.argv[1], 'n'.repeat(5000)).catch(({ code }) => console.log(code))`
    const node = [process.execPath, '--input-type=module', '-e', script, path]
    // A limit on a file's size acts as a full disk does. It would cut Node's compile cache too, so there is none.
    const options = { env: { PATH: process.env.PATH }, encoding: 'utf8' } as const
    const { stdout, signal } = spawnSync('sh', ['-c', 'ulimit -f 1 && exec "$@"', 'sh', ...node], options)
    return { error: stdout.trim(), signal, isOld: readFileSync(path, 'utf8') === 'old' }
  }
  const importOurs = `import { writeWhole as write } from '${new URL('./whole-files.ts', import.meta.url)}'`
  const importTheirs = "import write from 'write-file-atomic'"
  expect(outcomeOf(importOurs)).toEqual({ error: 'EFBIG', signal: null, isOld: true })
  expect(outcomeOf(importTheirs)).toMatchObject({ signal: 'SIGXFSZ' })
  expect(outcomeOf(`${importTheirs}; process.on('SIGXFSZ', () => {})`)).toEqual({
    error: '',
    signal: null,
    isOld: false,
  })
})
