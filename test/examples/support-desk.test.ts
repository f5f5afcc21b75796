import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { describe, expect, onTestFinished, test } from 'vitest'
import agent from '../../examples/support-desk/agent.ts'
import { buildPage } from '../../examples/support-desk/build-page.ts'
import { orders } from '../../examples/support-desk/records.ts'
import { createShop } from '../../examples/support-desk/shop.ts'
import { createRuntime } from '../../src/index.ts'
import { listen } from '../../src/server/listen.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { button, card, note, shows, thread, type } from '../console/harness.ts'
import { launchChromium } from '../support/browser.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { restoreOrdersAfterTest } from './orders.ts'

const PASSWORD = 'only-for-this-test'
const INTERNAL = ['goodwill', 'payout-', 'money back', 'make an exception', 'asked for a person', 'chargeback']

/** The shop as `start.ts` runs it. `received` has all that each browser was sent by the API, streams too. */
async function openShop() {
  const pageDir = tempDir()
  await buildPage(pageDir, { 'turnwise/client': join(import.meta.dirname, '../../src/client/index.ts') })
  const store = sqliteStore(join(tempDir(), 'desk.db'))
  const runtime = await createRuntime({ agent, store, config: { batch: { window: '0s' } } })
  const shop = createShop({ runtime, password: PASSWORD, pageDir })
  const received: Record<string, string> = {}
  const listener = await listen('127.0.0.1', 0)
  listener.handleWith(async (request) => {
    const response = await shop.fetch(request)
    if (!response.body || !request.url.includes('/v1/')) return response
    const browser = request.headers.get('user-agent') ?? ''
    const record = new TransformStream<Uint8Array>({
      transform(chunk, controller) {
        received[browser] = (received[browser] ?? '') + Buffer.from(chunk)
        controller.enqueue(chunk)
      },
    })
    return new Response(response.body.pipeThrough(record), response)
  })
  const browser = await launchChromium()
  onTestFinished(async () => {
    await browser.close()
    await runtime.close()
    await listener.close()
  })

  const errors: Error[] = []
  async function signIn(user: string, password = PASSWORD): Promise<Page> {
    const page = await browser.newPage({ userAgent: user, baseURL: listener.url })
    page.setDefaultTimeout(60_000)
    page.on('pageerror', (error) => errors.push(error))
    await page.goto('/support/')
    await page.getByLabel('Name').fill(user)
    await page.getByLabel('Password').fill(password)
    await button(page, 'Sign in').click()
    return page
  }
  return { runtime, received, errors, signIn }
}

const reads = (page: Page, order: RegExp) => expect.poll(() => thread(page).innerText()).toMatch(order)
const statusOf = (page: Page, path: string) =>
  page.evaluate(async (url) => (await fetch(url)).status, `/support/v1${path}`)

describe.skipIf(!programs.chromium)('the support desk', { timeout: 400_000 }, () => {
  test('serves two customers and two members of staff', async () => {
    restoreOrdersAfterTest()
    const { runtime, received, errors, signIn } = await openShop()
    const intruder = await signIn('annika', 'a guess')
    await intruder.getByText('That name or password is wrong.').waitFor()
    expect(await statusOf(intruder, '/sessions')).toBe(401)
    await intruder.close()

    // A refund waits for staff, and the agent answers meanwhile.
    const maya = await signIn('maya')
    await type(maya, 'Please refund 1002, it came broken')
    await reads(maya, /refund order 1002\s+Waiting for staff/i)
    await shows(maya.getByRole('navigation'), 'Please refund 1002')
    const id = new URL(maya.url()).hash.slice(1)
    await type(maya, 'any update?')
    await reads(maya, /Waiting for staff.*any update\?.*still looking/s)
    const annika = await signIn('annika')
    await annika.getByRole('navigation').getByText('Please refund 1002').click()
    const refund = card(annika, 'refund order 1002: €58 from the goodwill budget')
    await shows(refund, 'any update?')
    await button(refund, 'Approve').click()
    await reads(maya, /refund order 1002\s+Done.*any update\?.*still looking.*on its way\.$/is)

    // Another customer gets at neither her conversation nor her orders.
    const omar = await signIn('omar')
    await type(omar, 'refund 1001')
    await shows(thread(omar), 'I cannot do that for this order.')
    await expect.poll(() => omar.getByRole('navigation').innerText()).toBe('refund 1001')
    await omar.goto(`/#${id}`)
    await shows(omar.getByRole('alert'), 'You may not enter this session.')
    expect(await statusOf(omar, `/sessions/${id}/events`)).toBe(403)
    expect(orders.map(({ state }) => state)).toEqual(['being packed', 'refunded', 'delivered'])

    // The other member of staff answers a question and leaves a note, while she has no request open.
    await type(maya, 'Can you waive the postage on the teapot?')
    await shows(thread(maya), 'I have asked a member of staff.')
    const ben = await signIn('ben')
    await ben.getByRole('navigation').getByText('Please refund 1002').click()
    await ben.getByRole('group', { name: 'Question' }).getByRole('button', { name: /Yes/ }).click()
    await reads(maya, /asked a member of staff.*Good news/s)
    await button(ben, 'Internal note').click()
    await note(ben).fill('She had a chargeback last year')
    await note(ben).press('Enter')
    await shows(thread(annika), 'She had a chargeback last year')

    // Annika takes over, writes first, and gives the conversation back.
    await type(maya, 'I would like to talk to a person')
    await shows(thread(maya), 'I have asked a member of staff to join')
    await button(annika.getByRole('region', { name: 'Request for a person' }), 'Take over').click()
    await shows(thread(maya), 'Annika has joined')
    await type(annika, 'Hello Maya, how can I help?')
    await type(annika, 'I have your orders in front of me.')
    await reads(maya, /Annika · staff\s+Hello Maya.*Annika · staff\s+I have your orders/s)
    await type(maya, 'Could you wrap the <b>teapot</b>?')
    await shows(thread(annika), 'Could you wrap the')
    await maya.reload()
    await shows(thread(maya), 'Could you wrap the <b>teapot</b>?')
    await type(annika, 'Of course.')
    await shows(thread(maya), 'Of course.')
    await button(annika, 'Give back').click()
    await shows(thread(maya), 'Annika has left')
    await type(maya, 'Where is 1001?')
    await reads(maya, /Of course.*Annika has left.*Assistant · automated.*is being packed\.$/s)

    const live = await thread(maya).innerText()
    await maya.reload()
    await expect.poll(() => thread(maya).innerText()).toBe(live)
    expect(await runtime.view(id)).toMatchObject({
      owner: { id: 'maya' },
      actions: [{ passed: { by: 'Annika' } }, { tool: 'find_order' }],
      questions: [{ answer: { by: 'Ben' } }],
    })
    const customers = [received.maya, received.omar, await maya.content()].join()
    expect(INTERNAL.filter((words) => received.annika?.includes(words))).toEqual(INTERNAL)
    expect(INTERNAL.filter((words) => customers.includes(words))).toEqual([])
    expect(received.maya).toContain('Hello Maya')
    expect(received.omar).not.toMatch(/came broken|Maya|not this customer/)

    // A new conversation is empty, and signing out of the shop shuts the desk too.
    await button(maya, 'New conversation').click()
    await shows(thread(maya), 'Ask about an order')
    expect((await runtime.list()).sessions).toHaveLength(2)
    await button(maya, 'Sign out').click()
    await maya.getByLabel('Password').waitFor()
    expect(await statusOf(maya, `/chat/${id}/messages`)).toBe(401)
    expect(errors).toEqual([])
  })
})
