import type { Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import { BROWSER, button, card, composer, hasStatus, message, shows, thread, type, useScenes } from './harness.ts'
import { look } from './look.ts'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

function transfer(page: Page, how: 'paste' | 'drop', name: string, base64 = PIXEL) {
  return composer(page).evaluate(
    (field, [how, name, base64]) => {
      const data = new DataTransfer()
      data.items.add(
        new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type: 'image/png' }),
      )
      const transferred = { clipboardData: data, dataTransfer: data }
      // Firefox leaves the files out of a `ClipboardEvent` that a script makes.
      field.dispatchEvent(Object.assign(new Event(how, { bubbles: true, cancelable: true }), transferred))
    },
    [how, name, base64] as const,
  )
}

describe.skipIf(!programs.chromium)('the composer', () => {
  const scene = useScenes()

  it('makes a session of three quick messages, which become one turn', async () => {
    const { runtime, open, reply } = await scene({ agent: { greeting: 'Try **this**.' } })
    const page = await open('/')
    await page.getByText('Try this.').waitFor()
    expect((await runtime.list()).sessions).toEqual([])

    await page.keyboard.type('one\ntwo\nthree\n')
    await shows(thread(page), '#3')
    await shows(thread(page).getByRole('timer'), 'Waiting for more')
    await page.keyboard.press('Control+Enter')
    const step = await reply('Counted.')
    expect(step.text).toBe('one\ntwo\nthree')
    await shows(thread(page), 'Counted.')
    expect(page.url()).toContain(`#/sessions/${step.sessionId}`)

    await page.getByRole('link', { name: 'New session' }).click()
    await page.getByText('Try this.').waitFor()
    await type(page, 'another', 'Control+Enter')
    expect((await reply('Yes.')).sessionId).not.toBe(step.sessionId)
  })

  it('keeps the batch open while the person types', async () => {
    const { runtime, open } = await scene({
      config: { batch: { window: '1m', typingWindow: '2m', typingLapse: '5m', maxWait: '1h' } },
    })
    await runtime.create({ id: 's' })
    const page = await open()
    await type(page, 'first')
    await shows(thread(page), '#1')
    const [batch] = (await runtime.view('s')).batches
    expect(Date.parse(batch?.dueAt ?? '') - Date.parse(batch?.restartedAt ?? '')).toBe(120_000)

    await page.keyboard.type('and')
    const extended = async () => Date.parse((await runtime.view('s')).batches[0]?.dueAt ?? '')
    await expect.poll(extended).toBeGreaterThan(Date.parse(batch?.dueAt ?? '') + 120_000)
  })

  it.runIf(BROWSER === 'chromium')(
    'sends nothing on the Enter that ends a composition, in Chrome or in Safari',
    async () => {
      const { runtime, context, open, reply } = await scene()
      await runtime.create({ id: 's' })
      const page = await open()
      const devtools = await context.newCDPSession(page)
      const enter = (windowsVirtualKeyCode: number) =>
        devtools.send('Input.dispatchKeyEvent', {
          type: 'rawKeyDown',
          key: 'Enter',
          code: 'Enter',
          windowsVirtualKeyCode,
        })

      await devtools.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 })
      await enter(13)
      await devtools.send('Input.insertText', { text: '日本' })
      await enter(229)
      await page.keyboard.insertText('語')
      await page.keyboard.press('Control+Enter')
      expect((await reply('はい')).input.map(({ text }) => text)).toEqual(['日本語'])
    },
  )

  it('keeps the focus when a card appears, so that "y", space and Enter approve nothing', async () => {
    const { runtime, open, say, nextStep } = await scene()
    await say('clean up')
    const page = await open()
    const { call, end } = await nextStep()
    await page.keyboard.type('y')
    call.propose('shell', { command: 'rm -r build' })
    end()
    await expect.poll(() => button(page, 'Approve').isEnabled()).toBe(true)
    await page.keyboard.type(' \n')

    await shows(thread(page), 'Nothing was approved')
    expect(await composer(page).evaluate((field) => field === document.activeElement)).toBe(true)
    expect((await runtime.view('s')).actions).toMatchObject([{ state: 'awaiting_approval' }])
  })

  it('offers the four strategies by click and by shortcut, and shows what became of each message', async () => {
    const { open, say, nextStep, reply } = await scene()
    await say('write a poem')
    const page = await open()
    const first = await nextStep()
    first.call.write('Roses are red')
    await shows(thread(page), 'Roses are red')

    await composer(page).press('Alt+3')
    await type(page, 'make it a haiku', 'Control+Enter')
    const second = await nextStep()
    await shows(message(page, 'haiku'), 'Restarted this turn')
    expect(await thread(page).innerText()).not.toContain('Roses are red')

    await button(page, 'Ask on the side').click()
    await type(page, 'what is a kigo?', 'Control+Enter')
    await reply('A season word.')
    await shows(message(page, 'kigo'), 'Answered alongside')

    await composer(page).press('Alt+2')
    await type(page, 'about rain', 'Control+Enter')
    await shows(message(page, 'rain'), 'Joining this turn')
    expect(second.call.takeInput()).toMatchObject([{ text: 'about rain' }])
    await shows(message(page, 'rain'), 'Joined this turn')

    await composer(page).press('Alt+1')
    await type(page, 'then translate it', 'Control+Enter')
    await shows(message(page, 'translate'), 'Queued for the next turn')
    second.call.write('Soft rain on the roof')
    await expect.poll(() => thread(page).innerText()).toMatch(/about rain.*Soft rain.*kigo.*A season word.*translate/s)
  })

  it('gives a whole burst the choice that its first message had, and says how far a side answer is', async () => {
    const { runtime, open, say, nextStep } = await scene()
    await say('migrate the database')
    await nextStep()
    const page = await open()
    await button(page, 'Ask on the side').click()
    await page.keyboard.type('quick question\nwhat is a shard?\n')
    await shows(thread(page), '#3')
    expect(await button(page, 'Ask on the side').getAttribute('aria-pressed')).toBe('true')
    await page.keyboard.press('Control+Enter')
    const { call } = await nextStep()
    expect(call.text).toBe('quick question\nwhat is a shard?')
    await shows(message(page, 'shard'), 'Being answered alongside')
    expect(await button(page, 'Ask on the side').getAttribute('aria-pressed')).toBe('false')
    await look(page, 'side-question')
    await runtime.stop('s')
    await shows(message(page, 'shard'), 'Stopped before it was answered')
  })

  it('says that a script still waits when words go past it to the agent', async () => {
    const { request, open, reply } = await scene()
    const asked = await request('POST', '/asks', { text: 'Deploy now?', options: ['Yes', 'No'] })
    const page = await open(`/sessions/${asked.body.sessionId}`)
    await type(page, 'what would it deploy?', 'Control+Enter')
    await reply('The main branch.')
    await shows(page.getByRole('note'), 'is still waiting for an answer')
    await look(page, 'script-waits')
    await type(page, 'A')
    await page.getByRole('note').waitFor({ state: 'detached' })
  })

  it('holds an action for a correction, and says why it did not run', async () => {
    const { open, say, reply } = await scene()
    await say('tell Ann')
    await reply((step) => step.propose('email', { to: 'ann' }))
    const page = await open()
    await shows(thread(page), 'Okay, I plan to: email ann.')
    await shows(card(page, 'email ann'), 'Runs in')
    await type(page, 'no, send it to Bob instead')
    await shows(card(page, 'email ann'), 'Held until')

    await composer(page).press('Control+Enter')
    expect((await reply('To Bob, then.')).results).toMatchObject([{ state: 'superseded' }])
    await card(page, 'email ann')
      .getByRole('button', { name: /Superseded/ })
      .click()
    await shows(card(page, 'email ann'), 'read as a change')
    await page.keyboard.type('thanks')
    expect(await composer(page).inputValue()).toBe('thanks')
  })

  it('takes attachments by paste and by drop, in order, and keeps a draft across a reload', async () => {
    const { runtime, open, reply } = await scene({ config: { limits: { attachments: 2 } } })
    await runtime.create({ id: 's' })
    const page = await open()
    await transfer(page, 'paste', 'pasted.png')
    await page.getByAltText('pasted.png').waitFor()
    await transfer(page, 'drop', 'dropped.png')
    await page.getByAltText('dropped.png').waitFor()
    await transfer(page, 'drop', 'third.png')
    await shows(page.getByRole('alert'), '2 attachments at most')
    await composer(page).fill('which is newer?')

    await page.reload()
    await composer(page).press('Control+Enter')
    const attachments = ['pasted.png', 'dropped.png'].map((name) => ({
      name,
      mediaType: 'image/png',
      url: `data:image/png;base64,${PIXEL}`,
    }))
    expect((await reply('The second.')).input).toMatchObject([{ text: 'which is newer?', attachments }])
    await hasStatus(page, 'Waiting for you')
    expect(await composer(page).inputValue()).toBe('')
  })

  it('gives a refused message back, with the reason', async () => {
    const { runtime, open } = await scene()
    await runtime.create({ id: 's' })
    const page = await open()
    await composer(page).fill('one more thing')
    await runtime.conclude('s', { outcome: 'fixed' })
    await composer(page).press('Enter')
    await shows(page.getByRole('alert'), 'concluded')
    expect(await composer(page).inputValue()).toBe('one more thing')
  })
})
