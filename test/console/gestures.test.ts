import { setTimeout as sleep } from 'node:timers/promises'
import type { Locator, Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import {
  attach,
  button,
  card,
  choose,
  composer,
  describeInBoth,
  dialog,
  message,
  shows,
  thread,
  useScenes,
} from './harness.ts'
import { look } from './look.ts'

const NARROW = { viewport: { width: 800, height: 700 } }
/** Long enough for the page to change between the two clicks, as it does under a person's hand. */
const BETWEEN_CLICKS_MS = 120

const isChromium = (page: Page) => page.context().browser()?.browserType().name() === 'chromium'

/** The page sees no time pass between the gesture's events, however far a busy machine draws them apart. */
async function atOneInstant(page: Page, gesture: () => Promise<void>) {
  await page.evaluate(() =>
    Object.defineProperty(UIEvent.prototype, 'timeStamp', { value: performance.now(), configurable: true }),
  )
  await gesture()
  await page.evaluate(() => Reflect.deleteProperty(UIEvent.prototype, 'timeStamp'))
}

async function doubleClick(control: Locator) {
  await control.hover()
  const { x, y, width, height } = (await control.boundingBox()) ?? expect.unreachable()
  const page = control.page()
  const click = () => page.mouse.dblclick(x + width / 2, y + height / 2, { delay: BETWEEN_CLICKS_MS })
  // Firefox doesn't count a driver's clicks, so there only their times make them one.
  await (isChromium(page) ? click() : atOneInstant(page, click))
}

const focusIsIn = (part: Locator) => part.evaluate((element) => element.contains(document.activeElement))
const search = (page: Page) => page.getByRole('searchbox', { name: 'Search sessions' })

describeInBoth('one gesture gives one command', (scene) => {
  it('a double click withdraws one message, removes one file, and saves an edit without sending the draft', async () => {
    const { runtime, open } = await scene()
    for (const text of ['one', 'two', 'three']) await runtime.send('s', { text })
    const page = await open()
    const said = async () => (await runtime.view('s')).messages.map(({ text, state }) => `${text} ${state}`)
    await doubleClick(button(message(page, 'three'), 'Withdraw'))

    for (const name of ['a.txt', 'b.txt']) await attach(page, name, 'text/plain', name)
    const removers = page.getByRole('button', { name: /^Remove/ })
    await expect.poll(() => removers.count()).toBe(2)
    await doubleClick(removers.first())
    expect(await removers.count()).toBe(1)

    await composer(page).fill('a draft')
    await doubleClick(button(message(page, 'one'), 'Edit'))
    await page.keyboard.type('!')
    await doubleClick(button(page, 'Save edit'))
    await shows(message(page, 'one!'), 'edited')

    await button(message(page, 'two'), 'Edit').click()
    await page.keyboard.type('?')
    // Held down, it repeats.
    for (let count = 0; count < 3; count++) await page.keyboard.down('Enter')
    await page.keyboard.up('Enter')
    await expect.poll(said).toEqual(['one! batching', 'two? batching', 'three withdrawn'])
    expect(await composer(page).inputValue()).toBe('a draft')
  })

  it('a double click cancels without rejecting, revokes one call, chooses Steer, and still selects a word', async () => {
    const { runtime, open, say, reply, nextRun } = await scene()
    await say('Begin')
    for (const command of ['a', 'b']) {
      await reply((step) => step.propose('shell', { command }))
      await expect.poll(async () => (await runtime.view('s')).status).toBe('awaiting_command')
      await runtime.approve('s', (await runtime.view('s')).actions.at(-1)?.id ?? '', { allow: true })
      ;(await nextRun()).end('ok')
    }
    await reply((step) => step.propose('shell', { command: 'c' }))
    const page = await open()
    await doubleClick(button(card(page, 'run c'), 'Reject with a reason'))
    await page.keyboard.type('no')
    expect(await page.getByLabel('Reason').inputValue()).toBe('no')
    await doubleClick(button(card(page, 'run c'), 'Cancel'))
    expect(await focusIsIn(card(page, 'run c'))).toBe(true)

    await doubleClick(button(page, 'Steer'))
    expect(await button(page, 'Steer').getAttribute('aria-pressed')).toBe('true')
    // Firefox selects nothing for a driver's clicks.
    if (isChromium(page)) {
      await doubleClick(message(page, 'Begin').locator('.bubble'))
      expect(await page.evaluate(() => String(getSelection()).trim())).toBe('Begin')
    }

    await choose(page, 'Allowances')
    await doubleClick(button(dialog(page), 'Revoke').first())
    await expect.poll(() => button(dialog(page), 'Revoke').count()).toBe(1)
    expect(await focusIsIn(dialog(page))).toBe(true)
    expect(await runtime.view('s')).toMatchObject({
      status: 'awaiting_command',
      allowances: [{ description: 'run b' }],
    })
  })

  it('a narrow window searches in the drawer, which holds the focus and gives it back', async () => {
    const { runtime, open, say, reply } = await scene({ context: NARROW, link: { latencyMs: 200 } })
    await say('The invoice is late', 'billing')
    await reply('Noted.')
    await say('Hello')
    await reply((step) => step.ask({ text: 'Which?' }))
    const page = await open()
    await button(page, 'Show sessions').locator('[data-count="1"]').waitFor()
    await composer(page).fill('a draft')
    await look(page, 'drawer-badge')
    await page.setViewportSize(NARROW.viewport)

    await page.keyboard.press('Control+k')
    const drawer = page.getByRole('navigation')
    for (const key of ['Tab', 'Shift+Tab']) {
      for (let count = 0; count < 12; count++) {
        await page.keyboard.press(key)
        await page.keyboard.press('x')
        expect(await focusIsIn(drawer)).toBe(true)
      }
    }
    await page.keyboard.press('Escape')
    await expect.poll(() => focusIsIn(composer(page))).toBe(true)
    expect(await composer(page).inputValue()).toBe('a draft')

    await page.keyboard.press('Control+k')
    await page.keyboard.type('invoice')
    expect(await search(page).inputValue()).toBe('invoice')
    await page.keyboard.press('Enter')
    await shows(thread(page), 'The invoice is late')
    expect(await drawer.isVisible()).toBe(false)
    for (const id of ['s', 'billing']) expect((await runtime.view(id)).messages).toHaveLength(1)
  })

  it("a question's card reads a reply by the one grammar, and keeps the focus", async () => {
    const { runtime, open, say, reply } = await scene()
    await say('Deploy')
    const typed = ['A', 'b) after lunch', 'production', 'A bit later']
    await reply((step) => {
      for (const text of typed) step.ask({ text: `Where, for ${text}?`, options: ['Staging', 'Production'] })
    })
    const page = await open()
    for (const [index, text] of typed.entries()) {
      const question = page.getByRole('group', { name: 'Question' }).nth(index)
      await question.getByLabel('Your answer').fill(text)
      await page.keyboard.press('Enter')
      await shows(question, 'answered by')
      await expect.poll(() => focusIsIn(question)).toBe(true)
    }
    const answers = (await runtime.view('s')).questions.map(({ answer }) => [answer?.choice, answer?.text])
    expect(answers).toEqual([
      ['A', undefined],
      ['B', 'after lunch'],
      ['B', undefined],
      [undefined, 'A bit later'],
    ])
    await page.keyboard.type('thanks')
    expect(await composer(page).inputValue()).toBe('thanks')
  })
})

describe.skipIf(!programs.chromium)('a touch screen', () => {
  const scene = useScenes('chromium')

  it('takes a double tap for one, and a later tap for another', async () => {
    const { open, say } = await scene({
      context: { hasTouch: true, isMobile: true, viewport: { width: 375, height: 700 } },
    })
    await say('Begin')
    const page = await open()
    const steer = button(page, 'Steer')
    const { x, y } = (await steer.boundingBox()) ?? expect.unreachable()
    await atOneInstant(page, async () => {
      for (const offset of [9, 12]) await page.touchscreen.tap(x + offset, y + 9)
    })
    expect(await steer.getAttribute('aria-pressed')).toBe('true')
    await sleep(700)
    await steer.tap()
    await expect.poll(() => steer.getAttribute('aria-pressed')).toBe('false')
  })
})
