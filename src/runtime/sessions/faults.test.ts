import { expect, onTestFinished, test, vi } from 'vitest'
import { parseConfig } from '../../config/index.ts'
import type { Decision } from '../../core/decision.ts'
import { memoryStore, scriptedAgent, virtualClock } from '../../testing/index.ts'
import type { Agent } from '../agent/agent.ts'
import type { Plugin } from '../plugins/plugin.ts'
import { startRuntime } from '../start.ts'

const PAT = { id: 'pat', name: 'Pat', role: 'participant' } as const

/** A runtime with a plugin that has a bug, since the core has none to offer. */
async function runtimeWith(agent: Agent, plugin: Omit<Plugin, 'name'>, config = {}) {
  const clock = virtualClock()
  const logger = { info: vi.fn(), warn: vi.fn(), error: vi.fn() }
  const runtime = await startRuntime({
    agent,
    store: memoryStore(),
    config: parseConfig(config),
    judges: { stop: () => 'none', relation: () => 'change', pause: () => 2000 },
    localStopJudge: () => 'none',
    plugins: [{ name: 'buggy', ...plugin }],
    clock,
    logger,
  })
  onTestFinished(() => runtime.close())
  return { runtime, clock, logger }
}

const onText = (text: string, apply: (decision: Decision) => void): Omit<Plugin, 'name'> => ({
  useOf: (decision, message) => (message.text === text ? { control: 'note', apply: () => apply(decision) } : undefined),
})

test('a decision that breaks an invariant is not committed, and halts that session alone', async () => {
  const pay = vi.fn()
  const agent: Agent = {
    name: 'payer',
    tools: { pay: { gate: 'approve', run: pay } },
    step: (step) => (step.text === 'pay' ? step.propose('pay') : step.write('Hello.')),
  }
  const skipGate = (decision: Decision) =>
    decision.emit('action_started', { actionId: decision.state.actions[0].id, run: 1 })
  const { runtime, clock, logger } = await runtimeWith(agent, onText('a secret', skipGate))
  for (const id of ['broken', 'other']) await runtime.send(id, { text: 'pay', now: true }, PAT)
  await clock.settle()

  await expect(runtime.send('broken', { text: 'a secret' }, PAT)).rejects.toMatchObject({ code: 'internal' })
  await clock.advance('1m')
  const broken = await runtime.view('broken')
  expect(broken).toMatchObject({ status: 'paused', needsYou: true, paused: { reason: 'fault' } })
  expect(broken.actions.map(({ state }) => state)).toEqual(['cancelled'])
  expect(pay).not.toHaveBeenCalled()
  expect(runtime.problems().map(({ message }) => message)).toEqual([
    'Turnwise met a fault of its own in the session "broken". Expected that no action starts before it has passed its gate.',
  ])
  expect(logger.error).toHaveBeenCalledOnce()
  expect(JSON.stringify(logger.error.mock.calls)).not.toContain('secret')

  await runtime.approve('other', (await runtime.view('other')).actions[0].id)
  await clock.settle()
  expect(pay).toHaveBeenCalledOnce()

  await runtime.send('broken', { text: 'hello?', now: true }, PAT)
  await expect(runtime.resume('broken', PAT)).rejects.toMatchObject({ code: 'forbidden' })
  await runtime.resume('broken')
  await clock.settle()
  expect((await runtime.view('broken')).turns.at(-1)).toMatchObject({ state: 'done', text: 'Hello.' })
})

test("a fault in deciding a step's end ends the turn, which would otherwise work for ever", async () => {
  const isOn = vi.fn(({ turn }) => {
    if (turn?.rounds[0].step === null) throw new TypeError('what Pat wrote')
    return false
  })
  const finisher = { isOn, timeLimitMs: 1000, finish: async () => undefined }
  const { runtime, clock, logger } = await runtimeWith(scriptedAgent(['Hello.']), { finisher })
  await runtime.send('s', { text: 'hi', now: true })
  await clock.settle()
  expect(await runtime.view('s')).toMatchObject({ paused: { reason: 'fault' }, turns: [{ state: 'stopped' }] })
  expect(JSON.stringify([logger.error.mock.calls, runtime.problems()])).not.toContain('Pat wrote')
})

test('a session whose timer meets the fault again is taken out of service, and does not spin', async () => {
  const corrupt = (decision: Decision) => {
    // It is sound to the invariants, and makes the rule for due batches throw.
    const [batch] = decision.state.batches
    const dueMs = batch.dueMs
    const editing = new Proxy([], {
      get(target, key) {
        if (key === 'length' && new Error().stack?.includes('closeDueBatches') && clock.now() >= dueMs)
          throw new TypeError()
        return Reflect.get(target, key)
      },
    })
    decision.state = { ...decision.state, batches: [{ ...batch, editing }] }
  }
  const { runtime, clock, logger } = await runtimeWith(scriptedAgent(['Hello.']), onText('corrupt', corrupt))
  await runtime.send('s', { text: 'hi' })
  await runtime.send('s', { text: 'corrupt' })
  await clock.advance('30s')
  await expect(runtime.view('s')).rejects.toThrow('The session "s" cannot be opened. Turnwise met a fault')
  expect(logger.error.mock.calls.filter(([{ command }]) => command === 'tick')).toHaveLength(2)

  await clock.advance('1m')
  expect(await runtime.view('s')).toMatchObject({ paused: { reason: 'fault' }, messages: [{ text: 'hi' }, {}] })
})

test('a fault does not end the pause after a restore, which keeps old posts from going out again', async () => {
  const plugin = {
    useOf(decision, { text }) {
      if (text === 'break') throw new TypeError()
      return { control: 'note', apply: () => decision.emit('session_paused', { reason: 'restore' }) }
    },
  } satisfies Omit<Plugin, 'name'>
  const { runtime, clock } = await runtimeWith(scriptedAgent([]), plugin)
  await runtime.send('s', { text: 'restore' })
  await expect(runtime.send('s', { text: 'break' })).rejects.toMatchObject({ code: 'internal' })
  await clock.settle()
  expect(await runtime.view('s')).toMatchObject({ paused: { reason: 'restore' } })
})

test('retrying a turn with very many parallel rounds is no fault', async () => {
  const agent: Agent = { name: 'slow', whileBusy: 'parallel', step: () => new Promise(() => {}) }
  const { runtime, clock } = await runtimeWith(agent, {}, { limits: { parallelRounds: 110, steps: 200 } })
  for (let count = 0; count <= 110; count++) await runtime.send('s', { text: 'and this', now: true })
  await runtime.stop('s')
  await runtime.retry('s')
  await clock.settle()
  expect(await runtime.view('s')).toMatchObject({ status: 'working' })
})
