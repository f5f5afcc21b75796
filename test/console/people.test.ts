import type { Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import { button, choose, composer, dialog, isSignedInAs, shows, useScenes } from './harness.ts'
import { look } from './look.ts'

const section = (page: Page, name: string) => page.getByRole('region', { name })
const listed = (page: Page) => page.locator('.session-name').allInnerTexts()

describe.skipIf(!programs.chromium)('people in the console', { timeout: 300_000 }, () => {
  const scene = useScenes()

  it('adds an operator and an asker, shows each token once, and revokes one alone', async () => {
    const { runtime, request, url, open, openAs } = await scene({
      context: { permissions: ['clipboard-read', 'clipboard-write'] },
    })
    await runtime.create({ id: 's' })
    await runtime.createToken('s', { name: '<b>Ann</b>', expiresIn: '7d' })
    const page = await open('/')
    await page.getByRole('link', { name: 'People' }).click()
    await button(page, 'Add an operator').click()
    await page.keyboard.type('operators\n')
    await shows(dialog(page).getByRole('alert'), 'name')
    await page.getByLabel('Name').fill('annika')
    await look(page, 'add-operator')
    await page.keyboard.press('Enter')
    const token = await dialog(page).getByLabel('Token', { exact: true }).inputValue()
    await button(page, 'Copy link').click()
    await button(page, 'Copied').waitFor()
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`${url}/#token=${token}`)
    await look(page, 'shown-once')
    await button(page, 'Done').click()
    await expect.poll(() => page.evaluate(() => document.activeElement?.textContent)).toBe('Add an operator')

    await button(page, "Issue an asker's token").click()
    await page.getByLabel('Name').fill('deploy')
    await page.getByLabel('Expires').selectOption('After a day')
    await button(page, 'Issue').click()
    const askers = await dialog(page).getByLabel('Token', { exact: true }).inputValue()
    expect((await request('GET', '/info', undefined, askers)).body.verbs).toEqual(['identify', 'ask'])
    await button(page, 'Done').click()
    await shows(section(page, 'Askers'), 'expires')
    await shows(section(page, 'Participants'), '<b>Ann</b>')
    expect(await page.content()).not.toContain(token)
    await look(page, 'people')

    const hers = await openAs({ token }, '/people')
    await shows(hers.getByRole('listitem').filter({ hasText: 'This is yours' }), 'annika')
    expect(await hers.getByRole('button', { name: /Add an operator|Link an account/ }).count()).toBe(0)
    await button(hers, 'Revoke deploy').click()
    await button(dialog(hers), 'Revoke').click()
    await shows(section(hers, 'Askers'), 'None.')
    await expect.poll(() => hers.evaluate(() => document.activeElement?.textContent)).toBe('Askers')
    expect((await request('GET', '/info', undefined, askers)).status).toBe(401)

    await button(hers, 'Revoke annika').click()
    await shows(dialog(hers), 'you will be signed out')
    await look(hers, 'revoke')
    await button(dialog(hers), 'Revoke').click()
    await hers.getByRole('heading', { name: 'Sign in to Turnwise' }).waitFor()
    expect((await runtime.tokens()).map(({ name }) => name)).toEqual(['<b>Ann</b>', 'operator'])
  })

  it('links and unlinks chat accounts', async () => {
    const { runtime, open } = await scene()
    await runtime.createOperator({ name: 'annika', personId: 's1' })
    const page = await open('/people')
    await button(page, 'Link an account').click()
    await dialog(page).getByLabel('Account').fill('users/123')
    await page.getByLabel('Belongs to').selectOption('annika')
    await button(page, 'Link').click()
    await shows(section(page, 'Chat accounts'), 'users/123')
    await button(page, 'Link an account').click()
    await dialog(page).getByLabel('Account').fill('users/456')
    await page.getByLabel('Belongs to').selectOption('A participant…')
    await page.getByLabel('Name').fill('Ann')
    await look(page, 'link-account')
    await button(page, 'Link').click()
    await shows(section(page, 'Chat accounts'), 'users/456')
    expect(await runtime.links()).toMatchObject([
      { channel: 'google-chat', account: 'users/123', person: { id: 's1', role: 'operator' } },
      { account: 'users/456', person: { id: 'Ann', role: 'participant' } },
    ])

    await page.getByLabel('Search people').fill('456')
    await button(page, 'Unlink annika').waitFor({ state: 'detached' })
    await button(page, 'Unlink Ann').click()
    await button(dialog(page), 'Unlink').click()
    await expect.poll(() => runtime.links()).toMatchObject([{ account: 'users/123' }])
  })

  it('invites a participant by a link, and from then on says that they will read along', async () => {
    const { runtime, open, openAs } = await scene()
    await runtime.create({ id: 's' })
    const page = await open()
    await choose(page, 'Invite a participant')
    await page.keyboard.type('Ann\n')
    const link = await dialog(page).getByLabel('Link', { exact: true }).inputValue()
    await button(page, 'Done').click()
    await page.getByText('Ann and the agent will read this.').waitFor()
    await choose(page, 'Rename')
    await shows(dialog(page), 'Participants see the title too.')

    const hers = await openAs({ token: link.split('#token=')[1] ?? '' })
    await isSignedInAs(hers, 'Ann')
    await composer(hers).waitFor()
  })

  it('shows whose a session is, assigns it, and filters by that', async () => {
    const { runtime, openAs } = await scene()
    const annika = await runtime.createOperator({ name: 'annika', personId: 's1' })
    await runtime.createOperator({ name: 'ben', personId: 's2' })
    await runtime.create({ id: 'free', title: 'Free' })
    await runtime.create({
      id: 's',
      title: 'Refund',
      owner: { id: 'c1', name: 'Ann' },
      metadata: { plan: 'pro', orders: 3 },
    })
    const page = await openAs(annika)
    await shows(page.locator('.status-line'), 'Owner: Ann')
    await choose(page, 'Assign to me')
    await choose(page, 'Assigned to me', 'Filter sessions')
    await expect.poll(() => listed(page)).toEqual(['Refund'])
    await choose(page, 'Unassigned', 'Filter sessions')
    await expect.poll(() => listed(page)).toEqual(['Free'])

    await page.getByRole('button', { name: 'Assigned to you' }).click()
    await expect.poll(() => dialog(page).innerText()).toMatch(/Ann c1.*plan\s+pro\s+orders\s+3/s)
    await dialog(page).getByRole('combobox').selectOption('ben')
    await look(page, 'assignee')
    await button(page, 'Save').click()
    await page.getByRole('button', { name: 'Assigned to ben' }).click()
    expect((await runtime.view('s')).assignee).toEqual({ id: 's2', name: 'ben' })
    await dialog(page).getByRole('combobox').selectOption('Nobody')
    await button(page, 'Save').click()
    await expect.poll(() => listed(page)).toEqual(['Refund', 'Free'])
  })
})
