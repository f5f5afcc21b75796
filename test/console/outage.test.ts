import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import { attach, button, composer, hasStatus, message, shows, thread, toolbar, type, useScenes } from './harness.ts'
import { look } from './look.ts'

const ELEVEN_MINUTES_MS = 11 * 60_000

describe.skipIf(!programs.chromium)('the console in an outage', () => {
  const scene = useScenes()

  it('tries Stop, Withdraw and an edit again, also after a reload, and leaves no error behind', async () => {
    const { runtime, link, open, say, nextStep } = await scene({ link: {} })
    await say('think')
    await nextStep()
    for (const text of ['my password', 'at noon']) await say(text)
    const page = await open()
    await shows(thread(page), '#3')
    link.cut()
    await button(message(page, 'my password'), 'Withdraw').click()
    await button(message(page, 'at noon'), 'Edit').click()
    await type(page, 'at one', 'Control+Enter')
    await type(page, 'before the stop')
    await button(toolbar(page), 'Stop').click()
    await shows(thread(page), 'Stopping as soon as the server answers')
    await shows(message(page, 'my password'), 'Withdrawing…')
    await shows(message(page, 'at one'), 'Saving…')
    await look(page, 'outage')
    await page.close()

    link.mend()
    const again = await open()
    await shows(message(again, 'before the stop'), 'Held')
    await hasStatus(again, 'Stopped by you')
    expect((await runtime.view('s')).messages.slice(1)).toMatchObject([
      { state: 'withdrawn' },
      { text: 'at one', state: 'held' },
      { state: 'held' },
    ])
    expect(await again.getByRole('alert').count()).toBe(0)
  })

  it('takes an edit whose answer was lost as done, and says so if a withdrawal came too late', async () => {
    const { runtime, link, open, reply } = await scene({ link: {} })
    const { id } = await runtime.send('s', { text: 'at noon' })
    const page = await open()
    await page.route(
      new RegExp(`${id}$`),
      async (route) => {
        await runtime.edit('s', id, { text: 'at one' })
        await runtime.release('s', id)
        await route.abort()
      },
      { times: 1 },
    )
    await button(message(page, 'at noon'), 'Edit').click()
    await type(page, 'at one')
    await reply('Booked.')
    await expect.poll(() => thread(page).innerText()).not.toContain('Saving…')
    expect([await page.getByRole('alert').count(), await composer(page).inputValue()]).toEqual([0, ''])

    const late = await runtime.send('s', { text: 'never mind that' })
    await shows(thread(page), '#2')
    link.cut()
    await button(page, 'Withdraw').click()
    await runtime.release('s', late.id)
    link.mend()
    await shows(page.getByRole('alert'), 'not withdrawn. That message has already been delivered')
  })

  it("gives a new session's messages back in order after eleven minutes, and leads to them", async () => {
    const { runtime, context, link, open, reply } = await scene({ link: {} })
    const page = await open('/')
    link.cut()
    for (const text of ['one', 'two', 'three']) {
      await attach(page, `${text}.txt`, 'text/plain', text)
      await type(page, text)
    }
    await composer(page).fill('a draft')
    await message(page, 'three').locator('button').waitFor()
    await page.close()

    link.mend()
    await context.clock.install({ time: Date.now() + ELEVEN_MINUTES_MS })
    const again = await open('/inbox')
    await shows(again.getByRole('alert'), 'over ten minutes old')
    await look(again, 'unsent-elsewhere')
    await again.getByRole('link', { name: 'Show' }).click()
    await expect.poll(() => composer(again).inputValue()).toBe('one\ntwo\nthree\na draft')
    expect((await runtime.list()).sessions).toEqual([])
    await look(again, 'unsent-returned')
    await composer(again).press('Control+Enter')
    const { input } = await reply('Got them.')
    expect(input[0]?.attachments.map(({ name }) => name)).toEqual(['one.txt', 'two.txt', 'three.txt'])
    await shows(thread(again), 'Got them.')
  })

  it('does not bring back a session that was deleted while its message waited', async () => {
    const { runtime, link, open } = await scene({ link: {} })
    await runtime.create({ id: 's' })
    const page = await open()
    await hasStatus(page, 'Not started')
    link.cut()
    await type(page, 'too late')
    await page.close()
    await runtime.delete('s')
    await sleep(1000)
    link.mend()
    const again = await open()
    await expect.poll(() => composer(again).inputValue()).toBe('too late')
    expect((await runtime.list()).sessions).toEqual([])
  })

  it('sends what has been shown as on its way for longer than that', async () => {
    const { runtime, context, link, open } = await scene({ link: {} })
    await context.clock.install()
    await runtime.create({ id: 's' })
    const page = await open()
    link.cut()
    await type(page, 'still wanted')
    for (let part = 0; part < 2; part++) {
      await context.clock.fastForward(ELEVEN_MINUTES_MS / 2)
      for (let attempt = 0; attempt < 3; attempt++) await page.waitForRequest(/turns=1$/)
    }
    link.mend()
    await shows(message(page, 'still wanted'), '#1')
  })

  it('keeps the order of two tabs without Web Locks, and sends files without IndexedDB', async () => {
    const { runtime, context, link, open } = await scene({ link: {} })
    await context.addInitScript(() => {
      Object.defineProperty(navigator, 'locks', { value: undefined })
      Object.defineProperty(window, 'indexedDB', { value: undefined })
    })
    await runtime.create({ id: 's' })
    const first = await open()
    await attach(first, 'notes.txt', 'text/plain', 'some notes')
    await type(first, 'one')
    await shows(message(first, 'one'), '#1')
    const second = await open()
    link.cut()
    for (const text of ['two', 'three']) await type(first, text)
    await shows(message(second, 'three'), 'Sending…')
    link.mend()
    await type(second, 'four')
    await shows(message(second, 'four'), '#4')
    expect((await runtime.view('s')).messages).toMatchObject([
      { text: 'one', attachments: [{ bytes: 10 }] },
      ...['two', 'three', 'four'].map((text) => ({ text })),
    ])
  })

  it('shows the draft of a new session again after its tab has closed, and in no second tab', async () => {
    const { open } = await scene()
    const page = await open('/')
    await composer(page).fill('half a thought')
    await page.goto('about:blank')
    expect(await composer(await open('/')).inputValue()).toBe('half a thought')
    expect(await composer(await open('/')).inputValue()).toBe('')
  })
})
