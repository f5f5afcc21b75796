import { execFile } from 'node:child_process'
import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { mockModel } from '../agents/mock-model.ts'
import { tempDir } from '../support/runtime.ts'
import { finding } from './support.ts'

const SCRIPT = join(import.meta.dirname, '../../scripts/addenda/measure.ts')

async function measure(args: string[], input = '') {
  const running = promisify(execFile)(process.execPath, [SCRIPT, ...args])
  running.child.stdin?.end(input)
  return (await running).stdout
}

test('a run is written request by request, rated, counted, and known to be stale', async () => {
  const run = tempDir()
  const first = await measure(['write', run, '3'])
  expect(first).toMatch(/INSTRUCTIONS.*my boss panics/s)
  expect(first).not.toContain('diabetic')
  const answer = JSON.stringify({ open: [finding({ quote: 'cataract operation' })] }, null, 2)
  expect(await measure(['write', run, '3'], answer)).toMatch(/^=== REQUEST.*diabetic/s)

  const mock = await mockModel()
  await measure(['ask', run, '3', '4', '--model', 'test-model', '--base-url', mock.url, '--replies', '6'])
  expect(mock.requests).toHaveLength(2)

  const [, key, text] = /^ {2}>>> \[(\w+)\] (.*)$/m.exec(await measure(['read', run, '3'])) ?? []
  expect(text).toBe(finding().text)
  writeFileSync(`${run}/everyday-03.verdicts`, `${key} no about another matter\n`)
  expect(await measure(['table', run])).toMatch(/│ 6 +│ 3 +│ 2 +│ '1 of 6 \(16.7%\)' │ '0 of 1 \(0.0%\)' │ 0 +│ 0 /)

  appendFileSync(`${run}/everyday-03.answers`, '00000000 {"open":[]}\n')
  await expect(measure(['table', run])).rejects.toThrow('stale')
}, 90_000)
