import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { ANNIKA, agUiAt, CLIENTS, type Desk, desk, PAT, useChatAt } from './shop-people.ts'

const ONE_STEP = { limits: { steps: 1 } }
const AT_LIMIT = 'This turn reached its limit of 1 steps'
const said = ({ lines }: { lines(): string[] }) => lines().join('\n')
const states = async ({ view }: Desk) => (await view()).messages.map(({ state }) => state)
const count = (text: string, part: string) => text.split(part).length - 1

describe.each(CLIENTS)('%s', (_, connect) => {
  async function pausedAtLimit() {
    const server = await desk(ONE_STEP)
    const pat = connect(server)
    await pat.say('find')
    await pat.say('hello')
    await pat.listen()
    expect([pat.isBusy(), pat.errors, count(said(pat), AT_LIMIT)]).toEqual([false, [], 1])
    expect(await states(server)).toEqual(['delivered', 'queued'])
    await server.runtime.resume('s', ANNIKA)
    await server.runtime.settled('s')
    return pat
  }

  test('a pause ends the stream with its notice, messages are kept, and listening brings the rest', async () => {
    const pat = await pausedAtLimit()
    await pat.listen()
    expect(said(pat)).toMatch(/Result: done\.[\s\S]*Heard: hello$/)
    expect([count(said(pat), AT_LIMIT), pat.errors]).toEqual([1, []])
  })

  test('a page that does not listen gets the rest with its next message', async () => {
    const pat = await pausedAtLimit()
    await pat.say('again')
    const parts = [AT_LIMIT, 'Result: done.', 'Heard: hello', 'Heard: again']
    expect(parts.map((part) => count(said(pat), part))).toEqual([1, 1, 1, 1])
  })

  test('a pause lets the reply that is being written finish, and one between turns is shown too', async () => {
    const server = await desk()
    const pat = connect(server)
    const reply = pat.say('slow')
    await expect.poll(pat.lines).toContain('assistant: First half')
    await server.runtime.pause('s', ANNIKA)
    server.finish()
    await reply
    expect(said(pat)).toMatch(/First half, second half\.[\s\S]*Annika paused this session/)
    await server.runtime.resume('s', ANNIKA)
    await server.runtime.settled('s')
    await server.runtime.pause('s', ANNIKA)
    await pat.say('hello')
    expect([count(said(pat), 'Annika paused'), pat.isBusy(), pat.errors]).toEqual([2, false, []])
  })

  test('a guess is held, says so, and can be sent on', async () => {
    const server = await desk()
    const pat = connect(server)
    const reply = pat.say('slow')
    await expect.poll(pat.lines).toContain('assistant: First half')
    await Promise.all([reply, pat.say('kill the process')])
    expect(said(pat)).toContain('Message #2 was taken for a stop')
    const id = (await server.view()).messages[1]?.id
    expect(pat.held()).toContain(`{"messageIds":["${id}"]}`)
    await server.ask(PAT, `/sessions/s/messages/${id}/release`, {})
    await server.runtime.settled('s')
    await pat.listen()
    expect(said(pat)).toContain('Heard: kill the process')
  })

  test('a slow upload that a Stop overtakes is held', async () => {
    const server = await desk()
    const arrived = Promise.withResolvers<void>()
    const slowLine: Desk['lineOf'] = (person) => ({
      ...server.lineOf(person),
      fetch(url, init) {
        const bytes = Buffer.from(String(init?.body))
        const body = new ReadableStream({
          async start(controller) {
            controller.enqueue(bytes.subarray(0, 10))
            await arrived.promise
            controller.enqueue(bytes.subarray(10))
            controller.close()
          },
        })
        return fetch(url, { ...init, body, duplex: 'half' } as RequestInit)
      },
    })
    await server.runtime.send('s', { text: 'slow' }, PAT)
    const pat = connect({ ...server, lineOf: slowLine })
    const sent = pat.say('a picture')
    await sleep(500)
    await server.runtime.stop('s', {}, PAT)
    arrived.resolve()
    await sent
    expect([await states(server), (await server.view()).status]).toEqual([['delivered', 'held'], 'stopped'])
    expect(said(pat)).toContain('Your waiting messages are on hold.')
  })

  test('a stop that failed to go does not hold the message that brings it along', async () => {
    const server = await desk({ batch: { window: '0s' } })
    const pat = connect(server)
    await pat.say('hello')
    await server.runtime.send('s', { text: 'slow' }, PAT)
    pat.line.isDown = true
    await pat.say('stop')
    pat.line.isDown = false
    await pat.say('this instead')
    expect(said(pat)).toContain('Heard: this instead')
  })
})

describe('useChat', () => {
  const stateOf = ({ chat }: ReturnType<typeof useChatAt>) =>
    (chat.lastMessage?.metadata as { state: string } | undefined)?.state

  test('regenerate() resumes for who may, and gives the paused reply back to anybody else', async () => {
    const server = await desk(ONE_STEP)
    const pat = useChatAt(server)
    await pat.say('find')
    expect(stateOf(pat)).toBe('paused')
    await pat.chat.regenerate()
    expect([stateOf(pat), said(pat)]).toEqual(['done', expect.stringContaining('Result: done.')])

    await server.runtime.pause('s', ANNIKA)
    await pat.say('hello')
    await pat.chat.regenerate()
    expect([stateOf(pat), pat.errors, (await server.view()).status]).toEqual(['paused', [], 'paused'])
  })

  test('regenerate() sends a held guess on', async () => {
    const server = await desk()
    const pat = useChatAt(server)
    const reply = pat.say('slow')
    await expect.poll(pat.lines).toContain('assistant: First half')
    await Promise.all([reply, pat.say('kill the process')])
    await pat.chat.regenerate()
    expect(pat.lines().slice(-2)).toEqual(['user: kill the process', 'assistant: Heard: kill the process'])
  })

  test('an action that is sent back is asked about anew, and an old answer approves nothing', async () => {
    const server = await desk()
    const { chat, say, held } = useChatAt(server, ANNIKA)
    const asked = () =>
      chat.lastMessage?.parts.flatMap((part) =>
        'state' in part && part.state === 'approval-requested' ? [part.approval.id] : [],
      )
    const approve = async (id = '') => {
      await chat.addToolApprovalResponse({ id, approved: true })
      await chat.sendMessage()
    }
    await say('reprice')
    const [first] = asked() ?? []
    const stale = structuredClone(chat.messages)
    server.price.text = '12'
    await approve(first)
    const [second] = asked() ?? []
    expect([second === first, count(held(), 'Approval needed'), held().includes('"text":"12"')]).toEqual([
      false,
      1,
      true,
    ])

    chat.messages = stale
    await approve(first)
    expect([server.ran, asked()]).toEqual([[], [second]])
    await approve(second)
    expect(server.ran).toEqual(['reprice 1'])
  })

  test('what a client holds beyond a restored session pauses that, and is not acted on again', async () => {
    const server = await desk()
    const pat = useChatAt(server)
    await pat.say('hello')
    await sleep(5)
    await hostOf(server.runtime).store.putRecords([{ space: 'runtime', key: 'restored-at', value: Date.now() }])
    pat.chat.messages = [
      ...pat.chat.messages,
      { id: 'lost', role: 'user', parts: [{ type: 'text', text: 'find' }] },
      { id: 'reply-lost', role: 'assistant', parts: [{ type: 'text', text: 'Result: done.' }] },
    ]
    await pat.say('thanks')
    expect([(await server.view()).paused?.reason, server.ran, pat.isBusy()]).toEqual(['restore', [], false])
  })
})

describe('AG-UI', () => {
  test('a paused run is cancelled, and says why', async () => {
    const { agent, say } = agUiAt(await desk(ONE_STEP))
    const events: object[] = []
    agent.subscribe({ onEvent: ({ event }) => void events.push(event) })
    await say('find')
    expect(events.slice(-2)).toMatchObject([
      { name: 'turnwise.paused', value: { reason: 'step_limit' } },
      { outcome: { type: 'cancelled' } },
    ])
  })

  test('an action that is sent back is a new interrupt, and an old answer approves nothing', async () => {
    const server = await desk()
    const { agent, say } = agUiAt(server, ANNIKA)
    const approving = (interruptId = '') => [{ interruptId, status: 'resolved' as const, payload: { approved: true } }]
    await say('reprice')
    const first = agent.pendingInterrupts[0]?.id
    server.price.text = '12'
    await agent.runAgent({ resume: approving(first) })
    expect(agent.pendingInterrupts).toMatchObject([{ metadata: { preview: { text: '12' }, sentBack: 'changed' } }])

    const other = agUiAt(server, ANNIKA).agent
    await other.runAgent({ resume: approving(first) })
    expect([server.ran, other.pendingInterrupts.length]).toEqual([[], 1])
    await agent.runAgent({ resume: approving(agent.pendingInterrupts[0]?.id) })
    expect(server.ran).toEqual(['reprice 1'])
  })

  test('a file source is dropped, and the thread goes on', async () => {
    const server = await desk()
    const pat = agUiAt(server)
    const file = { type: 'document', source: { type: 'file', value: 'file-abc' } } as const
    const refusals: unknown[] = []
    pat.agent.subscribe({ onCustomEvent: ({ event }) => void refusals.push(event.value.messageId) })
    for (const [id, content] of Object.entries({
      a: [file],
      b: [{ type: 'text', text: 'look' } as const, file],
      c: [file],
    })) {
      pat.agent.addMessage({ id, role: 'user', content })
      await pat.listen()
    }
    await pat.say('hello')
    expect([pat.errors, refusals, server.steps.map(({ text }) => text)]).toEqual([[], ['a', 'c'], ['look', 'hello']])
    expect((await server.view()).messages.flatMap(({ attachments }) => attachments)).toEqual([])
  })
})
