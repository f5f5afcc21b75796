import { expect, it } from 'vitest'
import { parseRunbook } from './load.ts'
import { readRequest } from './request.ts'

const { checks } = parseRunbook(
  `checks:
  - { name: disk, command: x, aliases: [space] }
  - { name: disk-speed, command: x }
  - { name: memory, command: x }
  - { name: node.js, command: x }`,
  'test',
)
const named = (names: string) => checks.filter(({ name }) => names.split(' ').includes(name))
const groups = { all: checks, failed: named('memory node.js'), again: named('disk'), next: named('disk-speed') }

// What was about to run | the messages | what runs now
it.each([
  ['', 'Check the DISK, please', 'disk'],
  ['', 'disk speed', 'disk-speed'],
  ['', 'memory, space and node.js', 'memory disk node.js'],
  ['', 'disks / and memory / disk', 'disk memory'],
  ['', 'disk / no, memory instead', 'memory'],
  ['', 'disk, actually memory', 'memory'],
  ['', 'disk / memory / skip disk', 'memory'],
  ['', 'all', 'disk disk-speed memory node.js'],
  ['', 'everything but disk and memory', 'disk-speed node.js'],
  ['', 'all except memory', 'disk disk-speed node.js'],
  ['', 'not all, just disk', 'disk'],
  ['', 'memory instead of disk', 'memory'],
  ['', 'not disk, memory', 'memory'],
  ['', 'all but disk, memory', 'disk-speed node.js'],
  ['', 'don’t run disk', ''],
  ['', 'do not run disk or memory', ''],
  ['', 'rerun all the failed ones but not memory', 'node.js'],
  ['', 'again', 'disk'],
  ['', 'memory again', 'memory'],
  ['', 'yes', 'disk-speed'],
  ['', 'what does disk do?', ''],
  ['', 'diskette', ''],
  ['memory', 'no, disk instead', 'disk'],
  ['memory', 'no disk instead', 'disk'],
  ['memory', 'no / disk', 'disk'],
  ['memory', 'disk too', 'memory disk'],
  ['memory', 'not memory but disk', 'disk'],
  ['memory', 'no', ''],
  ['disk memory', 'skip disk', 'memory'],
  ['disk memory', 'no disk', 'memory'],
  ['disk memory', 'only memory', 'memory'],
  ['disk memory', 'node.js instead of disk', 'memory node.js'],
])('%j, then %j, runs %j', (corrected, texts, expected) => {
  const request = readRequest(texts.split(' / '), { checks, groups }, named(corrected))
  expect(request.checks.map(({ name }) => name).join(' ')).toBe(expected)
})
