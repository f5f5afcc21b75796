import { join } from 'node:path'
import { expect, test } from 'vitest'
import { say, untilStatus, viewOf } from '../faults/support.ts'
import { spawnServer } from '../support/server.ts'

test('a stray error costs at most its own turn, and shows as a problem', { timeout: 180_000 }, async () => {
  const args = ['--agent', join(import.meta.dirname, 'stray-agent.ts')]
  const server = await spawnServer({ args, config: { addenda: { enabled: false } } })
  const untilProblem = (words: RegExp) =>
    expect
      .poll(async () => (await server.request('GET', '/info')).body.problems, { timeout: 60_000 })
      .toContainEqual(expect.objectContaining({ message: expect.stringMatching(words) }))
  async function outcomeOf(text: string, words: RegExp) {
    await say(server, text, { now: true }, text)
    await untilProblem(words)
    return untilStatus(server, 'awaiting_operator', text)
  }
  await say(server, 'hang', { now: true }, 'bystander')

  const step = await outcomeOf('step', /session "step" threw .*: in a step/)
  expect(step.turns).toMatchObject([{ state: 'failed', cause: 'in a step' }])
  const tool = await outcomeOf('tool', /session "tool" threw .*: in a tool/)
  expect(tool.actions).toMatchObject([{ state: 'interrupted', reason: expect.stringMatching(/may have taken effect/) }])
  expect((await outcomeOf('late', /session "late" threw/)).turns).toMatchObject([{ state: 'done' }])
  expect((await outcomeOf('reject', /session "reject" rejected .*: unheard/)).turns).toMatchObject([{ state: 'done' }])
  server.child.kill('SIGUSR2')
  await untilProblem(/^Code outside any turn threw .*: nobody in particular/)

  expect((await viewOf(server, 'bystander')).turns).toMatchObject([{ state: 'live' }])
  expect(server.output().match(/"level":"error"/g)).toHaveLength(5)
  expect(server.output()).not.toContain('in a step')
})
