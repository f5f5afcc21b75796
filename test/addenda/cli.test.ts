import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { BIN } from '../support/server.ts'
import { DRAFT, ics, MONDAY } from './support.ts'

async function run(command: string, file: string, ...flags: string[]) {
  const cwd = tempDir()
  writeFileSync(`${cwd}/input`, file)
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [BIN, 'addenda', command, 'input', '--json', ...flags],
    { cwd },
  )
  return JSON.parse(stdout)
}

test('replay counts replies and compares thresholds', async () => {
  const turns = [DRAFT, 'Noted.', 'Hello', 'How are you?'].map((text, index) => ({
    at: MONDAY,
    role: index % 2 ? 'assistant' : 'user',
    text,
  }))
  expect(await run('replay', JSON.stringify({ id: 'a', turns }), '--compare', '0.99')).toMatchObject({
    replies: 2,
    withAddenda: 1,
    violations: 0,
    addenda: [{ conversation: 'a', turn: 3, text: expect.stringContaining(DRAFT), utility: expect.any(Number) }],
    compared: [{ threshold: 0.99, withAddenda: 0 }],
  })
}, 90_000)

test('calendar lists the next 30 days', async () => {
  const file = ics('UID:a|DTSTART;VALUE=DATE:20300110|SUMMARY:Tax\\, at last', 'UID:b|DTSTART:20300301T090000Z')
  expect(await run('calendar', file, '--from', MONDAY)).toEqual([
    { id: 'a', title: 'Tax, at last', start: '2030-01-10', allDay: true },
  ])
}, 90_000)

test('replay says which reply breaks the format', async () => {
  const turns = [{ at: MONDAY, role: 'Assistant', text: 'Hi.\n\n➕\n\nOne. Two.' }]
  expect(await run('replay', JSON.stringify({ id: 'a', turns }))).toMatchObject({
    violations: 1,
    broken: [{ conversation: 'a', turn: 0, rules: ['rule-line'] }],
  })
}, 90_000)

test('calendar keeps to an offset of whole hours in --from', async () => {
  const file = ics('UID:a|DTSTART:20300107T080000Z')
  expect(await run('calendar', file, '--from', '2030-01-07T09:00+02', '--time-zone', 'UTC')).toHaveLength(1)
}, 90_000)
