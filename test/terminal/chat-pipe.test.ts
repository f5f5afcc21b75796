import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { spawnServer, testServer } from '../support/server.ts'
import agent from './agent.ts'
import { isRunning, run, start } from './cli.ts'

const AGENT = join(import.meta.dirname, 'agent.ts')
const config = { batch: { window: '1h', maxWait: '1h' } }

test('lines become one turn, a control waits for it, and only replies reach standard output', async () => {
  const { url, runtime } = await testServer({ agent, config })
  const input = 'one\n\n/etc/hosts\r\n/conclude fixed It works\n'
  const { code, stdout, stderr } = await run(['chat', '--session', 's', '--goal', 'Retest'], { url, input })
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'Heard ["one","/etc/hosts"]\n' })
  expect(stderr).toContain('Concluded by operator: fixed')
  expect(await runtime.view('s')).toMatchObject({ goal: 'Retest', status: 'concluded' })
})

test('--continue prints only what is new, and an approval is left waiting', async () => {
  const { url, runtime } = await testServer({ agent, config })
  await runtime.send('s', { text: 'earlier', now: true })
  await runtime.settled('s')
  const { stdout, stderr } = await run(['chat', '--continue', '-m', 'deploy'], { url })
  const [action] = (await runtime.view('s')).actions
  expect(action.state).toBe('awaiting_approval')
  expect(stdout).toBe('')
  expect(stderr).toContain(`approve ${action.code}`)
  expect(stderr).toContain('Pick it up with --session s')
})

test('--json prints every event once, and a failed turn exits with 1', async () => {
  const { url, runtime } = await testServer({ agent, config })
  const { code, stdout } = await run(['chat', '-s', 's', '--json'], { url, input: 'fail' })
  const seqs = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).seq)
  expect(seqs).toEqual((await runtime.log('s')).map(({ seq }) => seq))
  expect(code).toBe(1)
})

test('starts a server if none runs, and stops it at the end', async () => {
  const dir = tempDir()
  const { code, stdout } = await run(['chat', '--agent', AGENT], { dir, input: 'hello', env: { TURNWISE_TOKEN: '' } })
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'Heard ["hello"]\n' })
  expect(existsSync(join(dir, '.turnwise/server.json'))).toBe(false)
})

test('its server goes even when it is killed', async () => {
  const dir = tempDir()
  const chat = start(['chat', '--agent', AGENT], { dir })
  chat.child.stdin.write('hello\n/release\n')
  await expect.poll(() => chat.output.stdout, { timeout: 90_000 }).toContain('Heard')
  const { pid } = JSON.parse(readFileSync(join(dir, '.turnwise/server.json'), 'utf8'))
  expect(isRunning(pid)).toBe(true)
  chat.child.kill('SIGKILL')
  await expect.poll(() => isRunning(pid)).toBe(false)
})

test('follows its server through a crash to another port', async () => {
  const first = await spawnServer({ args: ['--agent', AGENT], config })
  const chat = start(['chat'], { dir: first.dir })
  chat.child.stdin.write('before\n/release\n')
  await expect.poll(() => chat.output.stdout, { timeout: 90_000 }).toContain('Heard')
  await first.kill()
  chat.child.stdin.write('during\n')
  await spawnServer({ args: ['--agent', AGENT], dir: first.dir })
  chat.child.stdin.end()
  expect(await chat.done).toMatchObject({ code: 0, stdout: 'Heard ["before"]\n\nHeard ["during"]\n' })
})

test('says in a sentence why it cannot begin', async () => {
  const { url } = await testServer({ agent })
  const refusal = (message: RegExp) => ({ code: 1, stdout: '', stderr: expect.stringMatching(message) })
  expect(await run(['chat', '--agent', 'nowhere.ts'])).toEqual(refusal(/^There is no agent at .*\n$/))
  expect(await run(['chat', '--agent', 'model'], { url })).toEqual(refusal(/^--agent is for a new server.*\n$/))
  expect(await run(['chat'], { url, input: '/nonsense' })).toEqual(refusal(/^There is no \/nonsense.*\n$/))
})
