import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import { button, dialog, shows, thread, useScenes } from './harness.ts'
import { look } from './look.ts'

const NEXT_YEAR = new Date().getFullYear() + 1

describe.skipIf(!programs.chromium)('reminders in the console', { timeout: 300_000 }, () => {
  const scene = useScenes()

  it("shows what a step set and cancelled, lists what is to come in the browser's zone, and cancels it", async () => {
    const { runtime, open, say, reply } = await scene({
      config: { timeZone: 'UTC' },
      context: { timezoneId: 'Asia/Tokyo' },
    })
    await say('remind me of the dentist, and of my pills each day')
    const page = await open()
    await reply((step) => {
      step.wake({ at: `${NEXT_YEAR}-01-31T09:00`, note: 'the <b>dentist</b>' })
      step.wake({ at: `${NEXT_YEAR}-02-01T07:00`, every: '1d', note: 'take the pills' })
    })
    await shows(thread(page), 'Reminder set: the <b>dentist</b>')
    await shows(thread(page), `31 Jan ${NEXT_YEAR}, 18:00`)
    await button(page, '2 reminders').press('Enter')
    await shows(page.locator('dialog :focus'), '2 reminders to come')
    await runtime.wake('s', { at: `${NEXT_YEAR}-03-01T00:00`, note: 'check the certificate' })
    await shows(dialog(page), 'check the certificate')
    await shows(dialog(page), '16:00, every day')
    await look(page, 'wakes')
    await button(dialog(page).getByRole('listitem').filter({ hasText: 'pills' }), 'Cancel it').press('Enter')
    await shows(page.locator('dialog :focus'), '2 wakes to come')
    expect((await runtime.view('s')).wakes.map(({ note }) => note)).not.toContain('take the pills')
    await page.keyboard.press('Escape')

    await say('forget the dentist')
    await reply((step) => {
      step.cancelWake(step.pendingWakes[0]?.id ?? '')
      step.write('That is off.')
    })
    await shows(thread(page), 'Reminder cancelled: the <b>dentist</b>')
    await button(page, '1 wake').waitFor()
    await look(page, 'wake-changes')
  })

  it('says what woke a turn and that it was late, and gives a silent turn one line', async () => {
    const { runtime, open, say, reply } = await scene()
    await say('watch the build')
    await reply('I will.')
    const page = await open()
    for (const note of ['The build has started', 'The build is half done']) {
      await runtime.wake('s', { in: '1ms', note })
      await reply(() => {})
    }
    const silent = page.locator('.silent-turn', { hasText: 'half done' })
    await shows(silent, 'said nothing')
    expect((await silent.boundingBox())?.height).toBeLessThan(30)

    await runtime.pause('s')
    await runtime.wake('s', { in: '1ms', note: 'stand up', reminder: true })
    await shows(page.locator('.notice[data-kind=reminder]'), 'Reminder: stand up')
    // A wake is late once it has waited for a second.
    await page.waitForTimeout(1100)
    await runtime.resume('s')
    await reply('Time to stand up.')
    await expect.poll(() => page.getByRole('article').last().innerText()).toMatch(/Reminder: stand up.*s late, due/s)
    await runtime.wake('s', { in: '1ms', note: 'The build has passed' })
    await reply('It has passed.')
    await shows(page.getByRole('article').last(), 'Woken by operator: The build has passed')
    expect(await page.getByRole('article').last().innerText()).not.toContain('late')
    await look(page, 'woken')
    await silent.getByRole('button').click()
    await silent.getByRole('article', { name: 'Turn 3' }).waitFor()
  })

  it('tells of an agent that keeps waking itself, in the thread and in Needs you', async () => {
    const { open, say, reply } = await scene({ config: { limits: { wakesInARow: 2 } } })
    await say('keep an eye on it')
    for (let turn = 0; turn < 3; turn++) await reply((step) => step.wake({ in: '1ms', note: 'look', reminder: false }))
    const page = await open('/inbox')
    await shows(page.getByRole('main'), 'wait until somebody writes')
    await look(page, 'inbox-wakes')
    await page.getByRole('link', { name: 'Write to it' }).click()
    await shows(thread(page), 'has woken itself 2 times')
    await page
      .getByRole('button', { name: /look.*said nothing/ })
      .last()
      .click()
    await shows(thread(page), 'Woke itself: look')
    await look(page, 'suspended')
  })

  it("gives a participant their own reminders, and nothing of anybody else's wakes", async () => {
    const { runtime, openAs, reply } = await scene()
    await runtime.create({ id: 's' })
    const page = await openAs(await runtime.createToken('s', { name: 'Ann' }))
    await page.getByRole('textbox').fill('remind me tomorrow')
    await page.keyboard.press('Control+Enter')
    await reply((step) => step.wake({ in: '1d', note: 'the parcel' }))
    await runtime.wake('s', { in: '2d', note: 'SECRET later' })
    await runtime.wake('s', { in: '1ms', note: 'SECRET silent' })
    await reply(() => {})
    await runtime.wake('s', { in: '1ms', note: 'SECRET spoken' })
    await reply('Your parcel has left.')
    await shows(thread(page), 'Your parcel has left.')
    await button(page, '1 reminder').click()
    await look(page, 'participant-reminders')
    expect(await page.locator('body').innerText()).not.toMatch(/SECRET|said nothing/)
    await button(dialog(page), 'Cancel it').click()
    await shows(dialog(page), 'None is to come')
  })
})
