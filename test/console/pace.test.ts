import { randomBytes } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Page } from 'playwright-core'
import { expect, it } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import {
  attach,
  button,
  composer,
  DEFAULT_TIMERS,
  describeInBoth,
  hasStatus,
  message,
  shows,
  stored,
  thread,
  type,
} from './harness.ts'

const FAR_AWAY = { config: DEFAULT_TIMERS, link: { latencyMs: 200 } }
const KEY_BY_KEY = { delay: 150 }
const PNG = readFileSync(join(import.meta.dirname, '../../docs/images/console.png'))
const PICTURE = Buffer.concat([PNG, randomBytes(4e6)], 4e6)

/** From a file, which the browser reads itself. Handing it 4 MB through the driver takes seconds. */
function attachPicture(page: Page) {
  const path = join(tempDir(), 'shot.png')
  writeFileSync(path, PICTURE)
  return page.locator('input[type=file]').setInputFiles(path)
}

describeInBoth("the console at a person's pace", (scene) => {
  it('delivers the new text of a message that is read over, emptied and retyped', async () => {
    const { open, reply } = await scene(FAR_AWAY)
    const page = await open('/')
    await page.keyboard.type('at seven\n')
    await page.keyboard.press('ArrowUp')
    await shows(thread(page), 'Waiting for the edit')
    // Longer than a typing signal lasts.
    await sleep(5500)
    await composer(page).fill('')
    await page.keyboard.type('at half past eight\n', KEY_BY_KEY)
    await page.keyboard.type('for two\n', KEY_BY_KEY)
    expect((await reply('Booked.')).text).toBe('at half past eight\nfor two')
  })

  it('keeps a burst together in a new session, across a typo that is erased and a slow upload', async () => {
    const { open, reply } = await scene({ ...FAR_AWAY, link: { latencyMs: 200, uplinkBitsPerS: 2e5 } })
    const page = await open('/')
    await page.keyboard.type('hi\nt')
    await sleep(2200)
    await page.keyboard.press('Backspace')
    await sleep(800)
    await page.keyboard.type('look\nhere', KEY_BY_KEY)
    // It takes 6 s to upload, which is also longer than a typing signal lasts.
    await attach(page, 'log.txt', 'text/plain', 'x'.repeat(112_000))
    await page.keyboard.press('Enter')
    expect((await reply('Seen.')).input).toMatchObject([{ text: 'hi' }, { text: 'look' }, { attachments: [{}] }])
  })

  it('keeps large files in a draft and in an unsent message, and sends that from whatever page opens next', async () => {
    const { runtime, link, open, reply } = await scene({ link: {} })
    const page = await open('/')
    await composer(page).fill('what is this?')
    await attachPicture(page)
    await attach(page, 'notes.txt', 'text/plain', 'some notes')
    await expect.poll(async () => (await stored(page)).includes(btoa('some notes'))).toBe(true)
    await page.reload()
    await button(page, 'Remove notes.txt').waitFor()

    link.cut()
    await composer(page).press('Control+Enter')
    await shows(thread(page), 'Sending…')
    await page.close()
    link.mend()
    const inbox = await open('/inbox')
    const { input, sessionId } = await reply('Noise.')
    expect(input.map(({ text, attachments }) => [text, attachments.map(({ url }) => url.split(',')[1])])).toEqual([
      ['what is this?', [PICTURE.toString('base64'), btoa('some notes')]],
    ])
    expect((await runtime.view(sessionId)).messages).toHaveLength(1)
    await expect.poll(async () => /what is this|base64/.test(await stored(inbox))).toBe(false)
  })

  it('keeps the order of two tabs across an outage, and goes on when the first has closed', async () => {
    const { runtime, link, open } = await scene({ link: { latencyMs: 200 } })
    await runtime.create({ id: 's' })
    const [first, second] = [await open(), await open()]
    await hasStatus(second, 'Not started')
    link.cut()
    await first.bringToFront()
    for (const text of ['one', 'two']) await type(first, text)
    await second.bringToFront()
    await shows(message(second, 'two'), 'Sending…')
    await composer(second).fill('three')
    await first.close()
    link.mend()
    await composer(second).press('Enter')
    await shows(message(second, 'three'), '#3')
    expect((await runtime.view('s')).messages.map(({ text }) => text)).toEqual(['one', 'two', 'three'])
  })

  it('lets a "stop" from another tab pass 4 MB on a link of 2 Mbit/s, and holds what it passed', async () => {
    const { runtime, link, open, say, nextStep } = await scene({ link: { uplinkBitsPerS: 2e6 } })
    await say('look into it')
    const { call } = await nextStep()
    const [other, page] = [await open(), await open()]
    await attachPicture(page)
    await type(page, 'this one', 'Control+Enter')
    await other.bringToFront()
    await shows(message(other, 'this one'), 'Sending…')
    await type(other, 'stop')
    await expect.poll(() => call.signal.aborted).toBe(true)
    expect((await runtime.view('s')).messages.map(({ text }) => text)).not.toContain('this one')
    link.speedUp()
    await shows(message(other, 'this one'), 'Held')
  })
})
