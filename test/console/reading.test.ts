import { join } from 'node:path'
import type { Locator } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { BROWSER, button, choose, hasStatus, message, shows, thread, type, useScenes } from './harness.ts'

const topOf = async (locator: Locator) => Math.round((await locator.boundingBox())?.y ?? Number.NaN)

describe.skipIf(!programs.chromium)('reading a session', () => {
  const scene = useScenes()

  it('signs in by the link or the form, under any path, and keeps the token out of the address', async () => {
    const { context, url, token } = await scene({ basePath: '/ops/turnwise' })
    const page = await context.newPage()
    await page.goto(`${url}/#token=${token}`)
    await choose(page, 'Sign out', 'Preferences')
    expect(page.url()).toBe(`${url}/`)

    await page.getByLabel('Token').fill('a guess')
    await page.keyboard.press('Enter')
    await shows(page.getByRole('alert'), 'token')
    await page.getByLabel('Token').fill(` ${token} `)
    await page.keyboard.press('Enter')
    await page.getByRole('heading', { name: 'New session' }).waitFor()
  })

  it('keeps text as text: no markup, no images, no links into the console', async () => {
    const { runtime, url, open, reply } = await scene()
    const attachments = [
      { url: `${url}/pixel.png`, mediaType: 'image/png' },
      { url: 'javascript:alert(1)', mediaType: 'text/html' },
    ]
    await runtime.send('s', { text: '<b>mine</b> **plain**', attachments, now: true })
    await reply(
      `<img src=x onerror=alert(1)> ![chart](${url}/pixel.png) [a](javascript:alert(1)) [b](#token=x) [c](https://example.com)`,
    )
    const page = await open()
    await shows(thread(page), '<img src=x onerror=alert(1)> Image: chart a b c')
    await shows(thread(page), '<b>mine</b> **plain**')
    expect(await thread(page).locator('img, b').count()).toBe(0)
    expect(
      await thread(page)
        .getByRole('link')
        .evaluateAll((links) => links.map((link) => link.getAttribute('href'))),
    ).toEqual(['https://example.com/'])
  })

  it('highlights code as it streams, and copies it', async () => {
    const { open, say, nextStep } = await scene({ context: { permissions: ['clipboard-read', 'clipboard-write'] } })
    await say('show me')
    const page = await open()
    ;(await nextStep()).call.write('```js\nconst a = 1\n\nreturn a')
    await expect.poll(() => page.locator('.hljs-keyword').allInnerTexts()).toEqual(['const', 'return'])
    await button(page, 'Copy code').click()
    await button(page, 'Copied').waitFor()
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('const a = 1\n\nreturn a')
  })

  it('follows a reply at the end, and holds still for somebody who reads further up or pages back', async () => {
    const { runtime, open, say, reply, nextStep } = await scene()
    for (let turn = 1; turn <= 45; turn++) {
      await say(`question ${turn}.`)
      await reply(`answer ${turn}.`)
      await runtime.settled('s')
    }
    await say('go on')
    const { call } = await nextStep()
    const page = await open()
    const gap = () => thread(page).evaluate((box) => Math.round(box.scrollHeight - box.scrollTop - box.clientHeight))
    const write = async (word: string) => {
      call.write(`${word}\n\n`.repeat(30))
      await shows(thread(page), word)
    }
    await write('alpha')
    await expect.poll(gap).toBe(0)

    const reading = message(page, 'question 40.')
    await reading.evaluate((element) => element.scrollIntoView())
    await button(page, 'Go to the latest').waitFor()
    const top = await topOf(reading)
    await write('beta')
    expect(await topOf(reading)).toBe(top)

    expect(await message(page, 'question 31.').count()).toBe(0)
    const first = message(page, 'question 32.')
    const firstTop = await first.evaluate((element) => {
      element.closest('[role=log]')?.scrollTo(0, 0)
      return Math.round(element.getBoundingClientRect().y)
    })
    await message(page, 'question 31.').waitFor()
    await expect.poll(async () => Math.abs((await topOf(first)) - firstTop)).toBeLessThanOrEqual(1)

    await button(page, 'Go to the latest').click()
    await write('gamma')
    await expect.poll(gap).toBe(0)
  })

  it('says that it is reconnecting, and delivers what was sent meanwhile once and in order', async () => {
    const file = join(tempDir(), 'chat.db')
    const { runtime, open, close, serveAgain } = await scene({ store: sqliteStore(file) })
    await runtime.send('s', { text: 'before' })
    const page = await open()
    await shows(thread(page), '#1')
    await close()
    await page.getByText('Reconnecting…').waitFor()
    for (const text of ['first', 'second']) await type(page, text)
    await shows(message(page, 'second'), 'Sending…')

    const again = await serveAgain({ store: sqliteStore(file) })
    await shows(message(page, 'second'), '#3')
    await page.getByText('Reconnecting…').waitFor({ state: 'hidden' })
    expect((await again.runtime.view('s')).messages.map(({ text }) => text)).toEqual(['before', 'first', 'second'])
  })

  it.runIf(BROWSER === 'chromium')(
    'sends a message that a reload cut off, and not twice one whose receipt was lost',
    async () => {
      const { runtime, open } = await scene()
      await runtime.create({ id: 's' })
      const page = await open()
      await page.route(/messages$/, async (route) => {
        await runtime.send('s', route.request().postDataJSON())
        await route.abort()
      })
      for (const text of ['arrived', 'cut off']) await type(page, text)
      await shows(message(page, 'arrived'), '#1')
      await shows(message(page, 'cut off'), 'Sending…')
      await page.goto('about:blank')
      await page.unrouteAll({ behavior: 'ignoreErrors' })

      await shows(message(await open(), 'cut off'), '#2')
      expect((await runtime.view('s')).messages.map(({ text }) => text)).toEqual(['arrived', 'cut off'])
    },
  )

  it('shows the same text in eight tabs, runs on when the first closes, and stops from the last', {
    timeout: 600_000,
  }, async () => {
    const { open, say, nextStep } = await scene()
    await say('count')
    const { call } = await nextStep()
    const tabs = []
    for (let tab = 1; tab <= 8; tab++) {
      call.write(`${tab} `)
      tabs.push(await open())
    }
    for (const tab of tabs) await expect.poll(() => tab.locator('.step .markdown').innerText()).toBe('1 2 3 4 5 6 7 8')
    const last = tabs.pop() ?? expect.unreachable()
    await type(last, 'a command still gets through')
    await shows(thread(last), '#2')

    for (const tab of tabs) await tab.close()
    expect(call.signal.aborted).toBe(false)
    await last.keyboard.press('Control+.')
    await hasStatus(last, 'Stopped by you')
    await shows(last.getByRole('navigation'), 'Stopped')
    expect(call.signal.aborted).toBe(true)
    await last.reload()
    await expect.poll(() => thread(last).innerText()).toMatch(/1 2 3 4 5 6 7 8.*still gets through.*Held/s)
  })

  it('lets go of its stream while hidden, and catches up when it is seen again', async () => {
    const { open, say, reply } = await scene()
    await say('hello')
    const page = await open()
    const setHidden = (hidden: boolean) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true })
        document.dispatchEvent(new Event('visibilitychange'))
      }, hidden)
    const streams = () =>
      page.evaluate(
        async () => (await navigator.locks.query()).held?.filter(({ name }) => name?.includes('stream')).length,
      )
    await expect.poll(streams).toBe(1)
    await setHidden(true)
    await expect.poll(streams).toBe(0)
    await reply((step) => step.ask({ text: 'Still there?' }))
    await expect.poll(() => page.title()).toBe('(1) Turnwise')
    await setHidden(false)
    await shows(thread(page), 'Still there?')
  })
})
