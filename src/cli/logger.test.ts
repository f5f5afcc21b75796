import { expect, test } from 'vitest'
import { plainLine } from './logger.ts'

const time = '2030-01-01T09:00:00.000Z'

test("a line for a terminal has its message unescaped, and a stranger's name cannot act on the terminal", () => {
  expect(plainLine(JSON.stringify({ level: 'info', time, msg: 'Shutting down.' }))).toBe(
    `${time} info: Shutting down.\n`,
  )
  const line = JSON.stringify({ level: 'warn', time, problem: 'a\u202e', msg: 'Not answered: "Ann\x1b[2J\nBob".' })
  expect(plainLine(line)).toBe(`${time} warn: Not answered: "Ann␛[2J Bob".  {"problem":"a\\u202e"}\n`)
})
