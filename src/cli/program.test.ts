import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { tempDir } from '../../test/support/runtime.ts'

const BIN = fileURLToPath(new URL('./bin.ts', import.meta.url))
const LIST_MODULES = `
  import { registerHooks } from 'node:module'
  registerHooks({ load: (url, context, next) => (console.error('loads', url), next(url, context)) })`

function packagesLoadedBy(...args: string[]): string[] {
  const hook = `--import=data:text/javascript,${encodeURIComponent(LIST_MODULES)}`
  const { stderr } = spawnSync(process.execPath, [hook, BIN, ...args], { cwd: tempDir(), env: {}, encoding: 'utf8' })
  return [...new Set(stderr.match(/(?<=^loads .*\/node_modules\/)[^/]+/gm))].sort()
}

test('the commands that scripts run often load few libraries', () => {
  expect(packagesLoadedBy('--version')).toEqual(['commander'])
  expect(packagesLoadedBy('ask', 'Deploy?')).toEqual(['commander'])
})
