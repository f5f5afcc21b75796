import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { defineAgent } from '../../src/index.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { testServer } from '../support/server.ts'
import { run } from './cli.ts'
import { openChat } from './tmux.ts'

async function workshop(mayAnswer?: Promise<void>) {
  const workdir = tempDir()
  const read = (name: string) => (existsSync(join(workdir, name)) ? readFileSync(join(workdir, name), 'utf8') : null)
  const agent = defineAgent({
    name: 'writer',
    tools: { put: { gate: 'none', run: ({ name, text }) => writeFileSync(join(workdir, name), `${text}\n`) } },
    async step(step) {
      await mayAnswer
      const [word, name, text] = step.input.at(-1)?.text.split(' ') ?? []
      if (word === 'put') step.propose('put', { name, text })
      else if (word) step.write(`Heard ${step.input.map(({ text }) => text).join(' and ')}`)
    },
  })
  const served = await testServer({ agent, checkpoints: { workdir, dir: join(tempDir(), 'checkpoints') } })
  const say = (text: string) => served.runtime.send('s', { text, now: true }).then(() => served.runtime.settled('s'))
  return { ...served, read, say }
}

test('going back to the middle of a burst says all of it again, with its file', async () => {
  const { url, runtime, say } = await workshop()
  await say('hello')
  await runtime.send('s', {
    text: 'one',
    attachments: [{ url: 'data:text/plain;base64,aGk=', mediaType: 'text/plain' }],
  })
  await runtime.send('s', { text: 'tow' })
  await say('three')

  const { stdout } = await run(['chat', '--session', 's'], { url, input: '/back #3 two\n' })
  expect(stdout).toContain('Heard one and two and three')
  const [{ sessionId }] = (await runtime.view('s')).forks
  expect((await runtime.view(sessionId)).messages).toMatchObject([
    { text: 'hello' },
    { text: 'one', attachments: [{ bytes: 2 }] },
    { text: 'two' },
    { text: 'three' },
  ])
  expect((await run(['chat', '--session', 's'], { url, input: '/back #9 no\n' })).stderr).toContain('has not had #9')
})

test("other people's messages of the turn go along only once they have been shown", async () => {
  const answering = Promise.withResolvers<void>()
  const { url, runtime } = await workshop(answering.promise)
  await runtime.send('s', { text: 'one', now: true }, { name: 'Ann', role: 'operator' })
  await runtime.send('s', { text: 'tow', now: true, whileBusy: 'extend' })
  answering.resolve()
  await runtime.settled('s')
  const back = (times: number) => run(['chat', '--session', 's'], { url, input: '/back #2 two\n'.repeat(times) })

  const asked = await back(1)
  expect(asked.stdout + asked.stderr).toContain('sent again as yours:\n#1 Ann: one')
  expect((await runtime.view('s')).forks).toEqual([])
  expect((await back(2)).stdout).toContain('Heard one and two')
})

describe.skipIf(!programs.tmux)('in a terminal', { timeout: 120_000 }, () => {
  test('files are restored only after a preview, and that can be undone', async () => {
    const { url, read, say } = await workshop()
    await say('put a.txt one')
    await say('put a.txt two')
    const chat = await openChat(['--url', url, '--session', 's'])
    await chat.sees('1 file changed: /changes 2')
    await chat.enter('/changes 2')
    await chat.sees(/-one\n.*\+two/)

    await chat.enter('/back')
    await chat.sees('Restoring would change 1 file')
    await chat.sees('/back #2 --restore put a.txt two')
    expect(read('a.txt')).toBe('two\n')
    await chat.press('C-u')
    await chat.enter('/back #2 --restore never mind')
    await chat.sees('Heard never mind')
    await chat.sees('The original: /open s')
    expect(read('a.txt')).toBe('one\n')

    await chat.enter('/undo-restore')
    await chat.sees('Enter /undo-restore again')
    expect(read('a.txt')).toBe('one\n')
    await chat.press('Enter')
    await chat.sees('The restore was undone for 1 file')
    await expect.poll(() => read('a.txt')).toBe('two\n')
    if (process.env.SCREENS) console.log(await chat.screen())
  })
})
