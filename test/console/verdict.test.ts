import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { runbookAgent } from '../../src/agents/runbook/index.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { button, shows, toolbar, useScenes } from './harness.ts'
import { look } from './look.ts'

const RUNBOOK = `checks:
  - { name: ping, description: ping the service, command: true, gate: none }
  - { name: unit, description: run the unit tests, command: echo 3 failing; exit 1, gate: none }
  - { name: load, description: run the load test, command: kill -KILL $$, gate: none }
  - { name: login, description: log in as a customer, command: false, gate: approve }
  - { name: browser, question: Can you log in from a private window?, options: [Yes, No], expect: { answer: Yes } }`

describe.skipIf(!programs.chromium)('a verdict', () => {
  const scene = useScenes()

  it('rests on exactly what its form showed, however little of the thread is loaded', async () => {
    const file = join(tempDir(), 'runbook.yaml')
    writeFileSync(file, RUNBOOK)
    const { runtime, open, say } = await scene({ agent: runbookAgent({ file }) })
    const view = () => runtime.settled('s').then(() => runtime.view('s'))
    const run = (text: string) => say(text).then(view)
    for (const name of ['unit', ...Array<string>(19).fill('ping'), 'load', 'unit']) await run(name)
    await runtime.approve('s', (await run('login')).actions[22].id, { args: { name: 'login', command: 'echo ok' } })
    await view()
    await runtime.answer('s', (await run('browser')).questions[0].id, { choice: 'B' })
    await view()

    const page = await open()
    await button(toolbar(page), 'Conclude').click()
    const form = page.getByRole('form', { name: 'Record a verdict' })
    expect(await form.getByRole('checkbox').count()).toBe(24)
    await form.getByRole('checkbox', { name: /ping/ }).first().uncheck()
    await run('ping')
    await button(form, 'Add 1 new result').click()
    await shows(form, 'Rests on 24 of 25 results')
    const place = await button(form, 'Record verdict').boundingBox()
    await run('unit')
    await shows(form, 'Add 1 new result')
    expect(await button(form, 'Record verdict').boundingBox()).toEqual(place)
    await look(page, 'conclude-evidence')
    await button(form, 'Record verdict').click()

    const card = page.getByRole('region', { name: 'Verdict' })
    await shows(card, '2 other results of this session are not cited.')
    expect(await card.innerText()).toMatch(
      /unit tests · failed.*load test\s+Interrupted.*unit tests\s+Failed.*edited and approved.*answered by operator: No/s,
    )
    const { verdict, citable } = await view()
    expect(verdict?.evidence).toEqual(citable?.latest.filter((_, index) => index !== 1 && index !== 25))
    await look(page, 'verdict-evidence')
  })
})
