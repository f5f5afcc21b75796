import { readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { withoutSecrets } from '../../src/agents/tools/environment.ts'
import type { SessionView } from '../../src/index.ts'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'
import { draw, named, otlpReceiver } from './support.ts'

const ROOT = join(import.meta.dirname, '../..')
const PAGE = readFileSync(join(ROOT, 'docs/observability.md'), 'utf8')

/** In the session `busy` it is in the middle of a step for as long as the first process lives. */
const AGENT = `
import { trace } from '@opentelemetry/api'
export default {
  name: 'desk',
  tools: { refund: { gate: 'approve', run: () => trace.getTracer('shop').startSpan('payment').end() } },
  async step(step) {
    if (step.sessionId === 'busy') {
      trace.getTracer('shop').startSpan('lookup').end()
      if (process.env.HANGS) await new Promise(() => {})
    } else if (step.results.length === 0) return step.propose('refund', {})
    step.write('Done.')
  },
}`

test('with the manual’s set-up, traces go on after kill -9, and a shutdown sends their last spans', async () => {
  const receiver = await otlpReceiver()
  const dir = tempDir()
  symlinkSync(join(ROOT, 'node_modules'), join(dir, 'node_modules'))
  writeFileSync(join(dir, 'tracing.mjs'), /```js\n(.*?)```/s.exec(PAGE)?.[1] ?? '')
  writeFileSync(join(dir, 'agent.mjs'), AGENT)
  const nodeOptions = /NODE_OPTIONS="(.*?)"/.exec(PAGE)?.[1]?.replace('$PWD', dir)
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url, NODE_OPTIONS: nodeOptions }
  const serve = (more: object) => spawnServer({ dir, args: ['--agent', './agent.mjs'], env: { ...env, ...more } })

  const first = await serve({ OTEL_BSP_SCHEDULE_DELAY: '10', HANGS: '1' })
  for (const id of ['waiting', 'busy'])
    await first.request('POST', `/sessions/${id}/messages`, { text: 'A refund, please.', now: true })
  await expect
    .poll(() => receiver.spans.map(({ name }) => name).sort())
    .toEqual(['lookup', 'step', 'wait batch', 'wait batch'])
  await first.kill('SIGKILL')
  const killedMs = Date.now()

  // Its batch is never due, so only the shutdown can send it.
  const second = await serve({ OTEL_BSP_SCHEDULE_DELAY: '600000' })
  const view = async (id: string): Promise<SessionView> => (await second.request('GET', `/sessions/${id}`)).body
  const downMs = Date.now() - killedMs
  await second.request('POST', `/sessions/waiting/actions/${(await view('waiting')).actions[0]?.id}/approve`, {})
  for (const id of ['waiting', 'busy']) await expect.poll(async () => (await view(id)).turns[0]?.state).toBe('done')
  expect(receiver.spans).toHaveLength(4)
  expect(await second.kill('SIGTERM')).toBe(0)

  expect(draw(receiver.spans, { times: false })).toEqual([
    'invoke_agent desk done',
    '  wait batch',
    '  step done',
    '  action refund done',
    '    wait approval passed',
    '    execute_tool refund done',
    '      payment',
    '  step done',
    '  addenda',
    'invoke_agent desk done',
    '  wait batch',
    '  step cut_off !',
    '    lookup',
    '  step done',
    '    lookup',
    '  addenda',
  ])
  expect(named(receiver.spans, 'wait approval').ms).toBeGreaterThanOrEqual(downMs)
})

test('the agent’s commands don’t get the headers that hold a collector’s key', () => {
  const env = { OTEL_EXPORTER_OTLP_HEADERS: 'x-team=1', OTEL_EXPORTER_OTLP_TRACES_HEADERS: 'x-team=1', TERM: 'dumb' }
  expect(withoutSecrets(env)).toEqual({ TERM: 'dumb' })
})
