import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { button, dialog, message, shows, thread, useScenes } from './harness.ts'
import { look } from './look.ts'

const goBackFrom = (page: Page, text: string) => button(message(page, text), 'Edit and go on from here').press('Space')
const strip = (page: Page) => page.getByRole('region', { name: 'Fork' })
const file = (name: string, text: string) => ({ name, mediaType: 'text/plain', url: `data:text/plain,${text}` })

describe.skipIf(!programs.chromium)('going back in the console', { timeout: 300_000 }, () => {
  const scene = useScenes()

  it("carries a turn's messages and attachments into a fork, which links to the original until that is deleted", async () => {
    const { runtime, url, token, open, say, reply, nextStep } = await scene()
    await say('plan a trip')
    await reply('Where to?')
    await runtime.send('s', { text: 'to Rome', attachments: [file('dates.txt', 'June'), file('old.txt', 'x')] })
    await runtime.send('s', { text: 'by plane' })
    await say('in a hurry')
    await reply('Flights to Rome.')
    const page = await open()

    await goBackFrom(page, 'by plane')
    await page.keyboard.type(', no, by train')
    await page.keyboard.press('Escape')
    await page.reload()
    await goBackFrom(page, 'by plane')
    expect(await page.locator('textarea:focus').inputValue()).toBe('by plane, no, by train')
    await page.getByLabel('Message #4').fill('')
    await button(page, 'Remove old.txt').click()
    await look(page, 'go-back')
    expect(await dialog(page).innerText()).not.toMatch(/files|checkpoints/)
    await page.keyboard.press('Control+Enter')

    expect((await reply('Trains to Rome.')).text).toBe('to Rome\nby plane, no, by train')
    await shows(thread(page), 'Trains to Rome.')
    expect(await thread(page).innerText()).toMatch(/^(?!.*Flights).*Where to\?/s)
    const forkId = (await runtime.view('s')).forks[0]?.sessionId ?? ''
    const { id, attachments } = (await runtime.view(forkId)).messages[1]
    expect(attachments.map(({ name }) => name)).toEqual(['dates.txt'])
    const content = await createClient({ url, token }).readAttachment(forkId, id, attachments[0])
    expect(new TextDecoder().decode(content)).toBe('June')

    await say('and hotels?')
    await nextStep()
    const other = await runtime.fork('s', { beforeTurn: 1 })
    await strip(page).getByRole('link', { name: 'plan a trip' }).click()
    await shows(thread(page), 'Flights to Rome.')
    await goBackFrom(page, 'hotels')
    await button(dialog(page), 'Stop it').click()
    await button(dialog(page), 'Stop it').waitFor({ state: 'detached' })
    await page.keyboard.press('Escape')
    await button(page, '2 forks').click()
    await shows(dialog(page), 'by train')
    await runtime.delete(other.id)
    await shows(dialog(page), 'A deleted session')
    await look(page, 'forks')
    await dialog(page).getByRole('link').click()
    await strip(page).getByRole('link', { name: 'plan a trip' }).waitFor()
    await runtime.delete('s')
    await shows(strip(page), 'a deleted session')
    expect(await strip(page).getByRole('link').count()).toBe(0)
  })

  it("shows a turn's diff, restores only what was previewed, and undoes that", async () => {
    const workdir = tempDir()
    const put = (name: string, text: string | Buffer) => writeFileSync(join(workdir, name), text)
    const read = (name: string) => (existsSync(join(workdir, name)) ? readFileSync(join(workdir, name), 'utf8') : null)
    const { open, say, reply, nextRun } = await scene({
      checkpoints: { workdir, dir: join(tempDir(), 'checkpoints') },
      config: { mode: 'auto' },
    })
    put('parser.ts', 'import { read } from "./read"\nexport const parse = old\n')
    await say('rewrite the parser')
    await reply((step) => step.propose('shell', { command: 'rewrite' }))
    const run = await nextRun()
    put('parser.ts', 'import { read } from "./read"\nexport const parse = fresh\n')
    put('logo.bin', Buffer.from([0, 1, 2]))
    run.end()
    await reply('Rewritten.')
    const page = await open()
    await page.getByRole('button', { name: '2 files changed' }).click()
    await shows(thread(page), '+export const parse = fresh')
    await shows(thread(page), 'It is not text')
    await look(page, 'turn-files')

    await goBackFrom(page, 'rewrite the parser')
    await shows(dialog(page), '+export const parse = old')
    await page.getByLabel('Message #1').fill('mend the parser')
    await page.getByLabel('Put the files back').check()
    put('mine.txt', 'my own edit\n')
    await button(page, 'Restore and go on').click()
    await shows(page.getByRole('alert'), 'The files have changed since the preview')
    await shows(dialog(page), '-my own edit')
    expect(read('parser.ts')).toContain('fresh')
    await look(page, 'restore')
    await button(page, 'Restore and go on').click()
    expect((await reply('Mended.')).text).toBe('mend the parser')
    expect(['parser.ts', 'logo.bin', 'mine.txt'].map(read)).toEqual([expect.stringContaining('= old'), null, null])
    await shows(strip(page), '3 files restored')
    await shows(thread(page), 'Mended.')
    await look(page, 'fork')

    await button(page, 'Undo the restore').click()
    await shows(dialog(page), '+my own edit')
    await look(page, 'undo-restore')
    await button(page, 'Undo').click()
    await shows(strip(page), 'The restore was undone')
    await expect.poll(() => read('mine.txt')).toBe('my own edit\n')
  })

  it('offers a participant no way back', async () => {
    const { runtime, openAs, say, reply } = await scene()
    await say('welcome')
    await reply('Hello.')
    const page = await openAs(await runtime.createToken('s', { name: 'Ann' }))
    await shows(thread(page), 'Hello.')
    expect(await button(page, 'Edit and go on from here').count()).toBe(0)
  })
})
