import { existsSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { fileTools, shellTool } from '../../src/agents/tools/index.ts'
import type { Config } from '../../src/index.ts'
import { folderWith, hasBubblewrap } from '../sandbox/support.ts'
import { programs } from '../support/programs.ts'
import { button, card, choose, dialog, shows, useScenes } from './harness.ts'
import { look } from './look.ts'

const rules: Config['rules'] = [
  { tool: 'shell', gate: 'none', match: 'echo *' },
  { tool: 'shell', gate: 'approve', match: 'touch *' },
  { tool: 'shell', gate: 'never', match: 'rm *', reason: 'Leave that to a person.' },
  { tool: 'write_file', gate: 'approve' },
]

describe.skipIf(!programs.chromium || !hasBubblewrap)('rules and the sandbox on a card', { timeout: 300_000 }, () => {
  const scene = useScenes()

  async function workshop() {
    const { at } = folderWith({ 'work/a.txt': 'one\n' })
    const tools = { shell: shellTool({ workdir: at('work'), sandbox: true }), ...fileTools({ workdir: at('work') }) }
    const made = await scene({ agent: { tools }, config: { rules, sandbox: true } })
    await made.say('get to work')
    const run = (...commands: string[]) =>
      made.reply((step) => Promise.all(commands.map((command) => step.propose('shell', { command }))))
    return { ...made, at, run, page: await made.open() }
  }

  it('says which rule decided, what was forbidden, and what the sandbox refused', async () => {
    const { page, run, reply } = await workshop()
    await run('echo hello')
    await shows(card(page, 'run echo hello'), 'allowed by a rule')
    await run('rm a.txt')
    const forbidden = card(page, 'run rm a.txt')
    await shows(forbidden, 'Forbidden by a rule')
    await shows(forbidden, 'Leave that to a person.')
    expect(await forbidden.innerText()).not.toContain('disguise')

    await run('touch ../beside')
    const refused = card(page, 'run touch ../beside')
    await shows(refused, 'The rule "touch *" asks')
    await shows(refused, 'Confined to the working folder')
    await look(page, 'ruled')
    await button(refused, 'Approve').click()
    await shows(refused.locator('.sandbox-refusal'), 'The sandbox refused a write')
    await shows(refused.getByRole('button', { expanded: false }), 'approved by operator')
    expect(await refused.innerText()).not.toContain('outsideSandbox')

    await run('touch ../beside; echo on')
    await button(page, 'Approve').click()
    await shows(card(page, 'run touch ../beside; echo on').locator('.sandbox-refusal'), 'refused a write')

    await reply((step) => step.propose('shell', { command: 'pwd', outsideSandbox: true }))
    const outside = card(page, 'run outside the sandbox: pwd')
    await shows(outside, 'Not confined: it asks to run outside the sandbox')
    expect(await outside.getByRole('button', { name: /^Allow/ }).count()).toBe(0)
    await look(page, 'outside')
  })

  it('allows commands and files by an edited pattern, and the sandbox, until each is revoked', async () => {
    const { page, run, reply, runtime, at } = await workshop()
    await run('mkdir one')
    await button(page, 'Allow commands like this').press('Enter')
    await page.getByLabel('Pattern').waitFor()
    await page.keyboard.press('Escape')
    await shows(page.locator('button:focus'), 'Allow commands like this')
    await page.keyboard.press('Space')
    const pattern = page.getByLabel('Pattern')
    expect(await pattern.inputValue()).toMatch(/^mkdir/)
    await pattern.fill('ls *')
    await pattern.press('Enter')
    await shows(page.getByRole('alert'), 'No pattern covers "mkdir one"')
    await look(page, 'pattern')
    expect(existsSync(at('work/one'))).toBe(false)
    await pattern.fill('mkdir *')
    await pattern.press('Enter')
    await run('mkdir two')
    await shows(card(page, 'run mkdir two').getByRole('button', { expanded: false }), 'allowed earlier')

    await reply((step) => step.propose('write_file', { path: 'one/b.txt', content: 'b' }))
    await button(page, 'Allow files like this').click()
    await button(page, 'Approve and allow').click()
    await run('cp a.txt c.txt')
    await button(page, 'Allow whatever stays in the sandbox').click()
    await look(page, 'allow-sandbox')
    await button(page, 'Approve and allow').click()
    await run('mv c.txt d.txt')
    await expect.poll(() => existsSync(at('work/d.txt'))).toBe(true)

    await choose(page, 'Allowances')
    await shows(dialog(page), 'commands like mkdir *')
    await look(page, 'allowances')
    for (const description of ['whatever stays in the sandbox', 'commands like']) {
      const row = page.locator('.allowance', { hasText: description })
      await button(row, 'Revoke').press('Space')
      await row.waitFor({ state: 'detached' })
    }
    await expect.poll(async () => (await runtime.view('s')).allowances.map(({ tool }) => tool)).toEqual(['write_file'])
    await page.keyboard.press('Escape')
    await run('mkdir three')
    await shows(card(page, 'run mkdir three'), 'Needs approval')
  })

  it('settles several approvals together, in the thread and in Needs you', async () => {
    const { page, run, open, nextStep, at } = await workshop()
    await run('mkdir a', 'mkdir b', 'mkdir c')
    await button(page, 'Approve all 3').waitFor()
    await look(page, 'together')
    await button(card(page, 'run mkdir c'), 'Edit arguments').click()
    await button(page, 'Approve all 3').waitFor({ state: 'hidden' })
    await button(page, 'Cancel').click()
    await button(card(page, 'run mkdir c'), 'Reject').click()
    await button(page, 'Approve all 2').click()
    await run('mkdir d', 'mkdir e')
    expect(['a', 'b', 'c'].map((name) => existsSync(at(`work/${name}`)))).toEqual([true, true, false])
    await button(await open('/inbox'), 'Reject all 2').click()
    expect((await nextStep()).call.results).toMatchObject([{ state: 'rejected' }, { state: 'rejected' }])
  })
})
