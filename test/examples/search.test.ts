import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { filesIn } from '../../examples/search/agent.ts'
import { searchAgent } from '../../examples/search/search.ts'
import { CUSTOMER, chatWith } from '../agents/support.ts'
import { tempDir } from '../support/runtime.ts'

async function slowSearch() {
  const chat = await chatWith(
    searchAgent(async function* () {
      for (const text of ['red wine', 'red bus', 'green bus', 'old red bus']) {
        yield { name: text, text }
        await chat.clock.sleep('1m')
      }
    }),
  )
  await chat.send('red')
  return chat
}

it('narrows a running search, in one turn and one action', async () => {
  const chat = await slowSearch()
  await chat.clock.advance('90s')
  expect((await chat.view()).actions[0]?.progress?.text).toBe('red: 2 of 2')
  await chat.send('bus -old')
  await chat.clock.advance('5m')
  expect(await chat.reply()).toBe('1 of 4 documents match `red bus -old`.\n\n- `red bus`')
  expect(await chat.view()).toMatchObject({ messages: [{}, { fate: 'joined' }], turns: [{}], actions: [{}] })
})

it('searches again for a word that came after the last document', async () => {
  const chat = await slowSearch()
  await chat.clock.advance('210s')
  await chat.send('wine')
  await chat.clock.advance('5m')
  expect(await chat.reply()).toContain('1 of 4 documents match `red wine`')
})

it('searches the files of a folder', async () => {
  const dir = tempDir()
  writeFileSync(join(dir, 'a.md'), 'A needle.')
  writeFileSync(join(dir, 'b.md'), 'Hay.')
  const chat = await chatWith(searchAgent(() => filesIn(dir)))
  expect(await chat.say('needle')).toBe('1 of 2 documents match `needle`.\n\n- `a.md`')
})

it('searches nothing for a participant', async () => {
  const chat = await chatWith(searchAgent(() => filesIn(tempDir())))
  expect(await chat.sayAs(CUSTOMER, 'password')).toBe('I could not search for that.')
  expect((await chat.view()).actions).toMatchObject([{ state: 'failed', runs: [] }])
})
