import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import {
  button,
  card,
  choose,
  composer,
  hasStatus,
  message,
  shows,
  thread,
  toolbar,
  type,
  useScenes,
} from './harness.ts'
import { look } from './look.ts'

const REPORT = `The retries come from **one missing index**. With it, the slow query drops out of the log:

| Query | Before | After |
|---|---|---|
| orders by customer | 2,140 ms | 6 ms |

\`\`\`sql
-- Safe to run while the table is in use
CREATE INDEX CONCURRENTLY orders_customer ON orders (customer_id, 'a long line that has to scroll on a phone');
\`\`\`

- [x] Reproduced on \`staging\`
- [ ] Read [the notes](https://example.com/notes)`

const DIFF = `--- config/pool.yaml\n+++ config/pool.yaml\n@@ -1,3 +1,3 @@\n pool:\n-  size: 5\n+  size: 20\n   timeout: 30s\n`

describe.skipIf(!programs.chromium)(
  'every state is accessible and fits, in light, in dark and on a phone',
  { timeout: 600_000 },
  () => {
    const scene = useScenes()

    it('signing in, and an empty session', async () => {
      const greeting =
        'I can read files, run commands and send mail. Try:\n\n- `why is checkout slow?`\n- `tidy the logs`'
      const { context, url, open } = await scene({ agent: { greeting } })
      const login = await context.newPage()
      await login.goto(url)
      await button(login, 'Sign in').waitFor()
      await look(login, 'login')
      await login.close()

      const page = await open('/')
      await look(page, 'welcome')
      await button(page, 'Set a goal and mode').click()
      await look(page, 'settings')
      await page.keyboard.press('Escape')
      await page.keyboard.press('Control+/')
      await page.getByRole('dialog').waitFor()
      await look(page, 'shortcuts')
      await page.setViewportSize({ width: 375, height: 760 })
      await button(page, 'Close').click()
      await button(page, 'Show sessions').click()
      await look(page, 'sidebar')
    })

    it('a turn from its batch to its verdict', async () => {
      const { runtime, open, reply, nextStep, nextRun } = await scene()
      await runtime.create({ id: 's', title: 'Checkout times out', goal: 'Find out why checkout times out under load' })
      const page = await open()
      for (const text of ['checkout keeps timing out', 'only since Tuesday, I think']) await type(page, text)
      await shows(thread(page), '#2')
      await look(page, 'batching')

      await composer(page).press('Control+Enter')
      const first = await nextStep()
      first.call.think('A timeout under load suggests the pool or a slow query.')
      first.call.report({
        id: 'p',
        kind: 'plan',
        title: 'Plan',
        state: 'running',
        details: [{ kind: 'text', text: '✓ Read the log\n· Check the pool' }],
      })
      first.call.write('I will start with the **connection pool**, since')
      first.call.usage({ inputTokens: 1200, outputTokens: 84 })
      await shows(thread(page), 'since')
      await runtime.send('s', { text: 'what is a pool, exactly?', whileBusy: 'parallel', now: true })
      await reply('A set of database connections that requests take turns to use.')
      await runtime.send('s', { text: 'then write it up for the team', whileBusy: 'queue', now: true })
      await button(page, 'Steer').click()
      await shows(thread(page), 'Queued')
      await look(page, 'live')

      await button(message(page, 'write it up'), 'Withdraw').click()
      await shows(thread(page), 'Withdrawn')
      first.call.write(' it is small.')
      first.call.propose(
        'edit',
        { path: 'config/pool.yaml', diff: DIFF },
        { reason: 'Five connections serve forty workers.' },
      )
      first.end()
      await button(page, 'Run now').waitFor()
      await look(page, 'undo-window')

      await button(page, 'Run now').click()
      ;(await nextRun()).end('Saved.')
      await reply((step) => {
        step.write('Now a load test, to see whether that was it.')
        step.propose(
          'shell',
          { command: 'npm run load-test -- --target staging\u202e --users 400', purpose: 'run the load test' },
          { reason: 'It reproduces the timeouts.' },
        )
      })
      await hasStatus(page, 'Awaiting your approval')
      await look(page, 'approval')

      await button(page, 'Allow for this session').click()
      const run = await nextRun()
      run.call.write('\u001b[32mwarming up\u001b[0m\n100 users  p95 120 ms\n200 users  p95 131 ms\n')
      run.call.progress({ fraction: 0.45, text: '200 of 400 users' })
      await shows(card(page, 'run the load test'), '45%')
      await look(page, 'running')

      run.end({ exitCode: 0, output: '400 users  p95 140 ms\nno timeouts' })
      await reply((step) => {
        step.write(REPORT)
        step.recommend('fixed', 'No timeouts at 400 users.')
      })
      await hasStatus(page, 'Waiting for you')
      await page.locator('.hljs-keyword').first().waitFor()
      await look(page, 'handed-back')

      await button(toolbar(page), 'Conclude').click()
      await look(page, 'conclude')
      await button(page, 'Record verdict').click()
      await hasStatus(page, 'Concluded')
      await button(page, 'More').click()
      await look(page, 'verdict')

      await page.getByRole('menuitem', { name: 'Audit log' }).click()
      await page
        .getByRole('button', { name: /batch_closed/ })
        .first()
        .click()
      await look(page, 'audit')
    })

    it('an addendum, its reasons, its switch and the quality page', async () => {
      const { runtime, open, say, reply } = await scene({
        config: { addenda: { enabled: true, calendars: ['missing.ics'] } },
      })
      await say('save:{"topic_id": "tax", "title": "File the tax return", "next_check_in": "2020-01-09"}')
      await say('How long do I boil an egg?')
      await reply('Seven minutes for a soft yolk.')
      await say('And a goose egg?', 'asks')
      await reply('Soft or hard?')
      const page = await open()
      const addendum = page.getByRole('note', { name: 'Addendum' })
      await shows(addendum, 'File the tax return')
      await button(addendum, 'Useful').click()
      await button(addendum, 'Why this?').click()
      await shows(addendum, 'Its check-in was due.')
      await button(page, '1 problem').click()
      await shows(page.getByRole('navigation'), 'missing.ics')
      await look(page, 'addendum')

      await button(addendum, 'Done').click()
      await shows(addendum, 'Marked done')
      await choose(page, 'Addenda')
      await expect
        .poll(() => runtime.view('s'))
        .toMatchObject({ addenda: false, turns: [{ addenda: [{ useful: true, closed: 'done' }] }] })
      await page.getByRole('link', { name: 'Addenda quality' }).click()
      await shows(page.getByRole('main'), '1 of 1 rating')
      await shows(page.getByRole('main'), '1 reply: A reply never ends with a question.')
      await look(page, 'quality')
    })

    it('a stop, a failure, a question and the inbox', async () => {
      const { runtime, open, say, reply, nextStep, nextRun, close } = await scene()
      await say('Rotate the API keys', 'keys')
      await reply((step) =>
        step.propose('shell', { command: 'vault rotate --all' }, { reason: 'They expire on Friday.' }),
      )
      await say('Summarise the incident', 'summary')
      ;(await nextStep()).fail(new Error('The model answered 529: overloaded.'))
      await say('Ship the release', 's')
      await reply((step) => {
        step.ask({
          text: 'Where should it go first?',
          options: ['Staging', 'Production'],
          context: 'All checks passed.',
          deadline: '2h',
        })
        step.propose('read', { path: 'CHANGELOG.md' })
      })
      await nextRun()
      await runtime.send('s', { text: 'and tag it', author: 'ann', whileBusy: 'queue', now: true })
      await runtime.send('s', { text: 'stop' })

      const page = await open()
      await hasStatus(page, 'Stopped by you')
      await look(page, 'stopped')
      await page.getByRole('link', { name: /^Needs you/ }).click()
      await button(page, 'Approve').waitFor()
      await page.getByText('All checks passed.').waitFor()
      await look(page, 'inbox')

      await page
        .getByRole('navigation')
        .getByRole('link', { name: /Summarise/ })
        .click()
      await shows(thread(page), 'overloaded')
      await choose(page, 'Delete')
      await look(page, 'delete')
      await button(page, 'Cancel').click()
      await close()
      await type(page, 'try again with the short version')
      await page
        .locator('input[type=file]')
        .setInputFiles({ name: 'timeline.csv', mimeType: 'text/csv', buffer: Buffer.from('a,b') })
      await page.getByText('Reconnecting…').waitFor()
      await look(page, 'reconnecting')
    })
  },
)
