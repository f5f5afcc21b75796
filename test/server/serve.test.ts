import { spawnSync } from 'node:child_process'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loadConfig } from '../../src/cli/config-file.ts'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'

test('a start that fails closes the agent', async () => {
  const dir = tempDir()
  const source = `import { writeFileSync } from 'node:fs'
    export default { name: 'closer', step() {}, close: () => writeFileSync('closed', '') }`
  writeFileSync(join(dir, 'agent.mjs'), source)
  const starting = spawnServer({ dir, args: ['--agent', 'agent.mjs'], env: { TURNWISE_TOKEN: 'short' } })
  await expect(starting).rejects.toThrow(/at least 16/)
  expect(existsSync(join(dir, 'closed'))).toBe(true)
})

test.each([
  ['finishes', 'Promise.resolve()', 0],
  ['fails', 'Promise.reject(new Error())', 1],
  ['hangs', 'new Promise(() => {})', 1],
])('a shutdown that %s ends the process, with a code that says how it went', (_, closing, code) => {
  const script = `import { onShutdown } from '${new URL('../../src/cli/shutdown.ts', import.meta.url)}'
    onShutdown(100, console, () => ${closing})
    setInterval(() => {}, 1000)
    process.kill(process.pid, 'SIGTERM')`
  const { status, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' })
  expect([status, stderr.includes('The shutdown did not finish')]).toEqual([code, code === 1])
})

test.each(['--store', '--data', '--host'])('an empty %s, as an unset variable gives, is refused', async (flag) => {
  await expect(spawnServer({ args: [flag, ''] })).rejects.toThrow(/store is empty|Expected a value/)
})

test.each(['utf16le', 'latin1', 'utf8'] as const)('a config saved as %s keeps its accents', (encoding) => {
  const file = join(tempDir(), 'turnwise.yaml')
  writeFileSync(file, Buffer.from('stop:\r\n  phrases: [déjalo]\r\n', encoding))
  expect(loadConfig(file).config.stop.phrases).toEqual(['déjalo'])
})
