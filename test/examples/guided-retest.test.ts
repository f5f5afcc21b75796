import { join } from 'node:path'
import { expect, test } from 'vitest'
import { retest } from '../../examples/guided-retest/retest.ts'
import { tempDir } from '../support/runtime.ts'

async function retestWith(answer: (question: string) => boolean) {
  const [reports, questions]: [string[], string[]] = [[], []]
  const verdict = await retest(join(tempDir(), 'retest.db'), {
    read: (text) => reports.push(text),
    agrees: async (question) => questions.push(question) > 0 && answer(question),
  })
  return { verdict, reports, questions }
}

test('each check is approved and reported, and the operator records the verdict', async () => {
  const { verdict, reports, questions } = await retestWith(() => true)

  expect(questions).toEqual([
    expect.stringContaining('bug report'),
    expect.stringContaining('plain titles'),
    'Record the verdict "fixed"?',
  ])
  expect(reports[0]).toContain("I'd try `regression` next.")
  expect(verdict).toMatchObject({ outcome: 'fixed', by: 'operator', evidence: [{ state: 'done' }, { state: 'done' }] })
})

test('a recommendation alone records nothing', async () => {
  const { verdict, reports } = await retestWith((question) => question.startsWith('May I'))

  expect(reports).toHaveLength(2)
  expect(verdict).toBeNull()
})
