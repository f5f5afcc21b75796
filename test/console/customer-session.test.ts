import { describe, expect, it } from 'vitest'
import { programs } from '../support/programs.ts'
import { button, hasStatus, shows, thread, useScenes } from './harness.ts'

describe.skipIf(!programs.chromium)("a customer's session in the console", () => {
  const scene = useScenes()

  it('shows staff its header whole, and the customer no call that never reached its gate', async () => {
    const { runtime, reply, open, openAs } = await scene()
    await runtime.create({ id: 's' })
    const maya = await runtime.createToken('s', { name: 'Maya' })
    await runtime.send('s', { text: 'refund it', now: true }, { name: 'Maya', role: 'participant' })
    await reply((step) => step.propose('missing', {}))
    await reply((step) => step.propose('shell', { command: 'refund' }))

    const page = await open()
    await hasStatus(page, 'Awaiting your approval')
    await shows(thread(page), 'Failed')
    for (const width of [375, 900, 980, 1024, 1100, 1120, 1240]) {
      await page.setViewportSize({ width, height: 800 })
      const clipped = await button(page, 'Unassigned').evaluate((label) => label.scrollWidth - label.clientWidth)
      expect.soft(clipped, `at ${width} px`).toBe(0)
    }

    const theirs = thread(await openAs(maya))
    await shows(theirs, 'run refund')
    expect(await theirs.innerText()).not.toContain('Failed')
  })
})
