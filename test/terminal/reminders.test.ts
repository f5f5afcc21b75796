import { expect, test } from 'vitest'
import { defineAgent } from '../../src/index.ts'
import { testServer } from '../support/server.ts'
import { run } from './cli.ts'

const agent = defineAgent({
  name: 'assistant',
  step(step) {
    for (const { note } of step.wakes) step.write(`About ${note}.`)
    const [word, what] = step.text.split(' ')
    if (word === 'remind') step.wake({ in: what === 'tea' ? '1h' : '2h', note: what })
    if (word === 'remember') step.memory?.save(what)
  },
})

async function setUp(...said: string[]) {
  const { url, runtime } = await testServer({ agent, config: { memory: true } })
  const chat = (...lines: string[]) => run(['chat', '--session', 's'], { url, input: `${lines.join('\n')}\n` })
  for (const text of said) await run(['chat', '--session', 's', '--message', text], { url })
  return { url, runtime, chat }
}

test('a script wakes a session once, however often it is run', async () => {
  const { url, runtime } = await setUp('hello')
  const wake = (...flags: string[]) => run(['wake', 's', 'the build', ...flags], { url })
  expect((await wake('--key', 'b1')).stdout).toContain('The agent is woken at')
  expect((await wake('--key', 'b1')).stdout).toContain('already')
  await expect.poll(async () => (await runtime.view('s')).turns.at(-1)?.steps[0]?.text).toBe('About the build.')
  expect((await runtime.view('s')).turns).toHaveLength(2)
  expect(await wake('--at', 'nine')).toMatchObject({ code: 1, stderr: expect.stringContaining('expected a time') })

  await wake('--every', '1d')
  expect((await run(['handoff', 's'], { url })).stdout).toMatch(/Wakes to come\n\n- the build \(at .*every day/)
  expect((await run(['export', 's'], { url })).stdout).toMatch(/\*Woken by .*: the build\*\n\n### Agent/)
})

test('a number means what the list showed, though an earlier reminder has gone since', async () => {
  const { runtime, chat } = await setUp('remind tea', 'remind dentist')
  expect((await chat('/reminders cancel 1')).stderr).toContain('Give a number from the list')
  const { stderr } = await chat('/reminders', '/reminders cancel 1', '/reminders cancel 2')
  expect(stderr).toMatch(/1 {2}.* tea\n2 {2}.* dentist\n/)
  expect((await runtime.view('s')).wakes).toEqual([])
})

test('what is remembered is listed, corrected and erased', async () => {
  const { chat } = await setUp('remember vegan', 'remember cats')
  expect((await chat('/memory', '/memory forget 1 and 2')).stderr).toContain('Give /memory forget N')
  const { stderr } = await chat('/memory', '/memory forget 1', '/memory correct 2 dogs', '/memory')
  expect(stderr).toMatch(/1 {2}vegan\n2 {2}cats\n.*Forgotten.*Corrected.*1 {2}dogs\n\/memory/s)
})
