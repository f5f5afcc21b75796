import { describe, it } from 'vitest'
import { programs } from '../support/programs.ts'
import { button, shows, thread, useScenes } from './harness.ts'
import { look } from './look.ts'

const SUMMARY =
  '> "ann" (participant, Wednesday 2026-03-04): "My dog is called Biscuit."\n\n- She chose the <b>later</b> train.'
const usage = { inputTokens: 1200, cachedTokens: 1000, outputTokens: 34, cost: { amount: 0.0014, currency: 'EUR' } }

describe.skipIf(!programs.chromium)('a long conversation in the console', () => {
  const scene = useScenes()

  it('shows what a turn cost, and the summary', async () => {
    const { runtime, open, say } = await scene({
      agent: {
        summarizer: {
          historyTokens: 60,
          write(job) {
            job.usage(usage)
            return SUMMARY
          },
        },
        step(step) {
          step.usage(usage)
          step.write('Noted.')
        },
      },
    })
    for (const text of ['My dog is called Biscuit.', 'The later train, please.']) {
      await say(text)
      await runtime.settled('s')
    }
    const page = await open()
    await shows(thread(page), '1,234 tokens (1,000 cached)')
    await shows(thread(page), '€0.0014')
    await look(page, 'cost')
    await button(page, 'More').last().click()
    await page.getByRole('menuitem', { name: 'Summary of earlier turns' }).click()
    await shows(page.getByRole('dialog'), 'She chose the <b>later</b> train.')
    await look(page, 'summary')
  })
})
