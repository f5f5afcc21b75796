import { expect, test } from 'vitest'
import { run } from './cli.ts'
import { openDesk } from './desk.ts'

test('a session is opened only with --create, which the refusal names and which may be repeated', async () => {
  const { url, runtime } = await openDesk()
  const add = (...more: string[]) => run(['tokens', 'add-participant', 'ticket-1', ...more], { url })
  expect(await add('Kim')).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('Add --create') })
  const added = await Promise.all([add('Kim', '--create'), add('Lee', '--create')])
  expect(added.map(({ code }) => code)).toEqual([0, 0])
  expect(await runtime.tokens({ sessionId: 'ticket-1' })).toHaveLength(2)
})
