import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { expectToBeSmall, expectToServe, install, installedFiles, installTarball, ROOT, run } from './installing.ts'

/** A repository of the checkout as it is now, with what is not yet committed. */
async function copyOfCheckout() {
  const repository = tempDir()
  const files = (await run(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard', '-z')).split('\0')
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file))
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((one) => [
    '-c',
    one,
  ])
  await run(repository, 'git', 'init', '--quiet')
  await run(repository, 'git', 'add', '.')
  await run(repository, 'git', ...settings, 'commit', '--quiet', '-m', 'Copy')
  return repository
}

test('from a git address it builds itself, and installs just what the tarball does', async () => {
  const [fromGit, fromTarball] = [tempDir(), tempDir()]
  await install(fromGit, `git+${pathToFileURL(await copyOfCheckout())}`)
  await installTarball(fromTarball)

  await expectToBeSmall(fromGit)
  expect(installedFiles(fromGit)).toEqual(installedFiles(fromTarball))
  expect(await run(fromGit, 'diff', '-rq', 'node_modules/turnwise', join(fromTarball, 'node_modules/turnwise'))).toBe(
    '',
  )
  await expectToServe(fromGit)
})
