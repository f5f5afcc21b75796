import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import { runbookAgent } from '../../src/agents/runbook/index.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { button, card, choose, dialog, shows, thread, toolbar, useScenes } from './harness.ts'
import { look } from './look.ts'

const item = (page: Page, name: string) => page.getByRole('region', { name, exact: true })

describe.skipIf(!programs.chromium)('what is shown is true and current', () => {
  const scene = useScenes()

  it('Needs you follows what is decided elsewhere, in two tabs on a slow link', async () => {
    const { runtime, open, say, reply, nextRun } = await scene({ link: { latencyMs: 200 } })
    for (const id of ['rejected', 'finished', 'deleted']) {
      await say(id, id)
      await reply((step) => {
        step.propose('shell', { command: id })
        // With it the session still needs somebody, whatever becomes of the action.
        step.ask({ text: 'Anything else?' })
      })
    }
    const tabs = [await open('/inbox'), await open('/inbox')]
    const inBoth = (check: (page: Page) => Promise<unknown>) => Promise.all(tabs.map(check))
    await inBoth((page) => button(card(page, 'run finished'), 'Approve').waitFor())

    const actionOf = async (id: string) => (await runtime.view(id)).actions[0].id
    await runtime.reject('rejected', await actionOf('rejected'))
    await inBoth((page) => shows(card(page, 'run rejected'), 'Rejected'))
    await runtime.approve('finished', await actionOf('finished'))
    const run = await nextRun()
    await inBoth((page) => shows(card(page, 'run finished'), 'Running'))
    run.end('ok')
    await inBoth((page) => shows(card(page, 'run finished'), 'Done'))
    await inBoth((page) => item(page, 'deleted').waitFor())
    await runtime.delete('deleted')
    await inBoth((page) => item(page, 'deleted').waitFor({ state: 'detached' }))
    await inBoth(async (page) => expect(await button(page, 'Approve').count()).toBe(0))
  })

  it.each(['the stream', 'polling'])('Needs you outlasts a failed read and shows a late answer, by %s', async (way) => {
    const { runtime, context, open, say, reply } = await scene()
    if (way === 'polling') await context.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, 'locks'))
    await say('Deploy')
    await reply((step) => step.ask({ text: 'Where?', options: ['Staging', 'Production'], deadline: '1h' }))
    await context.route('**/sessions/s?*', (route) => route.abort(), { times: 2 })
    const page = await open('/inbox')
    await shows(item(page, 'Deploy'), 'Where?')
    const [{ id }] = (await runtime.view('s')).questions
    for (let count = 0; count < 4; count++) {
      await say('Meanwhile, what is the weather like?')
      await reply('Fine.')
      await runtime.settled('s')
    }
    await runtime.answer('s', id, { choice: 'B' })
    await shows(item(page, 'Deploy'), 'answered by')
    await runtime.delete('s')
    await page.getByText('Nothing needs you').waitFor()
  })

  it('Needs you shows an answer that comes after the deadline', async () => {
    const { runtime, open, say, reply } = await scene()
    const page = await open('/inbox')
    await say('Deploy')
    await reply((step) => step.ask({ text: 'Where?', deadline: '4s' }))
    await shows(item(page, 'Deploy'), 'past its deadline')
    await runtime.answer('s', (await runtime.view('s')).questions[0].id, { text: 'Staging' })
    await shows(item(page, 'Deploy'), 'answered late')
  })

  it('the quality page counts a reply as it ends', async () => {
    const { open, say, reply } = await scene({ config: { addenda: { enabled: true } } })
    const page = await open('/quality')
    await shows(page.getByRole('main'), '0 of 0 replies')
    await say('Hello')
    await reply('Hello.')
    await shows(page.getByRole('main'), '0 of 1 reply')
  })

  it('keeps tildes, words a refusal, and exports an untitled session under its opening', async () => {
    const { open, say, nextStep } = await scene()
    await say('How big is the café?')
    const page = await open()
    const { call, end } = await nextStep()
    const text = '5~10 workers and 20~30 GB, in HEAD~1..HEAD~3'
    call.write(`~~Four~~ ${text}`)
    await shows(thread(page), text)
    end()
    await button(page, 'Copy reply').waitFor()
    await shows(thread(page), text)
    expect(await thread(page).locator('del').allInnerTexts()).toEqual(['Four'])

    const saving = page.waitForEvent('download')
    await choose(page, 'Export as Markdown')
    const saved = await saving
    expect(saved.suggestedFilename()).toBe('How-big-is-the-café.md')
    expect(readFileSync(await saved.path(), 'utf8')).toMatch(/^# How big is the café\?\n/)

    await choose(page, 'Rename')
    await page.getByLabel('Title').fill('long '.repeat(120))
    await button(dialog(page), 'Save').click()
    await shows(dialog(page), 'The title is too long. Use 500 characters at most.')
  })

  it('names a verdict once no guided check is left, keeps it, and shows its withdrawal', async () => {
    const file = join(tempDir(), 'runbook.yaml')
    writeFileSync(file, 'checks:\n  - { name: one, command: false }\n  - { name: two, command: true }')
    const { runtime, open, say } = await scene({ agent: runbookAgent({ file }), config: { mode: 'guided' } })
    await say('all')
    const page = await open()
    await button(page, 'Approve').click()
    await shows(thread(page), "I'd try two next")
    await runtime.settled('s')
    expect(await runtime.view('s')).toMatchObject({ recommendation: null })
    await say('continue')
    await button(page, 'Approve').click()
    await shows(thread(page), 'The agent recommends the verdict "still open". Conclude to record that')
    await say('thanks')
    await page.getByRole('article', { name: 'Turn 3' }).waitFor()
    await runtime.settled('s')
    expect((await runtime.view('s')).notices.filter(({ kind }) => kind === 'recommendation')).toHaveLength(1)

    await button(toolbar(page), 'Conclude').click()
    expect(await page.getByRole('radio', { name: /Still open.*recommended earlier/ }).isChecked()).toBe(true)
    await button(page, 'Record verdict').click()
    await button(toolbar(page), 'Reopen').click()
    await shows(thread(page), 'The verdict "still open" was withdrawn')
    await page.reload()
    await shows(thread(page), 'The verdict "still open" was withdrawn')
    await look(page, 'verdict-withdrawn')
  })
})
