import { readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import {
  BROWSER,
  button,
  card,
  choose,
  composer,
  hasStatus,
  recordNotifications,
  shows,
  thread,
  toolbar,
  type,
  useScenes,
} from './harness.ts'

describe.skipIf(!programs.chromium)("the operator's decisions", () => {
  const scene = useScenes()

  it('approves with edited arguments, refusing bad ones in place', async () => {
    const { open, say, reply, nextRun } = await scene()
    await say('list it')
    await reply((step) => step.propose('shell', { command: 'ls\u200b /' }))
    const page = await open()
    await shows(page.locator('.command'), 'lsU+200B /')
    await button(page, 'Edit arguments').click()
    const field = page.getByLabel('Arguments, as JSON')
    expect(await field.inputValue()).toContain('ls\\u200b /')

    for (const [typed, refusal] of [
      ['{"command":', 'not valid JSON'],
      ['{"command": 3}', 'command'],
    ] as const) {
      await field.fill(typed)
      await button(page, 'Approve with these arguments').click()
      await shows(page.getByRole('alert'), refusal)
      expect(await field.inputValue()).toBe(typed)
    }
    await field.fill('{"command": "ls /tmp"}')
    await field.press('Control+Enter')
    expect((await nextRun()).call.args).toEqual({ command: 'ls /tmp' })
    await shows(card(page, 'run ls /tmp'), 'Approved by operator. Its arguments were edited first.')
  })

  it('allows a call for the session until that is revoked, and rejects with a reason', async () => {
    const { open, say, reply, nextRun } = await scene()
    const propose = () => reply((step) => step.propose('shell', { command: 'make' }))
    await say('build')
    await propose()
    const page = await open()
    await button(page, 'Allow for this session').click()
    ;(await nextRun()).end()
    await propose()
    ;(await nextRun()).end()

    await button(page, '1 allowance').click()
    await button(page, 'Revoke').click()
    await shows(page.getByRole('dialog'), 'None.')
    await page.keyboard.press('Escape')
    await propose()
    await button(page, 'Reject with a reason').click()
    await page.keyboard.type('twice is enough\n')
    expect((await reply('Fine.')).results).toMatchObject([{ state: 'rejected', reason: 'twice is enough' }])
  })

  it('says on the card why a stale button did nothing, and who decided', async () => {
    const { runtime, open, say, reply } = await scene()
    await say('deploy')
    await reply((step) => step.propose('shell', { command: 'deploy' }))
    const page = await open()
    await page.route(/approve$/, async (route) => {
      await runtime.reject('s', (await runtime.view('s')).actions[0]?.id ?? '', {}, { name: 'ann', role: 'operator' })
      await route.continue()
    })
    await button(page, 'Approve').click()
    await shows(card(page, 'run deploy'), 'Rejected by ann')
    await shows(card(page, 'run deploy').getByRole('alert'), 'already')
  })

  it('has Conclude in every live state, hidden only while its form is open', async () => {
    const { runtime, open, say, reply, nextStep } = await scene()
    await runtime.create({ id: 's' })
    const page = await open()
    const conclude = button(toolbar(page), 'Conclude')
    async function check(status: string) {
      await hasStatus(page, status)
      expect(await toolbar(page).getByRole('button').allInnerTexts()).toEqual(
        expect.arrayContaining(['Stop', 'Restart', 'End session', 'Conclude']),
      )
      await conclude.click()
      await page.getByRole('form', { name: 'Record a verdict' }).waitFor()
      expect(await conclude.isVisible()).toBe(false)
      await page.keyboard.press('Escape')
      await expect.poll(() => conclude.evaluate((element) => element === document.activeElement)).toBe(true)
    }

    await check('Not started')
    await say('go')
    await check('Working')
    await reply((step) => step.propose('shell', { command: 'make' }))
    await check('Awaiting your approval')
    await button(toolbar(page), 'Stop').click()
    await check('Stopped by you')
    await say('again')
    ;(await nextStep()).fail(new Error('no model'))
    await shows(thread(page), 'no model')
    await check('Waiting for you')
    await button(toolbar(page), 'Retry').click()
    await reply('There.')
    await shows(thread(page), 'There.')
  })

  it("puts nothing after the agent's message when it hands back", async () => {
    const { runtime, open, say, reply, nextStep, nextRun } = await scene()
    await say('check the disk')
    const page = await open()
    await reply((step) => step.propose('read', { path: 'df' }))
    ;(await nextRun()).end('40% used')
    const { call, end } = await nextStep()
    await runtime.withdraw('s', (await runtime.send('s', { text: 'oh, and' })).id)
    call.write('The disk has room.')
    call.usage({ inputTokens: 10, outputTokens: 5 })
    end()

    await hasStatus(page, 'Waiting for you')
    expect(await page.getByRole('main').innerText()).toMatch(/The disk has room\.\s*$/)
    const following = await thread(page)
      .getByText('The disk has room.')
      .locator('xpath=following::*[ancestor::*[@role="log"]]')
      .count()
    expect(following).toBe(0)
    expect(await composer(page).getAttribute('placeholder')).toBe('Reply to pick it back up…')
  })

  it('keeps the words last for an agent that runs its own tools, and shows no work while it waits', async () => {
    const { open, say, nextStep } = await scene({ agent: { runsOwnTools: true } })
    await say('format it')
    const page = await open()
    const { call, end } = await nextStep()
    await shows(thread(page), 'Thinking')
    const permitted = call.permit({ description: 'run the formatter' })
    await hasStatus(page, 'Awaiting your approval')
    expect(await thread(page).innerText()).not.toContain('Thinking')
    await button(page, 'Approve').click()
    expect(await permitted).toBe(true)
    call.write('Formatted.')
    end()
    await hasStatus(page, 'Waiting for you')
    expect(await thread(page).innerText()).toMatch(/format it.*Assistant.*run the formatter.*Formatted\.\s*$/s)
  })

  it.runIf(BROWSER === 'chromium')(
    'records a verdict with its evidence, shows none after Reopen, and keeps both in the audit log',
    async () => {
      const { open, say, reply, nextRun } = await scene()
      await say('retest')
      for (const path of ['log', 'notes']) {
        await reply((step) => step.propose('read', { path }))
        ;(await nextRun()).end('clean')
      }
      await reply((step) => step.recommend('fixed', 'The log is clean.'))
      const page = await open()
      await hasStatus(page, 'Waiting for you')
      await button(toolbar(page), 'Conclude').click()
      await page.getByRole('checkbox', { name: /read notes/ }).uncheck()
      await button(page, 'Record verdict').click()
      const verdict = page.getByRole('region', { name: 'Verdict' })
      expect(await verdict.innerText()).toMatch(/Fixed\s+The log is clean\.\s+Rests on\s+read log/)
      expect(await verdict.innerText()).not.toContain('notes')

      await button(toolbar(page), 'Reopen').click()
      await hasStatus(page, 'Waiting for you')
      expect(await verdict.count()).toBe(0)
      await page.reload()
      await hasStatus(page, 'Waiting for you')
      expect(await verdict.count()).toBe(0)

      await choose(page, 'Audit log')
      await page.getByLabel('Filter events').fill('"verdict')
      await expect
        .poll(() => page.locator('.audit strong').allInnerTexts())
        .toEqual(['verdict_recommended', 'verdict', 'verdict_cancelled'])
      for (const [item, content] of [
        ['Export as Markdown', 'retest'],
        ['Export as JSON Lines', '"type":"verdict_cancelled"'],
      ] as const) {
        const [file] = await Promise.all([page.waitForEvent('download'), choose(page, item)])
        expect(readFileSync(await file.path(), 'utf8')).toContain(content)
      }
    },
  )

  it('sets a goal and mode, renames, searches, restarts, ends and deletes', async () => {
    const { runtime, open } = await scene()
    await runtime.create({ id: 'other', title: 'Invoices' })
    const page = await open('/')
    const rows = page.locator('.session-name')
    const confirm = (verb: string) => button(page.getByRole('dialog'), verb).click()
    await button(page, 'Set a goal and mode').click()
    await page.getByRole('textbox', { name: 'Goal' }).fill('Prove the fix')
    await page.getByRole('radio', { name: /Guided/ }).check()
    await confirm('Save')
    await choose(page, 'Rename')
    await page.keyboard.type('Retest\n')
    await expect.poll(() => rows.allInnerTexts()).toEqual(['Retest', 'Invoices'])
    await page.keyboard.press('Control+k')
    await page.keyboard.type('retes')
    await expect.poll(() => rows.allInnerTexts()).toEqual(['Retest'])

    const before = page.url()
    await button(toolbar(page), 'Restart').click()
    await confirm('Restart')
    await expect.poll(() => page.url()).not.toBe(before)
    await shows(page.locator('.status-line'), 'Guided mode')
    await shows(page.locator('.status-line'), 'Prove the fix')
    await composer(page).fill('a secret draft')
    await button(toolbar(page), 'End session').click()
    await confirm('End session')
    await hasStatus(page, 'Ended')

    await choose(page, 'Delete')
    await confirm('Delete')
    await expect
      .poll(async () => (await runtime.list()).sessions.map(({ status }) => status))
      .toEqual(['ended', 'idle'])
    await expect.poll(() => page.evaluate(() => JSON.stringify(localStorage))).not.toContain('secret')
  })

  it('gathers what needs you in the inbox, counts it in the title, and notifies once of each', async () => {
    const { context, open, say, reply, nextRun } = await scene()
    await recordNotifications(context)
    const page = await open('/inbox')
    await page.getByText('Nothing needs you').waitFor()
    await choose(page, 'Notify me when needed', 'Preferences')
    await say('release', 'a')
    await reply((step) => step.ask({ text: 'Where?', options: ['Staging', 'Production'] }))
    await expect.poll(() => page.title()).toBe('(1) Turnwise')
    await say('tidy', 'b')
    await reply((step) => step.propose('shell', { command: 'make clean' }))
    await expect.poll(() => page.title()).toBe('(2) Turnwise')

    await say('just chatting', 'c')
    await reply('Hello.')
    await expect.poll(() => page.locator('.session-name').count()).toBe(3)
    await choose(page, 'Needs you', 'Filter sessions')
    await expect.poll(() => page.locator('.session-name').allInnerTexts()).toEqual(['tidy', 'release'])

    await page.getByLabel('Your answer').fill('slowly')
    await page.getByRole('button', { name: /Production/ }).click()
    expect((await reply('Going.')).answers).toMatchObject([{ choice: 'B', text: 'slowly' }])
    await shows(page.getByRole('group', { name: 'Question' }), 'answered by operator')
    await button(page, 'Approve').click()
    expect((await nextRun()).call.sessionId).toBe('b')
    await expect.poll(() => page.title()).toBe('Turnwise')
    expect(await page.evaluate('raised')).toEqual(['release / Question: Where?', 'tidy / Approval: run make clean'])
  })

  it('shows a participant their one session, without what is for operators', async () => {
    const { runtime, request, context, url, reply } = await scene()
    await runtime.create({ id: 's' })
    const { body } = await request('POST', '/sessions/s/tokens', { name: 'cat' })
    const page = await context.newPage()
    await page.goto(`${url}/#token=${body.token}`)
    await type(page, 'refund me', 'Control+Enter')
    await reply((step) => step.propose('shell', { command: 'refund --key k1', purpose: 'refund the order' }))
    await hasStatus(page, 'Awaiting approval')
    await card(page, 'refund the order').waitFor()
    expect(await page.locator('body').innerText()).not.toMatch(/Approve|Conclude|\bk1\b|New session/)
  })
})
