import type { BrowserContext, Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import type { SignedIn } from '../../src/server/index.ts'
import { programs } from '../support/programs.ts'
import {
  attach,
  button,
  choose,
  composer,
  dialog,
  hasStatus,
  isSignedInAs,
  message,
  recordNotifications,
  type Scene,
  shows,
  stored,
  thread,
  type,
  useScenes,
} from './harness.ts'
import { look } from './look.ts'

const showsSignIn = (page: Page) => page.getByRole('heading', { name: 'Sign in to Turnwise' }).waitFor()
const said = async ({ runtime }: Pick<Scene, 'runtime'>, id = 's') =>
  (await runtime.view(id)).messages.map(({ author, text }) => `${author}: ${text}`)

/** Leaves a message unsent, because none gets through until the routes are lifted, and a draft behind it. */
async function leaveUnsent(page: Page) {
  await page.context().route(/messages$/, (route) => route.abort())
  await type(page, 'unsent secret')
  await shows(message(page, 'unsent secret'), 'Sending…')
  await composer(page).fill('draft secret')
}

/** Lets every pause between resends run out, in a context whose clock is installed. */
async function letResendsCome(context: BrowserContext) {
  await context.unrouteAll({ behavior: 'ignoreErrors' })
  await context.clock.runFor(9000)
}

describe.skipIf(!programs.chromium)('what a browser keeps', () => {
  const scene = useScenes()

  it("neither shows nor sends one person's words after another's link, and has them for their return", async () => {
    const { runtime, context, url, token, open } = await scene()
    await context.clock.install()
    await runtime.create({ id: 's' })
    const ann = await runtime.createToken('s', { name: 'Ann' })
    const before = await open()
    await leaveUnsent(before)

    const page = await context.newPage()
    await page.goto(`${url}/#token=${ann.token}`)
    for (const tab of [page, before]) {
      await isSignedInAs(tab, 'Ann')
      expect(await composer(tab).inputValue()).toBe('')
    }
    await letResendsCome(context)
    await type(page, 'hello')
    await shows(thread(before), '#1')
    expect(await said({ runtime })).toEqual(['Ann: hello'])

    await before.close()
    await page.goto(`${url}/#token=${token}`)
    await isSignedInAs(page, 'operator')
    await page.goto(`${url}/#/sessions/s`)
    await expect.poll(() => said({ runtime })).toEqual(['Ann: hello', 'operator: unsent secret'])
    expect(await composer(page).inputValue()).toBe('draft secret')
  })

  it('keeps apart two customers of one name, and an operator of that name', async () => {
    const { runtime, context, url } = await scene()
    for (const id of ['s', 'other']) await runtime.create({ id })
    const [first, second] = [
      await runtime.createToken('s', { name: 'Ann' }),
      await runtime.createToken('other', { name: 'Ann' }),
    ]
    const page = await context.newPage()
    await page.goto(`${url}/#token=${first.token}`)
    await composer(page).fill('the first draft')

    await page.goto(`${url}/#token=${(await runtime.createOperator({ name: 'Ann' })).token}`)
    await page.getByRole('navigation').waitFor()
    await page.goto(`${url}/#/sessions/s`)
    await hasStatus(page, 'Not started')
    expect(await composer(page).inputValue()).toBe('')

    await page.goto(`${url}/#token=${second.token}`)
    await page.getByRole('navigation').waitFor({ state: 'detached' })
    await choose(page, 'Sign out', 'Preferences')
    await showsSignIn(page)
    await page.goto(`${url}/#token=${first.token}`)
    await expect.poll(() => composer(page).inputValue()).toBe('the first draft')
  })

  it('gives what an earlier console stored to the holder of the token beside it, and to nobody else', async () => {
    const { runtime, context, url, token } = await scene()
    await runtime.create({ id: 's' })
    const ann = await runtime.createToken('s', { name: 'Ann' })
    const page = await context.newPage()
    await page.goto(`${url}/icon.svg`)
    await page.evaluate((token) => {
      const outbox = { message: { id: 'm1', text: 'old unsent' }, sentMs: Date.now() }
      const kept = {
        token,
        'session/s/draft/text': 'old draft',
        'session/s/draft/attachments': [{ name: 'old.txt', mediaType: 'text/plain', url: 'data:text/plain,old' }],
        'session/s/outbox/m1': outbox,
        'session/next/draft/text': 'a new topic',
      }
      for (const [key, value] of Object.entries(kept)) localStorage.setItem(`turnwise:${key}`, JSON.stringify(value))
      sessionStorage.setItem('turnwise:blank', 'next')
    }, token)

    await page.goto(`${url}/#token=${ann.token}`)
    await isSignedInAs(page, 'Ann')
    expect(await composer(page).inputValue()).toBe('')
    await type(page, 'hello')
    await shows(thread(page), '#1')
    await choose(page, 'Sign out', 'Preferences')
    await showsSignIn(page)

    await page.goto(`${url}/#token=${token}`)
    await expect.poll(() => composer(page).inputValue()).toBe('a new topic')
    await page.goto(`${url}/#/sessions/s`)
    await expect.poll(() => said({ runtime })).toEqual(['Ann: hello', 'operator: old unsent'])
    expect(await composer(page).inputValue()).toBe('old draft')
    await composer(page).press('Enter')
    await expect.poll(async () => (await runtime.view('s')).messages[2]?.attachments).toMatchObject([{ bytes: 3 }])
  })

  it("keeps a good token against a wrong link, an asker's, and one that cannot be checked", async () => {
    const { runtime, context, url, open } = await scene()
    await runtime.create({ id: 's' })
    const asker = await runtime.createAsker({ name: 'deploy' })
    const ann = await runtime.createToken('s', { name: 'Ann' })
    const page = await open()
    await page.goto(`${url}/#token=wrong`)
    await shows(
      page.getByRole('alert'),
      'That link is not valid here. It may have expired or been revoked. You are still signed in as operator.',
    )
    await look(page, 'wrong-link')
    await page.goto(`${url}/#token=${asker.token}`)
    await shows(page.getByRole('alert'), "That is an asker's token.")
    await page.reload()
    await isSignedInAs(page, 'operator')

    await context.route(/v1/, (route) => route.abort())
    const before = await stored(page)
    await page.goto(`${url}/#token=${ann.token}`)
    await page.getByText('Your link will be checked as soon as it does.').waitFor()
    expect([await stored(page), page.url()]).toEqual([before, `${url}/`])
    await context.unrouteAll()
    await isSignedInAs(page, 'Ann')

    await choose(page, 'Sign out', 'Preferences')
    await page.getByLabel('Token').fill(asker.token)
    await page.keyboard.press('Enter')
    await shows(page.getByRole('alert'), "That is an asker's token.")
    expect(await stored(page)).not.toContain(asker.token)
  })

  it('signs out wholly while offline: in every tab, after a warning, and with nothing sent later', async () => {
    const { runtime, context, token, open, say, reply } = await scene()
    await context.clock.install()
    await recordNotifications(context)
    await runtime.create({ id: 's' })
    const sending = await open()
    await leaveUnsent(sending)
    await attach(sending, 'plan.txt', 'text/plain', 'secret')
    await expect.poll(() => stored(sending)).toContain(btoa('secret'))
    const page = await open('/inbox')
    await page.getByText('Nothing needs you').waitFor()
    await choose(page, 'Notify me when needed', 'Preferences')
    await say('release', 'a')
    await reply((step) => step.ask({ text: 'Where?' }))
    await expect.poll(() => page.evaluate('raised')).toHaveLength(1)

    await context.setOffline(true)
    await choose(page, 'Sign out', 'Preferences')
    await shows(dialog(page), '1 unsent message and 1 draft')
    await look(page, 'sign-out')
    await button(page, 'Discard and sign out').click()
    for (const tab of [page, sending]) await showsSignIn(tab)
    expect([await page.evaluate('withdrawn'), await page.title()]).toEqual([['release'], 'Turnwise'])

    await context.setOffline(false)
    await letResendsCome(context)
    expect(await stored(sending)).not.toMatch(new RegExp(`secret|${btoa('secret')}|notifications|${token}`))
    await sending.getByLabel('Token').fill(token)
    await sending.keyboard.press('Enter')
    await type(sending, 'back again')
    await expect.poll(() => said({ runtime })).toEqual(['operator: back again'])
    await isSignedInAs(page, 'operator')
  })

  it('lets somebody sign out of a page that could not reach the server at all', async () => {
    const { runtime, context, token, open } = await scene()
    await runtime.create({ id: 's' })
    const page = await open()
    await composer(page).fill('draft secret')
    await context.route(/v1/, (route) => route.abort())
    await page.reload()
    await button(page, 'Sign out').click()
    await button(page, 'Discard and sign out').click()
    await showsSignIn(page)
    expect(await stored(page)).not.toMatch(new RegExp(`secret|${token}`))
  })

  it('leads to sign-in when a token is revoked, and keeps the draft for that person alone', async () => {
    const { runtime, openAs } = await scene()
    await runtime.create({ id: 's' })
    const annika = await runtime.createOperator({ name: 'annika' })
    const page = await openAs(annika)
    await hasStatus(page, 'Not started')
    await composer(page).fill('half a thought')
    await runtime.revokeToken(annika.id)
    await showsSignIn(page)
    await shows(page.getByRole('alert'), 'expired or been revoked')
    await look(page, 'revoked')

    await page.getByLabel('Token').fill((await runtime.createOperator({ name: 'ben' })).token)
    await page.keyboard.press('Enter')
    await isSignedInAs(page, 'ben')
    expect(await composer(page).inputValue()).toBe('')
    await choose(page, 'Sign out', 'Preferences')
    await page.getByLabel('Token').fill((await runtime.createOperator({ name: 'annika' })).token)
    await page.keyboard.press('Enter')
    await isSignedInAs(page, 'annika')
    await page.locator('.session-row').click()
    await expect.poll(() => composer(page).inputValue()).toBe('half a thought')
  })
})

describe.skipIf(!programs.chromium)("an application's own sign-in", () => {
  const scene = useScenes()
  const USERS: Record<string, SignedIn> = {
    ann: { id: 'c1', name: 'Ann', role: 'participant' },
    annika: { id: 's1', name: 'Annika', role: 'operator' },
    ben: { id: 's2', name: 'Ben', role: 'operator' },
  }

  async function shop() {
    const authenticate = (request: Request) => USERS[request.headers.get('cookie')?.replace('user=', '') ?? '']
    const made = await scene({ authenticate, basePath: '/support' })
    const become = (value: string) => made.context.addCookies([{ name: 'user', value, url: made.url }])
    return { ...made, become, page: await made.context.newPage() }
  }

  it('gives a participant their own sessions and nothing that is for staff, with no token', async () => {
    const { runtime, url, page, become, reply } = await shop()
    await runtime.create({ id: 'old', title: 'A late parcel', owner: 'c1' })
    await runtime.create({ id: 'theirs', title: 'Somebody else', owner: 'c2' })
    await become('ann')
    await page.goto(`${url}/#/people`)
    await isSignedInAs(page, 'Ann')
    await type(page, 'refund me', 'Control+Enter')
    await reply((step) => step.propose('shell', { command: 'refund', purpose: 'refund the order' }))
    await hasStatus(page, 'Awaiting approval')
    await expect.poll(() => page.locator('.session-name').allInnerTexts()).toEqual(['refund me', 'A late parcel'])
    await shows(page.getByRole('navigation'), 'Awaiting approval')
    expect(await page.locator('body').innerText()).not.toMatch(/Needs you|your approval|People|Internal note|Take over/)
    expect(await page.title()).toBe('Turnwise')
    await look(page, 'participant-with-sessions')

    await page.goto(`${url}/#/sessions/theirs`)
    await page.getByText('You may not enter this session.').waitFor()
    await page.goto(`${url}/#token=wrong`)
    await shows(page.getByRole('alert'), 'You are still signed in as Ann.')
    expect(await stored(page)).not.toContain('wrong')
  })

  it("sends nothing of one person's under the cookie of the next", async () => {
    const { runtime, context, url, page, become } = await shop()
    await runtime.create({ id: 's' })
    await become('annika')
    await page.goto(`${url}/#/sessions/s`)
    await leaveUnsent(page)
    await become('ben')
    await isSignedInAs(page, 'Ben')
    await context.unrouteAll({ behavior: 'ignoreErrors' })
    expect(await composer(page).inputValue()).toBe('')

    await composer(page).fill('typed by Ben')
    await become('annika')
    await composer(page).press('Enter')
    await isSignedInAs(page, 'Annika')
    await expect.poll(() => said({ runtime })).toEqual(['Annika: unsent secret'])

    await context.clearCookies()
    await page.evaluate(() => dispatchEvent(new Event('focus')))
    await shows(page.getByRole('alert'), 'no longer signed in to the application')
    await button(page, 'Sign out, and erase what is kept here').click()
    await button(page, 'Discard and sign out').click()
    await expect.poll(() => stored(page)).not.toContain('draft secret')
  })

  it('erases what it keeps on Sign out, and says that only the application can do the rest', async () => {
    const { url, page, become } = await shop()
    await become('ann')
    await page.goto(`${url}/`)
    await composer(page).fill('draft secret')
    await choose(page, 'Sign out', 'Preferences')
    await button(page, 'Discard and sign out').click()
    await page.reload()
    await shows(page.getByRole('main'), 'still has you signed in as Ann. Sign out there too')
    expect(await stored(page)).not.toMatch(/secret|\bc1\b/)
    await look(page, 'still-signed-in')
    await button(page, 'Continue as Ann').click()

    await choose(page, 'Sign out', 'Preferences')
    await become('ben')
    await page.reload()
    await isSignedInAs(page, 'Ben')
  })
})
