import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { tempDir } from '../../../test/support/runtime.ts'
import { parseRunbook, readRunbook } from './load.ts'

const YAML = 'checks:\n  - name: café\n    command: |\n      echo a\n      echo b\n'

it.each([
  ['Windows line ends', Buffer.from(YAML.replaceAll('\n', '\r\n'))],
  ['a byte order mark', Buffer.from(`\ufeff${YAML}`)],
  ['UTF-16', Buffer.from(`\ufeff${YAML}`, 'utf16le')],
])('reads a file with %s', (_, bytes) => {
  const file = join(tempDir(), 'runbook.yaml')
  writeFileSync(file, bytes)
  expect(readRunbook(file).checks).toMatchObject([{ name: 'café', command: 'echo a\necho b' }])
})

it('refuses a file in another encoding, since its commands would run garbled', () => {
  const file = join(tempDir(), 'runbook.yaml')
  writeFileSync(file, Buffer.from(YAML, 'latin1'))
  expect(() => readRunbook(file)).toThrow(/line 2 .* save the file again with the encoding UTF-8/)
})

it.each([
  ['', /checks: expected a list/],
  ['checks: [{ name: a }]', /checks\[0\]\.command: expected text/],
  ['checks: [{ name: a, command: x, expekt: 1 }]', /checks\[0\]\.expekt: unknown key/],
  ['checks: [{ name: a, command: x, estimate: 5 }]', /estimate: expected a duration/],
  ['checks: [{ name: a, command: x, expect: { pattern: "(" } }]', /expect\.pattern: Invalid regular expression/],
  ['checks: [{ name: a, command: x, expect: { exitCode: ok } }]', /exitCode: expected a number/],
  ['checks: [{ name: All, command: x }]', /name: this word has a meaning/],
  ['checks: [{ name: a-b, command: x }, { name: A b, command: y }]', /checks\[1\]: an earlier check has the name/],
  ['checks: [{ name: a, question: x, options: [Yes, No], expect: { answer: Maybe } }]', /one of the options/],
  ['checks:\n\t- name: a', /not valid YAML.*line 2/s],
  ['checks:\n  - name: a\n    command: ! grep -q error log', /line 3.*quotes/s],
  ['checks:\n  - name: a\n    command: *b', /not valid YAML/],
])('refuses %j with the cause', (yaml, cause) => {
  expect(() => parseRunbook(yaml, 'test')).toThrow(cause)
})
