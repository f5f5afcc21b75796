import { expect } from 'vitest'
import type { RuntimeOptions } from '../../src/index.ts'
import { testRuntime } from '../support/runtime.ts'

/** A session whose agent has just announced that it will email the report to alice. */
export async function mailerSession(
  config: RuntimeOptions['config'] = {},
  consult?: RuntimeOptions['agent']['consult'],
) {
  const { runtime, store, clock } = await testRuntime({
    config,
    agent: {
      name: 'mailer',
      consult,
      tools: { send: { gate: 'undo', describe: () => 'email the report to alice', run: () => 'sent' } },
      step: (step) => void (step.text === 'send the report' ? step.propose('send', {}) : step.write('Noted.')),
    },
  })
  const say = (text: string) => runtime.send('s', { text, now: true })
  const action = async () => (await runtime.view('s')).actions[0]
  const events = () => store.read('s', 0, 1000)
  const findings = async () =>
    (await events()).flatMap((event) => (event.type === 'batch_judged' ? event.findings : []))
  await say('send the report')
  await expect.poll(action).toMatchObject({ state: 'undo_window' })
  return { runtime, clock, say, action, findings }
}
