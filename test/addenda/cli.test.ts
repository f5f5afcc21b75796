import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { mockModel } from '../agents/mock-model.ts'
import { tempDir } from '../support/runtime.ts'
import { BIN, cleanEnv } from '../support/server.ts'
import { DRAFT, finding, ics, MONDAY } from './support.ts'

async function run(command: string, file: string, ...flags: string[]) {
  const cwd = tempDir()
  writeFileSync(`${cwd}/input`, file)
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [BIN, 'addenda', command, 'input', '--json', ...flags],
    { cwd, env: cleanEnv() },
  )
  return JSON.parse(stdout)
}

const CONVERSATION = JSON.stringify({
  id: 'a',
  turns: [DRAFT, 'Noted.', 'Hello', 'How are you?', 'Fine', 'Good.', 'Well', 'Yes.'].map((text, index) => ({
    at: MONDAY,
    role: index % 2 ? 'assistant' : 'user',
    text,
  })),
})

test('replay asks a model, once for each record, and compares thresholds', async () => {
  const mock = await mockModel()
  mock.will({ text: JSON.stringify({ open: [finding()] }) })
  const flags = ['--model', 'test-model', '--base-url', mock.url, '--compare', '0.99']
  expect(await run('replay', CONVERSATION, ...flags)).toMatchObject({
    replies: 4,
    calls: 1,
    withAddenda: 1,
    violations: 0,
    addenda: [{ conversation: 'a', turn: 3, text: finding().text, utility: 0.75 }],
    compared: [{ threshold: 0.99, calls: 3, withAddenda: 0 }],
    usage: { inputTokens: 33, outputTokens: 21 },
  })
  expect(mock.requests).toHaveLength(3)
}, 90_000)

test('replay gives no figures for a model that does not answer, and makes no call without one', async () => {
  const mock = await mockModel()
  mock.will(...Array(3).fill({ status: 401, text: 'Wrong key' }))
  await expect(run('replay', CONVERSATION, '--model', 'm', '--base-url', mock.url)).rejects.toThrow('Wrong key')
  expect(await run('replay', CONVERSATION)).toMatchObject({ replies: 4, calls: 0, addenda: [] })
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
