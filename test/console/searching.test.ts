import type { Page } from 'playwright-core'
import { expect, it } from 'vitest'
import { button, describeInBoth, shows, thread } from './harness.ts'
import { look } from './look.ts'

const search = (page: Page) => page.getByRole('searchbox', { name: 'Search sessions' })
const hits = (page: Page) => page.locator('.session-row')
const marks = (page: Page) => hits(page).locator('mark').allInnerTexts()

/** The highlighted words of the thread that are in view. */
const seenWords = (page: Page) =>
  thread(page).evaluate((scroller) => {
    const { top, bottom } = scroller.getBoundingClientRect()
    const ranges = [...(CSS.highlights.get('found') ?? [])] as Range[]
    return ranges
      .filter((range) => range.getBoundingClientRect().top >= top && range.getBoundingClientRect().bottom <= bottom)
      .map(String)
  })

describeInBoth('search', (scene) => {
  it('shows the passage, and opens the thread at it, however early it is', async () => {
    const { runtime, open, say, reply } = await scene({ link: { latencyMs: 200 } })
    for (let turn = 1; turn <= 40; turn++) {
      await say(turn === 5 ? 'Meet at the <b>Café</b> Zürich' : `Question ${turn}`)
      await reply(turn === 22 ? `${'A line.\n\n'.repeat(60)}The **parcel** is in Oslo.` : `Answer ${turn}`)
      await runtime.settled('s')
    }
    await runtime.create({ id: 'titled', title: 'Zurich cafe rota' })
    const page = await open('/')
    await search(page).pressSequentially('zurich cafe')
    await expect.poll(() => marks(page)).toEqual(['Zurich', 'cafe', 'Café', 'Zürich'])
    await shows(hits(page).last(), 'operator: Meet at the <b>Café</b> Zürich')
    await hits(page).last().click()
    await expect.poll(() => seenWords(page)).toEqual(['Café', 'Zürich'])
    await look(page, 'search')

    await button(page, 'Go to the latest').click()
    await expect.poll(() => seenWords(page)).toEqual([])
    await hits(page).last().click()
    await expect.poll(() => seenWords(page)).toEqual(['Café', 'Zürich'])

    await search(page).fill('oslo')
    await search(page).press('Enter')
    await expect.poll(() => seenWords(page)).toEqual(['Oslo'])
    await page.reload()
    await shows(page.locator('template.found + *'), 'The parcel is in Oslo.')
  })

  it('follows what is said and withdrawn, and says while it is indexing', async () => {
    const { runtime, context, open } = await scene()
    await runtime.send('s', { text: 'Hello' })
    const page = await open('/')
    const json = { sessions: [], next: null, indexing: true }
    await context.route('**/sessions?*search=*', (route) => route.fulfill({ json }), { times: 2 })
    await search(page).fill('hunter')
    await page.getByText('Still indexing').waitFor()
    await page.getByText('No session matches.').waitFor()
    await runtime.send('s', { id: 'secret', text: 'my password is hunter2' })
    await shows(page.getByRole('navigation'), 'my password is hunter2')
    await hits(page).click()
    await expect.poll(() => seenWords(page)).toHaveLength(1)
    await runtime.withdraw('s', 'secret')
    await page.getByText('No session matches.').waitFor()
  })
})
