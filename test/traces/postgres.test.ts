import { expect, onTestFinished, test } from 'vitest'
import { createRuntime } from '../../src/index.ts'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { scriptedAgent } from '../../src/testing/index.ts'
import { startPostgres } from '../support/postgres.ts'
import { programs } from '../support/programs.ts'
import { collect, draw } from './support.ts'

test.skipIf(!programs.initdb)('a trace follows its turn from one server to another and back', async () => {
  const { spans } = await collect()
  const postgres = await startPostgres()
  onTestFinished(() => postgres.stop())
  const url = await postgres.newDatabase()
  const agent = scriptedAgent([(step) => step.propose('refund', {}), (step) => step.propose('refund', {}), 'Done.'], {
    tools: { refund: { gate: 'approve', run() {} } },
  })
  const one = await createRuntime({ agent, store: postgresStore(url) })
  const other = await createRuntime({ agent, store: postgresStore(url) })
  await one.send('s', { text: 'Two refunds.', now: true })
  for (const [index, runtime] of [other, one].entries()) {
    const action = async () => (await runtime.view('s')).actions[index]
    await expect.poll(async () => (await action())?.state).toBe('awaiting_approval')
    await runtime.approve('s', (await action())?.id ?? '')
  }
  await one.settled('s')
  await Promise.all([one.close(), other.close()])

  const round = ['  step done', '  action refund done', '    wait approval passed', '    execute_tool refund done']
  expect(draw(await spans(), { times: false })).toEqual([
    'invoke_agent scripted done',
    '  wait batch',
    ...round,
    ...round,
    '  step done',
  ])
})
