import { trace } from '@opentelemetry/api'
import { ParentBasedSampler, SamplingDecision } from '@opentelemetry/sdk-trace-node'
import { describe, expect, test, vi } from 'vitest'
import { type Agent, type Config, createRuntime, type Step, type Tool } from '../../src/index.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { memoryStore, type ScriptedStep, scriptedAgent, virtualClock } from '../../src/testing/index.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { simulatedProcess } from '../support/process.ts'
import { testRuntime } from '../support/runtime.ts'
import { collect, draw, named, unregisterSdk } from './support.ts'

const ownSpan = (name: string) => trace.getTracer('app').startSpan(name).end()

/** An agent whose steps take a second and whose tools take three, on the virtual clock. */
async function desk(script: ScriptedStep[], config: Config = {}, more: Partial<Agent> = {}) {
  const clock = virtualClock()
  const run: Tool['run'] = (_, { signal }) => clock.sleep('3s', signal)
  const slow = script.map((entry) => async (step: Step) => {
    await clock.sleep('1s', step.signal)
    await (typeof entry === 'string' ? step.write(entry) : entry(step))
  })
  const tools: Agent['tools'] = {
    look: { gate: 'none', idempotent: true, run },
    mail: { gate: 'undo', run },
    refund: { gate: 'approve', run },
  }
  const agent = scriptedAgent(slow, { name: 'desk', tools, ...more })
  const parts = { agent, clock, config: { batch: { window: '2s' }, undo: { window: '10s' }, ...config } }
  const { runtime, store } = await testRuntime(parts)
  async function say(text: string, thenMs: number | string, options: object = { now: true }) {
    await runtime.send('s', { text, ...options })
    await clock.advance(thenMs)
  }
  const actionId = async () => (await runtime.view('s')).actions.at(-1)?.id ?? ''
  return { runtime, store, clock, say, actionId, parts }
}

const propose = (tool: string) => (step: Step) => step.propose(tool, {})

describe('a turn', () => {
  test('is one trace, with waiting told apart from work', async () => {
    const { spans, drawn } = await collect()
    const { runtime, store, clock, say, actionId } = await desk([propose('mail'), propose('refund'), 'Done.'])
    await say('Hello.', '1s', {})
    await say('A refund, please.', '1h', {})
    await runtime.approve('s', await actionId())
    await clock.advance('1m')

    expect(await drawn()).toMatchInlineSnapshot(`
      [
        "invoke_agent desk 3605s done",
        "  wait batch 3s",
        "  step 1s done",
        "  action mail 13s done",
        "    wait undo_window 10s passed",
        "    execute_tool mail 3s done",
        "  step 1s done",
        "  action refund 3586s done",
        "    wait approval 3583s passed",
        "    execute_tool refund 3s done",
        "  step 1s done",
      ]
    `)
    const turn = named(await spans(), 'invoke_agent desk')
    expect(turn.attributes).toEqual({
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': 'desk',
      'gen_ai.conversation.id': 's',
      'turnwise.turn.id': 't1',
      'turnwise.turn.cause': 'message',
      'turnwise.outcome': 'done',
      'turnwise.turn.working_ms': 9000,
      'turnwise.turn.queued_ms': 0,
      'turnwise.turn.waiting_ms': turn.ms - 9000,
    })
    expect(named(await spans(), 'wait batch').attributes['turnwise.batch.messages']).toBe(2)
    expect(named(await spans(), 'execute_tool refund').attributes).toMatchObject({
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'refund',
      'gen_ai.tool.call.id': await actionId(),
    })
    expect(await store.records('traces')).toEqual([])
  })

  test.each(['extend', 'restart', 'parallel', 'queue'] as const)('takes a second message by %s', async (whileBusy) => {
    const { spans, drawn } = await collect()
    const { say } = await desk(['One.', 'Two.'])
    await say('First.', 400)
    await say('Second.', '1m', { now: true, whileBusy })
    const first = ['  wait batch 0s', '  step 1s done']
    const queued = ['  wait batch 0s', '  queue 0.6s', '  step 1s done']
    expect(await drawn()).toEqual(
      {
        extend: ['invoke_agent desk 2s done', ...first, ...queued],
        restart: ['invoke_agent desk 1.4s done', '  wait batch 0s', '  step 0.4s restart', ...first],
        parallel: ['invoke_agent desk 1.4s done', ...first, ...first],
        queue: ['invoke_agent desk 1s done', ...first, 'invoke_agent desk 1.6s done', ...queued],
      }[whileBusy],
    )
    expect(named(await spans(), 'invoke_agent desk', -1).attributes['turnwise.turn.queued_ms']).toBe(
      whileBusy === 'queue' ? 600 : 0,
    )
  })

  test('shows a correction that holds an action, and the judge that reads it', async () => {
    const { drawn } = await collect()
    const { say } = await desk([propose('mail'), 'As you wish.'])
    await say('Mail Bob.', '4s')
    await say('Actually, mail Carl instead.', '1m', {})
    expect(await drawn()).toMatchInlineSnapshot(`
      [
        "invoke_agent desk 7s done",
        "  wait batch 0s",
        "  step 1s done",
        "  action mail 5s superseded",
        "    wait undo_window 3s held",
        "  wait batch 2s",
        "  judging 0s",
        "  step 1s done",
      ]
    `)
  })

  test('that is stopped is no error, one that fails is, and Retry is a new trace', async () => {
    const { spans, drawn } = await collect()
    const fail = () => Promise.reject(new Error('No.'))
    const { runtime, clock, say } = await desk(['Never said.', fail, 'Done.'])
    await say('Go.', 500)
    await runtime.stop('s')
    for (const _ of [1, 2]) {
      await runtime.retry('s')
      await clock.advance('5s')
    }
    expect(await drawn()).toMatchInlineSnapshot(`
      [
        "invoke_agent desk 0.5s stopped",
        "  wait batch 0s",
        "  step 0.5s stopped",
        "invoke_agent desk 1s failed !",
        "  step 1s failed !",
        "invoke_agent desk 1s done",
        "  step 1s done",
      ]
    `)
    expect(named(await spans(), 'invoke_agent desk', 1).attributes).toMatchObject({
      'error.type': 'failed',
      'turnwise.turn.id': 't1',
      'turnwise.turn.cause': 'retry',
    })
  })

  test('keeps an action that outlives it', async () => {
    const { drawn } = await collect()
    const { runtime, store, clock, say } = await desk([propose('look')])
    await say('Look.', '2s')
    await runtime.stop('s', { gentle: true })
    await clock.advance('1m')
    expect(await drawn()).toMatchInlineSnapshot(`
      [
        "invoke_agent desk 2s stopped",
        "  wait batch 0s",
        "  step 1s done",
        "  action look 3s done",
        "    execute_tool look 3s done",
      ]
    `)
    expect(await store.records('traces')).toEqual([])
  })

  test('keeps its question, and the turn that the answer starts links to that', async () => {
    const { spans, drawn } = await collect()
    const { runtime, clock, say } = await desk([(step) => step.ask({ text: 'Which?' }), 'Thanks.'])
    await say('Help.', '1h')
    await runtime.answer('s', (await runtime.view('s')).questions[0]?.id ?? '', { text: 'That.' })
    await clock.advance('5s')
    expect(await drawn()).toMatchInlineSnapshot(`
      [
        "invoke_agent desk 1s done",
        "  wait batch 0s",
        "  step 1s done",
        "  wait question 3599s answered",
        "invoke_agent desk 1s done",
        "  step 1s done",
      ]
    `)
    const { traceId, spanId } = named(await spans(), 'wait question')
    expect(named(await spans(), 'invoke_agent desk', 1)).toMatchObject({
      links: [{ traceId, spanId }],
      attributes: { 'turnwise.turn.cause': 'answer' },
    })
  })

  test('counts a pause as waiting only once nothing runs', async () => {
    const { spans, drawn } = await collect()
    const { runtime, clock, say } = await desk([propose('look'), 'Done.'])
    await say('Look.', '2s')
    await runtime.pause('s')
    await clock.advance('60s')
    await runtime.resume('s')
    await clock.advance('5s')
    expect(await drawn()).toContain('  wait pause 60s resumed')
    expect(named(await spans(), 'invoke_agent desk').attributes).toMatchObject({
      'turnwise.turn.waiting_ms': 58_000,
      'turnwise.turn.working_ms': 5000,
    })
  })

  test('keeps its request for a person, and their take-over', async () => {
    const { drawn } = await collect()
    const { runtime, clock, say } = await desk([(step) => step.requestTakeOver()])
    await say('A human, please.', '31s')
    await runtime.takeOver('s')
    await clock.advance('5m')
    await runtime.giveBack('s')
    expect(await drawn()).toMatchInlineSnapshot(`
      [
        "invoke_agent desk 1s done",
        "  wait batch 0s",
        "  step 1s done",
        "  wait person 30s taken_over",
        "  wait take_over 300s given_back",
      ]
    `)
  })

  test('can be a wake’s', async () => {
    const { spans, drawn } = await collect()
    const { runtime, clock } = await desk(['It is time.'])
    await runtime.create({ id: 's' })
    await runtime.wake('s', { note: 'Check.', in: '1h' })
    await clock.advance('2h')
    expect(await drawn()).toEqual(['invoke_agent desk 1s done', '  step 1s done'])
    expect(named(await spans(), 'invoke_agent desk').attributes['turnwise.turn.cause']).toBe('wake')
  })

  test('has a permit under its step, which does no work while it waits', async () => {
    const { spans, drawn } = await collect()
    async function ownTool(step: Step) {
      const { promise: outcome, resolve } = Promise.withResolvers<void>()
      await step.permit({ tool: 'execute', description: 'Run the tests', gate: 'approve', outcome })
      await clock.sleep('4s').then(resolve)
      await clock.sleep('1s')
    }
    const { runtime, clock, say, actionId } = await desk([ownTool], {}, { runsOwnTools: true })
    await say('Test it.', '21s')
    await runtime.approve('s', await actionId())
    await clock.advance('1m')
    expect(await drawn()).toMatchInlineSnapshot(`
      [
        "invoke_agent desk 26s done",
        "  wait batch 0s",
        "  step 26s done",
        "    action execute 24s done",
        "      wait approval 20s passed",
        "      execute_tool execute 4s done",
      ]
    `)
    expect(named(await spans(), 'invoke_agent desk').attributes).toMatchObject({
      'turnwise.turn.waiting_ms': 20_000,
      'turnwise.turn.working_ms': 6000,
    })
  })

  test('ends with its session’s deletion, and a fork does not go on with it', async () => {
    const { spans } = await collect()
    const { runtime, store, clock, say } = await desk(['Hello.', propose('refund'), 'Forked.'])
    await say('Hi.', '5s')
    await say('Refund.', '5s')
    const fork = await runtime.fork('s', { beforeTurn: 2 })
    await runtime.send(fork.id, { text: 'Something else.', now: true })
    await clock.advance('5s')
    await runtime.delete('s')

    const turns = (await spans()).filter(({ name }) => name === 'invoke_agent desk')
    expect(turns.map(({ attributes }) => attributes['gen_ai.conversation.id'])).toEqual(['s', fork.id, 's'])
    expect(new Set(turns.map(({ traceId }) => traceId)).size).toBe(3)
    expect(draw(await spans())).toContain('    wait approval 9s deleted')
    expect(await store.records('traces')).toEqual([])
  })

  test('does not keep its session from being deleted when the SDK throws', async () => {
    await collect()
    const { runtime, store, say } = await desk([propose('refund')])
    await say('Refund.', '5s')
    const end = vi.spyOn(Object.getPrototypeOf(trace.getTracer('test').startSpan('any')), 'end')
    end.mockImplementation(() => {
      throw new Error('A span processor failed.')
    })
    await runtime.delete('s').finally(() => end.mockRestore())
    expect(await store.records('traces')).toEqual([])
  })
})

describe('the program’s own spans', () => {
  test('nest under their step and their tool, also after waiting for a slot', async () => {
    const { spans } = await collect()
    const clock = virtualClock()
    const agent: Agent = {
      name: 'desk',
      tools: { look: { gate: 'none', run: (_, { sessionId }) => ownSpan(`tool of ${sessionId}`) } },
      async step(step) {
        await clock.sleep('1s')
        trace.getActiveSpan()?.setAttribute('app.seen', true)
        if (step.results.length > 0) return
        ownSpan(`step of ${step.sessionId}`)
        step.propose('look', {})
      },
    }
    const { runtime } = await testRuntime({ agent, clock, config: { limits: { concurrentSteps: 1 } } })
    await Promise.all(['a', 'b'].map((id) => runtime.send(id, { text: 'Go.', now: true })))
    await clock.advance('1m')

    const all = await spans()
    const parentOf = (name: string) => all.find(({ spanId }) => spanId === named(all, name).parentSpanId)
    for (const id of ['a', 'b']) {
      const attributes = { 'gen_ai.conversation.id': id }
      expect(parentOf(`step of ${id}`)).toMatchObject({ name: 'step', attributes: { ...attributes, 'app.seen': true } })
      expect(parentOf(`tool of ${id}`)).toMatchObject({ name: 'execute_tool look', attributes })
    }
  })

  test('are linked to if they sent a message, also across a restart', async () => {
    const { spans } = await collect()
    const { runtime, store, clock, parts } = await desk(['Hello.'])
    for (const name of ['first request', 'second request'])
      await trace
        .getTracer('app')
        .startActiveSpan(name, (span) => runtime.send('s', { text: 'Hi.' }).then(() => span.end()))
    await runtime.close()
    await testRuntime({ ...parts, store })
    await clock.advance('1m')

    const all = await spans()
    const links = ['first request', 'second request'].map((name) => ({ spanId: named(all, name).spanId }))
    expect(named(all, 'invoke_agent desk')).toMatchObject({ links })
    expect(named(all, 'invoke_agent desk').parentSpanId).toBeUndefined()
    expect(named(all, 'wait batch')).toMatchObject({ links })
  })
})

describe('a trace goes on', () => {
  const APPROVED = [
    'invoke_agent desk 86404s done',
    '  wait batch 0s',
    '  step 1s done',
    '  action refund 86402s done',
    '    wait approval 86399s passed',
    '    execute_tool refund 3s done',
    '  step 1s done',
  ]

  test('with the sampler’s first decision, after a restart', async () => {
    // It takes the first trace that it is asked about, and no other.
    let roots = 0
    const decide = () => (roots++ === 0 ? SamplingDecision.RECORD_AND_SAMPLED : SamplingDecision.NOT_RECORD)
    const { drawn } = await collect(new ParentBasedSampler({ root: { shouldSample: () => ({ decision: decide() }) } }))
    const { runtime, store, clock, parts } = await desk([
      propose('refund'),
      propose('refund'),
      'Done.',
      () => ownSpan('own'),
    ])
    for (const id of ['kept', 'dropped']) await runtime.send(id, { text: 'Refund.', now: true })
    await clock.advance('1s')
    await runtime.close()
    await clock.advance(86_399_000)
    const again = await testRuntime({ ...parts, store })
    for (const id of ['kept', 'dropped'])
      await again.runtime.approve(id, (await again.runtime.view(id)).actions[0]?.id ?? '')
    await clock.advance('1m')
    expect(await drawn()).toEqual(APPROVED)
    expect(roots).toBe(2)
  })

  test('when another server takes the approval, and when one adopts a dead one’s tool', async () => {
    const { drawn } = await collect()
    const { clock, parts } = await desk([propose('refund'), propose('look'), 'Done.'])
    const cluster = memoryCluster(clock)
    const [first, second] = [simulatedProcess(clock, cluster.node()), simulatedProcess(clock, cluster.node())]
    const one = await createRuntime({ ...parts, store: first.store, clock: first.clock })
    const other = await createRuntime({ ...parts, store: second.store, clock: second.clock })
    await one.create({ id: 's' })
    // So that it has the session in memory, and must catch up with it.
    await other.view('s')
    await one.send('s', { text: 'Refund.', now: true })
    await clock.advance('5s')
    await other.approve('s', (await other.view('s')).actions[0]?.id ?? '')
    await clock.advance('5s')
    second.kill()
    await clock.advance('30s')
    await one.close()
    expect(await drawn()).toMatchInlineSnapshot(`
      [
        "invoke_agent desk 20s done",
        "  wait batch 0s",
        "  step 1s done",
        "  action refund 7s done",
        "    wait approval 4s passed",
        "    execute_tool refund 3s done",
        "  step 1s done",
        "  action look 10s done",
        "    execute_tool look 7s cut_off !",
        "    execute_tool look 3s done",
        "  step 1s done",
      ]
    `)
  })

  test('without a span for what a failed commit would have done', async () => {
    const { drawn } = await collect()
    const { runtime, store, clock, say, actionId } = await desk([propose('refund'), 'Done.'])
    await say('Refund.', '1h')
    const id = await actionId()
    const { append } = store
    store.append = () => Promise.reject(new Error('The disk is full.'))
    await expect(runtime.approve('s', id)).rejects.toThrow('could not save')
    store.append = append
    await clock.advance('23h')
    await runtime.approve('s', id)
    await clock.advance('1m')
    expect(await drawn()).toEqual(APPROVED)
  })
})

describe('while nothing collects', () => {
  test('nothing is stored, and an SDK that registers later gets the next turn', async () => {
    const { runtime, store, clock, say, actionId } = await desk([propose('refund'), 'Done.', 'Again.'])
    await say('Refund.', '5s')
    expect(await store.records('traces')).toEqual([])
    const { drawn } = await collect()
    await runtime.approve('s', await actionId())
    await clock.advance('5s')
    await say('More.', '5s')
    expect(await drawn()).toEqual(['invoke_agent desk 1s done', '  wait batch 0s', '  step 1s done'])
  })

  test('a turn can end, and its spans are not ended later at a false time', async () => {
    await collect()
    const { runtime, store, clock, say, actionId } = await desk([propose('refund'), 'Done.', 'Again.'])
    await say('Refund.', '5s')
    unregisterSdk()
    await runtime.approve('s', await actionId())
    await clock.advance('1h')
    const { drawn } = await collect()
    await say('More.', '5s')
    expect(await drawn()).toEqual(['invoke_agent desk 1s done', '  wait batch 0s', '  step 1s done'])
    expect(await store.records('traces')).toEqual([])
  })
})

test('nobody’s text is in a trace, or in what is stored for it', async () => {
  const { everything, drawn } = await collect()
  const clock = virtualClock()
  const store = memoryStore()
  const stored: unknown[] = []
  const { append } = store
  store.append = (appends) => {
    stored.push(
      appends.flatMap(({ records = [] }) =>
        records.filter(({ space }) => space === 'traces').map(({ value }) => value),
      ),
    )
    return append(appends)
  }
  const tool: Tool = {
    gate: 'approve',
    describe: () => 'MARKER description',
    run(_, { write, progress }) {
      write('MARKER stream')
      progress('MARKER progress')
      return 'MARKER output'
    },
  }
  const broken: Tool = { gate: 'none', run: () => Promise.reject(new Error('MARKER error')) }
  const agent = scriptedAgent(
    [
      (step) => {
        step.think('MARKER thought')
        step.write('MARKER reply')
        step.report({ id: 'MARKER', kind: 'tool', title: 'MARKER title', state: 'done' })
        step.propose('refund', { note: 'MARKER argument' }, { reason: 'MARKER reason' })
      },
      (step) => step.propose('refund', {}),
      (step) => step.propose('broken', {}),
      (step) => step.propose('MARKER_tool', {}),
      async (step) => {
        await step.permit({ tool: 'MARKER in words', description: 'MARKER permit', gate: 'none' })
        step.ask({ text: 'MARKER question' })
        step.requestTakeOver('MARKER request')
        throw new Error('MARKER failure')
      },
    ],
    { tools: { refund: tool, broken } },
  )
  const { runtime } = await testRuntime({ agent, store, clock })
  const [id, staff] = ['chat-MARKER', { name: 'MARKER operator', role: 'operator' }] as const
  const channel = { name: 'chat', thread: 'MARKER thread', streams: true, hearsEveryReply: true }
  const lastAction = () => clock.settle().then(async () => (await runtime.view(id)).actions.at(-1)?.id ?? '')
  await hostOf(runtime).receive(id, { id: 'MARKER-id', text: 'MARKER message', now: true }, staff, { channel })
  await runtime.update(id, { title: 'MARKER title', metadata: { MARKER: 'MARKER' } }, staff)
  await runtime.approve(id, await lastAction(), {}, staff)
  await runtime.reject(id, await lastAction(), { reason: 'MARKER refusal' }, staff)
  await clock.advance('1m')
  await runtime.takeOver(id, {}, staff)
  await runtime.giveBack(id, staff)

  expect(await drawn()).toMatchInlineSnapshot(`
    [
      "invoke_agent scripted 0s failed !",
      "  wait batch 0s",
      "  step 0s done",
      "  action refund 0s done",
      "    wait approval 0s passed",
      "    execute_tool refund 0s done",
      "  step 0s done",
      "  action refund 0s rejected",
      "    wait approval 0s rejected",
      "  step 0s done",
      "  action broken 0s failed !",
      "    execute_tool broken 0s failed !",
      "  step 0s done",
      "  action unknown 0s failed !",
      "  step 0s failed !",
      "    action unknown 0s interrupted !",
      "      execute_tool unknown 0s interrupted !",
      "  wait question 60s withdrawn",
      "  wait person 60s taken_over",
      "  wait take_over 0s given_back",
    ]
  `)
  expect(everything()).toContain((await hostOf(runtime).state(id))?.salt)
  expect(everything()).not.toContain('MARKER')
  expect(JSON.stringify(stored)).toContain('execute_tool refund')
  expect(JSON.stringify(stored)).not.toContain('MARKER')
})
