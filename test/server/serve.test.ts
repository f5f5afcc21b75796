import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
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

test.each(['utf16le', 'utf8'] as const)('a config saved as %s with a mark keeps its accents', (encoding) => {
  const file = join(tempDir(), 'turnwise.yaml')
  writeFileSync(file, Buffer.from('\ufeffstop:\r\n  phrases: [déjalo]\r\n', encoding))
  expect(loadConfig(file).config.stop.phrases).toEqual(['déjalo'])
})

test('a config in another encoding is refused with the line and the cure', () => {
  const file = join(tempDir(), 'turnwise.yaml')
  writeFileSync(file, Buffer.from('stop:\r\n  phrases: [déjalo]\r\n', 'latin1'))
  expect(() => loadConfig(file)).toThrow(/line 2 .* save the file again with the encoding UTF-8/)
})

test("the data folder's token is replaced at the start after it was revoked, and only then", async () => {
  const options = { dir: tempDir(), env: { TURNWISE_TOKEN: '' } }
  const kept = () => readFileSync(join(options.dir, '.turnwise/token'), 'utf8').trim()
  const first = await spawnServer(options)
  const old = kept()
  await first.request('DELETE', '/tokens/operator', undefined, old)
  await first.kill()

  const second = await spawnServer(options)
  const fresh = kept()
  expect(second.output()).toMatch(/had been revoked, so .*token now holds a new one/)
  expect(second.output()).toContain(`#token=${fresh}`)
  expect((await second.request('GET', '/info', undefined, old)).status).toBe(401)
  expect((await second.request('GET', '/info', undefined, fresh)).body.tokenId).toBe('operator')
  await second.kill()

  expect((await spawnServer(options)).output()).not.toContain('revoked')
  expect(kept()).toBe(fresh)
})

test('with a revoked TURNWISE_TOKEN it says so, and serves the named operators', async () => {
  const first = await spawnServer()
  const { token } = (await first.request('POST', '/operators', { name: 'annika' })).body
  await first.request('DELETE', '/tokens/operator')
  await first.kill()
  const { output, request } = await spawnServer({ dir: first.dir })
  expect(output()).toMatch(/TURNWISE_TOKEN has been revoked.*a new secret/)
  expect((await request('GET', '/sessions')).status).toBe(401)
  expect((await request('GET', '/sessions', undefined, token)).status).toBe(200)
})

test.each(['tw2_', 'tw1.'])("a token issued as %s… never becomes the first operator's", async (prefix) => {
  const env = { TURNWISE_TOKEN: `${prefix}0123456789abcdef` }
  await expect(spawnServer({ env })).rejects.toThrow('a server needs one of its own')
})
