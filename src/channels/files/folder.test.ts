import { readFileSync, symlinkSync, watch, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import writeFileAtomic from 'write-file-atomic'
import { tempDir } from '../../../test/support/runtime.ts'
import { Folder } from './folder.ts'

// Once the library gives our answers to both, `Folder.write` can call it.

type Write = (dir: string, name: string, text: string) => Promise<void>
const ours: Write = (dir, name, text) => new Folder(dir, 'bot').write(name, text)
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
