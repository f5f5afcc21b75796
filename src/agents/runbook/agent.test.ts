import { expect, test } from 'vitest'
import { testRuntime } from '../../../test/support/runtime.ts'
import { runbookAgent } from './agent.ts'
import { INTRODUCTION } from './wording.ts'

test.each([
  ['system', 'Next: `system`.'],
  ['hello', INTRODUCTION],
])('the first reply to "%s" opens with: %s', async (text, opening) => {
  const { runtime } = await testRuntime({ agent: runbookAgent() })
  await runtime.send('s', { text, now: true })
  await expect.poll(async () => (await runtime.view('s')).turns[0]?.steps[0]?.text.split('\n')[0]).toBe(opening)
})
