import { randomUUID } from 'node:crypto'
import { type BaseEvent, HttpAgent } from '@ag-ui/client'
import { describe, expect, test } from 'vitest'
import { LONG_BATCH, type Shop, shop } from './shop.ts'

function clientOf({ url, token }: Pick<Shop, 'url' | 'token'>) {
  const agent = new HttpAgent({ url: `${url}/v1/ag-ui`, threadId: 's', headers: { authorization: `Bearer ${token}` } })
  const events: BaseEvent[] = []
  agent.subscribe({ onEvent: ({ event }) => void events.push(event) })
  return {
    agent,
    events,
    say(content: string, parameters?: Parameters<HttpAgent['runAgent']>[0]) {
      agent.addMessage({ id: randomUUID(), role: 'user', content })
      return agent.runAgent(parameters)
    },
    answer(payload: object) {
      return agent.runAgent({
        resume: agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: 'resolved', payload })),
      })
    },
    lines: () =>
      agent.messages
        .filter(({ role, content, metadata }) => ['user', 'assistant', 'tool'].includes(role) && content && !metadata)
        .map(({ role, content }) => `${role}: ${content}`),
  }
}

describe('messages', () => {
  test('a conversation sends each message once, and a hand-back is a success', async () => {
    const server = await shop()
    const { say, lines, events } = clientOf(server)
    await say('hello')
    await say('again')

    expect(lines()).toEqual(['user: hello', 'assistant: Heard: hello', 'user: again', 'assistant: Heard: again'])
    expect(events.at(-1)).toMatchObject({ type: 'RUN_FINISHED', outcome: { type: 'success' } })
    expect(await server.received()).toBe(2)
  })

  test('several quick messages give one reply', async () => {
    const server = await shop(LONG_BATCH)
    const { say, lines } = clientOf(server)
    const runs = [say('1'), say('2')]
    await expect.poll(server.received).toBe(2)
    await Promise.all([...runs, say('3', { forwardedProps: { now: true } })])

    expect(lines()).toEqual(['user: 1', 'user: 2', 'user: 3', 'assistant: Heard: 1\n2\n3'])
  })

  test('a run that is started during a reply carries the rest of it, and then its own', async () => {
    const server = await shop()
    const { say, lines } = clientOf(server)
    const first = say('slow')
    await expect.poll(lines).toContain('assistant: First half')
    const second = say('next')
    await expect.poll(server.received).toBe(2)
    server.finish()
    await Promise.all([first, second])

    expect(lines()).toEqual([
      'user: slow',
      'assistant: First half, second half.',
      'user: next',
      'assistant: Heard: next',
    ])
  })

  test('a restart takes the stale text back', async () => {
    const { say, lines } = clientOf(await shop({ whileBusy: 'restart' }))
    const first = say('slow')
    await expect.poll(lines).toContain('assistant: First half')
    await Promise.all([first, say('shorter')])

    expect(lines()).toEqual(['user: slow', 'user: shorter', 'assistant: Heard: slow\nshorter'])
  })

  test('media become attachments', async () => {
    const server = await shop()
    const { agent } = clientOf(server)
    const source = { type: 'data', value: 'AAAA', mimeType: 'image/png' } as const
    agent.addMessage({
      id: 'm',
      role: 'user',
      content: [
        { type: 'text', text: 'look' },
        { type: 'image', source },
      ],
    })
    await agent.runAgent()

    expect((await server.view()).messages).toMatchObject([
      {
        text: 'look',
        attachments: [{ url: expect.stringMatching(/^\/v1\/sessions\/s\//), mediaType: 'image/png', bytes: 3 }],
      },
    ])
  })
})

describe('approvals', () => {
  test('are interrupts, and can be given with other arguments', async () => {
    const server = await shop()
    const { agent, say, answer, lines } = clientOf(server)
    await say('refund')
    expect(agent.pendingInterrupts).toMatchObject([{ reason: 'tool_call', message: 'refund an order' }])
    expect(server.ran).toEqual([])
    await answer({ approved: true, args: { order: 7 } })

    expect(lines()).toEqual([
      'user: refund',
      'assistant: On it.',
      'tool: {"secret":"receipt-7"}',
      'assistant: Result: done.',
    ])
    expect(
      agent.messages.flatMap((message) => (message.role === 'assistant' && message.toolCalls) || []),
    ).toMatchObject([{ function: { name: 'refund', arguments: '{"order":7}' } }])
    expect(server.ran).toEqual(['refund 7'])
  })

  test('a rejection gives its reason', async () => {
    const server = await shop()
    const { say, answer, lines } = clientOf(server)
    await say('refund')
    await answer({ approved: false, reason: 'too late' })

    expect(lines().slice(2)).toEqual(['tool: rejected: too late', 'assistant: Result: rejected because too late.'])
    expect(server.ran).toEqual([])
  })

  test.each([
    [undefined, 'rejected'],
    ['take the other one', 'superseded'],
  ])('cancelling one with the message %j leaves the action %s', async (text, state) => {
    const server = await shop()
    const { agent, say } = clientOf(server)
    await say('refund')
    const resume = agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: 'cancelled' as const }))
    await (text ? say(text, { resume }) : agent.runAgent({ resume }))

    expect((await server.view()).actions).toMatchObject([{ state }])
    expect(agent.pendingInterrupts).toEqual([])
  })
})

describe('stopping and resuming', () => {
  test('the control cancels the run, and the text stays', async () => {
    const server = await shop()
    const { say, lines, events } = clientOf(server)
    const run = say('slow')
    await expect.poll(lines).toContain('assistant: First half')
    await Promise.all([server.request('POST', '/sessions/s/stop'), run])

    expect(server.steps[0]?.signal.aborted).toBe(true)
    expect(events.at(-1)).toMatchObject({ type: 'RUN_FINISHED', outcome: { type: 'cancelled' } })
    expect(lines()).toEqual(['user: slow', 'assistant: First half'])
  })

  test('an aborted run is no stop, and any client resumes to the same thread', async () => {
    const server = await shop()
    const [first, second, late] = [clientOf(server), clientOf(server), clientOf(server)]
    const run = first.say('slow')
    await expect.poll(first.lines).toContain('assistant: First half')
    first.agent.abortRun()
    await run
    const resumed = second.agent.runAgent()
    await expect.poll(second.lines).toContain('assistant: First half')
    server.finish()
    await resumed
    await Promise.all([first.agent.runAgent(), late.agent.runAgent()])

    for (const client of [first, second, late]) {
      expect(client.lines()).toEqual(['user: slow', 'assistant: First half, second half.'])
      expect(client.agent.messages.filter(({ role }) => role === 'reasoning')).toMatchObject([
        { content: 'private thought' },
      ])
    }
    expect(server.steps.map(({ signal }) => signal.aborted)).toEqual([false])
  })

  test('a failure is a run error with its cause', async () => {
    const { say, events } = clientOf(await shop())
    await say('flaky')

    expect(events.at(-1)).toMatchObject({
      type: 'RUN_ERROR',
      message: 'The agent failed: the database password is wrong',
    })
  })
})

test('a participant waits for the operator, and gets nothing that is for operators', async () => {
  const server = await shop()
  const token = await server.participant()
  const { say, lines, events } = clientOf({ ...server, token })
  await say('flaky')
  server.finish()
  await say('slow')
  const run = say('refund')
  await expect.poll(() => JSON.stringify(events)).toContain("This needs an operator's approval")
  const { id = '', code } = (await server.view()).actions[0] ?? {}
  const request = { threadId: 's', runId: 'r', messages: [] }
  const resume = [{ interruptId: id, status: 'resolved', payload: { approved: true } }]
  expect((await server.request('POST', '/ag-ui', { ...request, resume }, token)).status).toBe(403)
  expect((await server.request('POST', '/ag-ui', { ...request, threadId: 'other' }, token)).status).toBe(403)
  await server.runtime.approve('s', id)
  await run

  expect(lines().at(-1)).toBe('assistant: Result: done.')
  expect(JSON.stringify(events)).not.toMatch(
    new RegExp(`approve ${code}|receipt-1|came broken|password|private thought|interrupt`),
  )
})

test.each([
  [{ messages: [] }, 'Send the body that an AG-UI client sends (threadId: '],
  [{ threadId: 's', runId: 'r', messages: [{ id: 'm', role: 'user', content: 3 }] }, 'messages[0].content'],
  [
    { threadId: 's', runId: 'r', messages: [], resume: [{ interruptId: 'a', status: 'resolved', payload: {} }] },
    'resume[0].payload.approved',
  ],
])('%j is refused in one line', async (body, cause) => {
  const answer = await (await shop()).request('POST', '/ag-ui', body)
  expect(answer.status).toBe(400)
  expect(answer.body.error.message).toContain(cause)
  expect(answer.body.error.message).not.toContain('\n')
})
