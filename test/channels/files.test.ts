import { globSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { checkChannels } from '../../src/channels/doctor.ts'
import { fileChannel } from '../../src/channels/files/index.ts'
import { parseConfig } from '../../src/config/index.ts'
import { createRuntime } from '../../src/index.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { describeChannel } from '../../src/testing/channel-conformance.ts'
import { memoryStore, scriptedAgent, virtualClock } from '../../src/testing/index.ts'
import { tempDir } from '../support/runtime.ts'
import { response, startWorld } from './support.ts'

describe('conformance', () => {
  const open = () => {
    const dir = tempDir()
    const pending = () => globSync('pending-*.md', { cwd: dir })
    return {
      channel: fileChannel({ dir }),
      // A file may go to the archive between being listed and being read.
      shown: () => Promise.all(pending().map((name) => readFile(join(dir, name), 'utf8').catch(() => ''))),
      answer: (text) => writeFileSync(join(dir, pending()[0].replace('pending', 'response')), text),
    }
  }
  describeChannel(test, open, { conversations: false })
})

test('a question is a file named in local time, and its answer reaches the agent and is archived', async () => {
  const world = await startWorld({ config: { timeZone: 'Australia/Sydney' } })
  expect(world.files(/./)).toEqual(['.gitignore', 'EXAMPLE-pending.md', 'EXAMPLE-response.md'])
  expect((await world.ask()).sent.channel).toBe('files')
  const stamp = world.stamp()
  expect(stamp).toMatch(/^2030-01-01T200\d{3}$/)
  expect(world.read(`pending-${stamp}.md`)).toMatch(
    /^# Pending Question\n\n\*\*From\*\*: s3-communicator\n\*\*Timestamp\*\*: 2030-01-01T20:0\d:\d\d\+11:00\n.*B\) Production.*Tests pass\./s,
  )
  world.write(`response-${stamp}.md`, response(stamp, 'B — after lunch'))
  await world.until(() => world.files(/\.md$/, 'archive').length === 2 && world.did.answers.length > 0)
  expect(world.did.answers).toMatchObject([{ choice: 'B', text: 'after lunch', late: false }])
  expect(world.files(/^(pending|response|error)/)).toEqual([])
})

test('questions of one second get the next free ones, at any hour', async () => {
  const world = await startWorld({ clock: virtualClock('2030-01-01T03:00:00Z') })
  await Promise.all(['a', 'b', 'c'].map((id) => world.runtime.send(id, { text: `ask ${id}`, now: true })))
  await world.until(() => world.files(/^pending/).length === 3, 0)
  expect(world.files(/^pending/)).toEqual([0, 1, 2].map((second) => `pending-2030-01-01T03000${second}.md`))
})

test('a question waits for escalateAfter, and one that is answered meanwhile never goes out', async () => {
  const world = await startWorld({ config: { questions: { escalateAfter: '10m' } } })
  for (const id of ['s', 'other']) await world.runtime.send(id, { text: `ask ${id}`, now: true })
  await world.pass(9 * 60_000)
  expect(world.files(/^pending/)).toEqual([])
  await world.runtime.answer('s', (await world.question()).id, { choice: 'A' })
  await world.pass(60_000)
  await world.drained()
  expect(world.files(/^pending/).map((name) => /should (\w+)/.exec(world.read(name))[1])).toEqual(['other'])
})

test('silence is no answer: both arrive nine hours and a restart later, the one with a deadline marked late', async () => {
  const world = await startWorld()
  await world.ask('ask one')
  await world.ask('hurry two')
  await world.restart(() => world.clock.advance('9h'))
  await world.until(async () => (await world.question(1)).state === 'expired')
  expect(world.did.answers).toEqual([])
  const stamps = [world.stamp(0), world.stamp(1)]
  await world.restart(() => {
    for (const stamp of stamps) world.write(`response-${stamp}.md`, 'c')
  })
  await world.until(() => world.did.answers.length === 2)
  const lateness = Object.fromEntries(world.did.answers.map(({ question, late }) => [question, late]))
  expect(lateness).toEqual({ 'Where should one go?': false, 'Where should two go?': true })
})

test('a file that is saved in pieces gives the whole answer, once', async () => {
  const world = await startWorld()
  await world.ask()
  const name = `response-${world.stamp()}.md`
  const whole = response(world.stamp(), 'B, but only after lunch')
  for (const piece of ['', whole.slice(0, 20), whole.slice(0, whole.indexOf('wer'))]) {
    world.write(name, piece)
    await world.pass(10_000)
  }
  world.write(name, whole.slice(0, -15))
  await world.pass(1500)
  expect((await world.question()).state).toBe('open')
  world.write(name, whole)
  await world.until(() => world.did.answers.length > 0)
  expect(world.did.answers).toMatchObject([{ choice: 'B', text: 'but only after lunch' }])
  expect(world.files(/^error/)).toEqual([])
})

test('a response is found without any watch event', async () => {
  const real = tempDir()
  const dir = join(tempDir(), 'link')
  symlinkSync(real, dir)
  const world = await startWorld({ config: { questions: { dir } } })
  await world.ask()
  const stamp = world.stamp()
  await world.pass(1000)
  // The watcher stays on the old folder, where nothing happens.
  const other = tempDir()
  writeFileSync(join(other, `response-${stamp}.md`), 'A')
  rmSync(dir)
  symlinkSync(other, dir)
  expect((await world.answered()).choice).toBe('A')
})

test.each([
  ['matches no question', () => response('2020-01-01T000000', 'A'), /matches no question/],
  ['names an option that is not there', (stamp) => response(stamp, 'D'), /no option "D". Choose one of A, B, C/],
  ['is over 1 MiB', (stamp) => response(stamp, 'x'.repeat(1024 * 1024)), /1 MiB at most/],
  ['has an answer over the text limit', (stamp) => response(stamp, 'x'.repeat(300_000)), /262144 bytes at most/],
  ['is rich text', () => '{\\rtf1\\ansi B}', /not plain text/],
])('a response that %s is explained, and can be corrected', async (_, content, explanation) => {
  const world = await startWorld()
  await world.ask()
  const stamp = world.stamp()
  world.write(`response-${stamp}.md`, content(stamp))
  await world.until(() => world.files(/^error/).length > 0)
  expect(world.read(`error-${stamp}.md`)).toMatch(explanation)
  expect((await world.question()).state).toBe('open')
  world.write(`response-${stamp}.md`, response(stamp, 'C'))
  expect((await world.answered()).choice).toBe('C')
  await world.until(() => world.files(/^(error|response|pending)/).length === 0)
})

test('a response in Windows-1252 is left as it is, with the cause, until its session is deleted', async () => {
  const world = await startWorld()
  await world.ask()
  const saved = Buffer.from(response(world.stamp(), 'Sí, mañana'), 'latin1')
  writeFileSync(join(world.dir, 'response-mine.md'), saved)
  await world.until(() => world.files(/^error/).length > 0)
  expect(world.read('error-mine.md')).toMatch(/Windows-1252.* save the file again with the encoding UTF-8/)
  expect([readFileSync(join(world.dir, 'response-mine.md')), world.did.answers]).toEqual([saved, []])
  await world.runtime.delete('s')
  await world.until(() => world.files(/^(error|response|pending)/).length === 0)
})

test.each(['response-STAMP.md.txt', 'Response-STAMP (1).MD', 'response-pending-STAMP.txt'])(
  '%s is read',
  async (name) => {
    const world = await startWorld()
    await world.ask()
    world.write(name.replace('STAMP', world.stamp()), 'production')
    expect((await world.answered()).choice).toBe('B')
  },
)

test('the first answer wins, and a second response stays with the reason', async () => {
  const world = await startWorld()
  const { id } = await world.ask()
  const stamp = world.stamp()
  await world.runtime.answer('s', id, { choice: 'A' })
  await world.until(() => world.files(/^pending/, 'archive').length === 1)
  world.write(`response-${stamp}.md`, 'B')
  await world.until(() => world.files(/^error/).length > 0)
  expect(world.read(`error-${stamp}.md`)).toContain('Answered by operator: A) Staging')
  expect(world.files(/^response/)).toHaveLength(1)
  expect(world.did.answers).toMatchObject([{ choice: 'A' }])
})

test('a response that was taken just before a crash is archived, not called second', async () => {
  const world = await startWorld()
  await world.ask()
  const name = `response-${world.stamp()}.md`
  world.write(name, 'B')
  await world.until(() => world.files(/./, 'archive').length === 2)
  await world.restart(() => {
    rmSync(join(world.dir, 'archive', name))
    world.write(name, 'B')
  })
  await world.until(() => world.files(/./, 'archive').length === 2)
  expect(world.files(/^error/)).toEqual([])
})

test('ending a session archives its question, and deleting it erases every file and record of it alone', async () => {
  const world = await startWorld()
  await world.ask('ask one')
  world.write(`response-${world.stamp()}.md`, 'A')
  await world.until(() => world.files(/./, 'archive').length === 2)
  await world.ask('ask two')
  world.write('response-misnamed.md', response(world.stamp(), 'D'))
  await world.until(() => world.files(/^error/).length === 1)
  await world.ask('ask three', 'other')
  await world.runtime.end('other')
  await world.until(() => world.files(/./, 'archive').length === 3)
  await world.runtime.delete('s')
  await world.until(() => world.files(/^(pending|response|error)/).length === 0)
  expect(world.files(/./, 'archive').map((name) => world.read(`archive/${name}`))).toEqual([
    expect.stringContaining('three'),
  ])
  expect(await world.store.records('cards')).toEqual([])
  expect(await world.store.records('channel:files:questions')).toHaveLength(1)
})

test('a folder that cannot be written is a problem, and the question goes out once it is mended', async () => {
  const obstacle = join(tempDir(), 'file')
  writeFileSync(obstacle, '')
  const world = await startWorld({ config: { questions: { dir: join(obstacle, 'questions') } } })
  expect(await checkChannels(parseConfig(world.config))).toMatchObject([{ ok: false }])
  await world.runtime.send('s', { text: 'ask it', now: true })
  await world.until(() => world.runtime.problems().some(({ key }) => key === 'channel:files:send'))
  expect(world.logged.join()).toContain(`Make the folder ${world.dir} writable`)
  expect(await world.question()).toMatchObject({ state: 'open' })
  expect((await world.question()).sent).toBeUndefined()
  rmSync(obstacle)
  mkdirSync(obstacle)
  await world.until(async () => (await world.question()).sent, 1000)
  expect(world.runtime.problems()).toEqual([])
  expect(await checkChannels(parseConfig(world.config))).toMatchObject([{ ok: true }])
})

test('a library user who configures nothing gets no plugin and no folder', async () => {
  const configDir = tempDir()
  const runtime = await createRuntime({ agent: scriptedAgent([]), store: memoryStore(), configDir })
  onTestFinished(() => runtime.close())
  expect(hostOf(runtime).plugin('channels')).toBeUndefined()
  expect(globSync('*', { cwd: configDir })).toEqual([])
})

test('a channel that is listed and not set up is refused', async () => {
  await expect(startWorld({ config: { questions: { channels: ['pager'] } } })).rejects.toThrow(
    /questions.channels: "pager"/,
  )
})
