import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Runtime } from '../../src/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { spawnServer, testServer } from '../support/server.ts'
import agent from './agent.ts'
import { run, start } from './cli.ts'

const DEPLOY = ['ask', 'Deploy now?', '--option', 'Yes', '--option', 'No']

async function openQuestion(runtime: Runtime) {
  const waiting = async () => (await runtime.list({ needsYou: true })).sessions
  await expect.poll(waiting, { timeout: 90_000 }).toHaveLength(1)
  const [{ id }] = await waiting()
  return [id, (await runtime.view(id)).questions[0].id] as const
}

test('waits, and prints nothing but the answer', async () => {
  const { url, runtime } = await testServer({ agent })
  const asking = run(DEPLOY, { url })
  await runtime.answer(...(await openQuestion(runtime)), { choice: 'A', text: 'go \x1b[2Jslowly' })
  expect(await asking).toEqual({ code: 0, stdout: 'Yes\n', stderr: expect.stringContaining('added: go ␛[2Jslowly') })
})

test.each([
  [undefined, 0],
  ['but not until Monday', 4],
])('--expect is met only by the plain choice: with the remark %j it exits with %i', async (text, code) => {
  const { url, runtime } = await testServer({ agent })
  const asking = run([...DEPLOY, '--expect', 'yes'], { url })
  await runtime.answer(...(await openQuestion(runtime)), { choice: 'A', text })
  expect(await asking).toMatchObject({ code, stdout: 'Yes\n' })
})

test('a timeout leaves the question open, to be picked up by its key', async () => {
  const { url, runtime } = await testServer({ agent })
  const first = await run([...DEPLOY, '--timeout', '50ms', '--json'], { url })
  const { key, state } = JSON.parse(first.stdout)
  expect([first.code, state]).toEqual([2, 'open'])
  await runtime.answer(...(await openQuestion(runtime)), { choice: 'B' })
  expect(await run(['ask', '--key', key, '--expect', 'Yes'], { url })).toMatchObject({ code: 4, stdout: 'No\n' })
})

test('Ctrl+C leaves it open, and deleting its session ends the wait', async () => {
  const { url, runtime } = await testServer({ agent })
  const waiters = [start([...DEPLOY, '--key', 'k'], { url }), start([...DEPLOY, '--key', 'k'], { url })]
  for (const { output } of waiters) await expect.poll(() => output.stderr, { timeout: 90_000 }).toContain('Waiting')
  waiters[0].child.kill('SIGINT')
  expect(await waiters[0].done).toMatchObject({ code: 130, stderr: expect.stringContaining('--key k') })
  await runtime.delete((await openQuestion(runtime))[0])
  expect(await waiters[1].done).toMatchObject({ code: 3, stdout: '' })
})

test('goes on waiting while the server is killed and comes back on another port, and takes an answer by file', async () => {
  const first = await spawnServer({ config: { questions: { dir: 'questions' } } })
  const asking = start(DEPLOY, { dir: first.dir })
  await expect.poll(() => asking.output.stderr, { timeout: 90_000 }).toContain('Waiting')
  await first.kill()
  await spawnServer({ dir: first.dir })
  const folder = join(first.dir, 'questions')
  const pending = () => readdirSync(folder).filter((name) => name.startsWith('pending-'))
  await expect.poll(pending).toHaveLength(1)
  writeFileSync(join(folder, pending()[0].replace('pending', 'response')), 'b')
  expect(await asking.done).toMatchObject({ code: 0, stdout: 'No\n' })
})

test.each([
  [['ask', 'Go?'], 'No server is running on .turnwise'],
  [['ask'], 'Give a question'],
  [['ask', 'Go?', '--timeout', '5'], '--timeout: expected a duration with a unit'],
  [[...DEPLOY, '--expect', 'Maybe'], '--expect: expected one of the options (Yes, No)'],
])('%j fails with one sentence', async (args, cause) => {
  const { code, stdout, stderr } = await run(args)
  expect([code, stdout, stderr.trim().split('\n')]).toEqual([1, '', [expect.stringContaining(cause)]])
})

test('the token that it trades for expires, and a longer wait goes on with another', async () => {
  const clock = virtualClock()
  const { url, runtime } = await testServer({ agent, clock })
  const asking = start(['ask', 'Go?'], { url })
  await expect.poll(() => asking.output.stderr, { timeout: 90_000 }).toContain('Waiting')
  const askers = async () => (await runtime.tokens()).filter(({ kind }) => kind === 'asker').map(({ id }) => id)
  const [first] = await askers()
  await clock.advance('10m')
  expect(await askers()).not.toContain(first)
  await expect.poll(askers).toHaveLength(1)
  const [{ id }] = (await runtime.list()).sessions
  await runtime.answer(id, (await runtime.view(id)).questions[0].id, { text: 'Yes' })
  expect(await asking.done).toMatchObject({ code: 0, stdout: 'Yes\n' })
})
