import { mkdirSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { tempDir } from '../test/support/runtime.ts'
import { isWithin, realPath } from './paths.ts'
import { resolveKeys } from './sandbox/keys.ts'

function folderWithLinks(): string {
  const dir = realpathSync(tempDir())
  mkdirSync(join(dir, 'a/b'), { recursive: true })
  symlinkSync('a/b', join(dir, 'deep'))
  symlinkSync('a/later.yaml', join(dir, 'dangling'))
  symlinkSync('loop', join(dir, 'loop'))
  return dir
}

test.each([
  ['deep/new/file', 'a/b/new/file'],
  ['deep/../new', 'a/new'],
  ['missing/../deep/file', 'a/b/file'],
  ['dangling', 'a/later.yaml'],
  ['loop', 'loop'],
])('%s leads to %s', (path, real) => {
  const dir = folderWithLinks()
  expect(realPath(`${dir}/${path}`)).toBe(join(dir, real))
})

test('a key that is a link to no file yet is kept where that file would be made', () => {
  const dir = folderWithLinks()
  expect(resolveKeys({ reserved: [join(dir, 'dangling')] }).reserved).toEqual([join(dir, 'a/later.yaml')])
})

test.each([
  ['/a', '/a', true],
  ['/', '/a', true],
  ['/a/', '/a/..b', true],
  ['/a', '/ab', false],
  ['/a', '/a/../b', false],
])('%s holds %s: %s', (folder, path, holds) => expect(isWithin(folder, path)).toBe(holds))
