import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { playFile } from './player/play.ts'

const files = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.txt'))

test.each(files)('%s', async (name) => {
  const path = join(import.meta.dirname, name)
  await expect(await playFile(readFileSync(path, 'utf8'))).toMatchFileSnapshot(path)
})

test('a conversation on the first line of its file is played too', async () => {
  expect(await playFile('=== First\n+0s ann (now): hi\n')).toMatch(/^=== First\n.*agent gets "hi"/s)
})
