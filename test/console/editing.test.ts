import type { Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import { attach, BROWSER, button, composer, message, type Scene, shows, thread, type, useScenes } from './harness.ts'
import { look } from './look.ts'

const edited = async ({ runtime }: Pick<Scene, 'runtime'>) =>
  (await runtime.view('s')).messages.filter(({ editingUntilAt }) => editingUntilAt).map(({ text }) => text)
const bubbles = (page: Page) => thread(page).locator('.bubble').allInnerTexts()
const grip = (page: Page, number: number) => button(page, `Move #${number} in the queue`)
const spoken = (page: Page) => page.locator('[aria-live=assertive]')

async function centreOf(page: Page, number: number) {
  const { x = 0, y = 0, width = 0, height = 0 } = (await grip(page, number).boundingBox()) ?? {}
  return { x: x + width / 2, y: y + height / 2 }
}

describe.skipIf(!programs.chromium)('messages that wait', () => {
  const scene = useScenes()

  async function queued(options?: Parameters<typeof scene>[0]) {
    const made = await scene(options)
    await made.say('think')
    const step = await made.nextStep()
    for (const text of ['one', 'two', 'three']) await made.say(text)
    const page = await made.open()
    await grip(page, 4).waitFor()
    return { ...made, page, endTurn: step.end }
  }

  it('keeps a queued message past the end of the turn until its edit is cancelled, also across a reload', async () => {
    const { runtime, page, endTurn, reply } = await queued()
    const edit = button(message(page, 'one'), 'Edit')
    const place = await edit.boundingBox()
    await edit.dblclick()
    await expect.poll(() => edited({ runtime })).toEqual(['one'])
    expect(await edit.boundingBox()).toEqual(place)
    await page.keyboard.type(' more')
    endTurn()
    await page.reload()
    await shows(message(page, 'one'), 'Being edited')
    expect(await composer(page).inputValue()).toBe('one more')
    expect((await runtime.view('s')).turns).toMatchObject([{ state: 'done' }])
    await composer(page).press('Escape')
    expect((await reply('Counted.')).text).toBe('one\ntwo\nthree')
  })

  it('keeps one edit while another is made, takes no file into either, and sends now what the editor has', async () => {
    const { runtime, open, reply } = await scene()
    for (const text of ['for two', 'at noon', 'my password']) await runtime.send('s', { text })
    const page = await open()
    await composer(page).fill('a draft')
    await button(message(page, 'for two'), 'Edit').click()
    await composer(page).fill('for three')
    await button(message(page, 'at noon'), 'Edit').click()
    await expect.poll(() => edited({ runtime })).toEqual(['for two', 'at noon'])
    await attach(page, 'menu.txt', 'text/plain', 'soup')
    await shows(page.getByRole('alert'), 'nothing was attached')
    await look(page, 'editing')
    await type(page, '')
    await shows(page.getByRole('alert'), 'needs text')
    await type(page, 'at one')
    await shows(message(page, 'at one'), 'edited')

    await button(message(page, 'my password'), 'Edit').click()
    await page.keyboard.type(' is')
    await button(message(page, 'my password'), 'Withdraw').click()
    await shows(message(page, 'my password'), 'Withdrawn')
    expect(await composer(page).inputValue()).toBe('for three')
    await button(message(page, 'for two'), 'Send now').click()
    expect((await reply('Booked.')).text).toBe('for three\nat one')
    expect([await composer(page).inputValue(), await page.locator('.composer .file').count()]).toEqual(['a draft', 0])
  })

  it('closes the editor of a message that somebody else lets go, and keeps its words', async () => {
    const { runtime, open } = await scene()
    const { id } = await runtime.send('s', { text: 'at noon' })
    const page = await open()
    await button(message(page, 'at noon'), 'Edit').click()
    await composer(page).fill('at one')
    await expect.poll(() => edited({ runtime })).toEqual(['at noon'])
    await runtime.release('s', id)
    await shows(page.getByRole('alert'), '#1 was delivered before your edit was saved')
    expect([await composer(page).inputValue(), await button(page, 'Save edit').count()]).toEqual(['at one', 0])
  })

  it('reorders the queue by keyboard, aloud, and by mouse, and the agent gets that order', async () => {
    const { page, endTurn, reply } = await queued()
    await grip(page, 4).press('Space')
    await shows(spoken(page), 'place 3 of 3')
    await page.keyboard.press('ArrowUp')
    await shows(spoken(page), '#4 is in place 2 of 3')
    await page.keyboard.press('Space')
    await shows(spoken(page), 'Put #4 down in place 2 of 3')
    await expect.poll(() => bubbles(page)).toEqual(['think', 'one', 'three', 'two'])
    expect(await page.evaluate(() => document.activeElement?.ariaLabel)).toBe('Move #4 in the queue')
    await look(page, 'queue')

    const [from, to] = [await centreOf(page, 2), await centreOf(page, 3)]
    await page.mouse.move(from.x, from.y)
    await page.mouse.down()
    await page.mouse.move(to.x, to.y, { steps: 5 })
    await shows(spoken(page), '#2 is in place 3 of 3')
    await Promise.all([page.waitForResponse(/queue$/), page.mouse.up()])
    endTurn()
    expect((await reply('Counted.')).text).toBe('three\ntwo\none')
    await shows(thread(page), 'Counted.')
    expect(await bubbles(page)).toEqual(['think', 'three', 'two', 'one'])
  })

  it.runIf(BROWSER === 'chromium')('reorders the queue by touch', async () => {
    const phone = { hasTouch: true, isMobile: true, viewport: { width: 375, height: 760 } }
    const { context, page, endTurn, reply } = await queued({ context: phone })
    const devtools = await context.newCDPSession(page)
    const [from, to] = [await centreOf(page, 4), await centreOf(page, 2)]
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [from] })
    for (const y of [from.y - 20, from.y - 30, to.y])
      await devtools.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [{ x: from.x, y }] })
    await shows(spoken(page), '#4 is in place 1 of 3')
    const stored = page.waitForResponse(/queue$/)
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] })
    await stored
    endTurn()
    expect((await reply('Counted.')).text).toBe('three\none\ntwo')
  })

  it.each(['before', 'after'])('refuses an order whose messages are delivered %s it is put down', async (when) => {
    const { page, endTurn, reply } = await queued()
    async function deliver() {
      endTurn()
      await reply('Counted.')
      await shows(thread(page), 'Counted.')
    }
    await page.route(/queue$/, (route) => deliver().then(() => route.continue()))
    await grip(page, 4).press('Space')
    await shows(spoken(page), 'place 3 of 3')
    await page.keyboard.press('ArrowUp')
    await shows(spoken(page), '#4 is in place 2 of 3')
    if (when === 'before') await deliver()
    await page.keyboard.press('Space')
    await shows(page.getByRole('alert'), 'The order was not changed. A message was delivered')
    expect(await bubbles(page)).toEqual(['think', 'one', 'two', 'three'])
    if (when === 'after') await look(page, 'queue-refused')
  })
})
