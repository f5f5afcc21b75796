import { Chat } from '@ai-sdk/react'
import {
  DefaultChatTransport,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  type UIMessage,
  validateUIMessages,
} from 'ai'
import { describe, expect, test } from 'vitest'
import { LONG_BATCH, type Shop, shop } from './shop.ts'

function chatWith({ url, token }: Pick<Shop, 'url' | 'token'>, messages: UIMessage[] = [], id = 's') {
  const transport = new DefaultChatTransport({ api: `${url}/v1/chat`, headers: { authorization: `Bearer ${token}` } })
  return new Chat({
    id,
    messages,
    transport,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  })
}

type Thread = { messages: UIMessage[] }
const partsOf = ({ messages }: Thread) => messages.flatMap(({ parts }) => parts)
const toolsOf = (thread: Thread) => partsOf(thread).filter(isToolUIPart)
const noticesOf = (thread: Thread) =>
  partsOf(thread).flatMap((part) => (part.type === 'text' && part.providerMetadata ? [part.text] : []))
const linesOf = ({ messages }: Thread) =>
  messages.map(
    ({ role, parts }) =>
      `${role}: ${parts.flatMap((part) => (part.type === 'text' && !part.providerMetadata ? [part.text] : [])).join(' | ')}`,
  )
const respond = (chat: Chat<UIMessage>, index: number, approved: boolean, reason?: string) =>
  chat.addToolApprovalResponse({ id: toolsOf(chat)[index]?.approval?.id ?? '', approved, reason })

describe('messages', () => {
  test('a conversation sends each message once, with its attachments', async () => {
    const server = await shop()
    const chat = chatWith(server)
    const url = 'data:image/png;base64,AAAA'
    await chat.sendMessage({ text: 'hello', files: [{ type: 'file', url, mediaType: 'image/png', filename: 'a.png' }] })
    await chat.sendMessage({ text: 'again' })

    expect(linesOf(chat)).toEqual(['user: hello', 'assistant: Heard: hello', 'user: again', 'assistant: Heard: again'])
    expect((await server.view()).messages.map(({ attachments }) => attachments)).toEqual([
      [{ url: expect.stringMatching(/^\/v1\/sessions\/s\//), mediaType: 'image/png', name: 'a.png', bytes: 3 }],
      [],
    ])
  })

  test('several quick messages give one reply, and never hold more than three connections', async () => {
    const server = await shop(LONG_BATCH)
    const chat = chatWith(server)
    const texts = ['1', '2', '3', '4', '5', '6', '7']
    let ended = 0
    const requests = texts.map((text) => chat.sendMessage({ text }).then(() => ended++))
    await expect.poll(() => ended).toBe(4)
    await Promise.all([...requests, chat.sendMessage({ text: '8' }, { body: { now: true } })])

    expect(server.steps).toHaveLength(1)
    expect(linesOf(chat).slice(7)).toEqual(['user: 8', 'assistant: Heard: 1\n2\n3\n4\n5\n6\n7\n8'])
    expect(chat.status).toBe('ready')
  })

  test('a message during a reply gets the next one', async () => {
    const server = await shop()
    const chat = chatWith(server)
    const first = chat.sendMessage({ text: 'slow' })
    await expect.poll(() => linesOf(chat)).toContain('assistant: First half')
    const second = chat.sendMessage({ text: 'next' })
    await expect.poll(server.received).toBe(2)
    server.finish()
    await Promise.all([first, second])

    expect(linesOf(chat)).toEqual([
      'user: slow',
      'assistant: First half, second half.',
      'user: next',
      'assistant: Heard: next',
    ])
  })

  test('a restart takes the stale text back', async () => {
    const chat = chatWith(await shop({ whileBusy: 'restart' }))
    const first = chat.sendMessage({ text: 'slow' })
    await expect.poll(() => linesOf(chat)).toContain('assistant: First half')
    await Promise.all([first, chat.sendMessage({ text: 'shorter' })])

    expect(linesOf(chat)).toEqual(['user: slow', 'assistant: ', 'user: shorter', 'assistant: Heard: slow\nshorter'])
  })

  test('a side question is answered in a message of its own', async () => {
    const server = await shop()
    const chat = chatWith(server)
    const first = chat.sendMessage({ text: 'slow' })
    await expect.poll(() => linesOf(chat)).toContain('assistant: First half')
    const second = chat.sendMessage({ text: 'aside' }, { body: { whileBusy: 'parallel' } })
    await expect.poll(() => linesOf(chat)).toContain('assistant: Heard: aside')
    server.finish()
    await Promise.all([first, second])

    expect(linesOf(chat)[1]).toBe('assistant: First half, second half.')
  })

  test('a question can be answered by its letter', async () => {
    const chat = chatWith(await shop())
    await chat.sendMessage({ text: 'ask' })
    await chat.sendMessage({ text: 'b' })

    expect(noticesOf(chat)).toEqual(['Which size?\n\nA) Small\n\nB) Large'])
    expect(linesOf(chat).at(-1)).toBe('assistant: You chose Large.')
  })

  test('an imported history is not sent to the agent as news', async () => {
    const server = await shop()
    const past = (['user', 'assistant'] as const).map(
      (role): UIMessage => ({ id: role, role, parts: [{ type: 'text', text: 'refund' }] }),
    )
    await chatWith(server, past).sendMessage({ text: 'hello' })

    expect(server.steps.map(({ text }) => text)).toEqual(['hello'])
  })

  test('a message can be edited until it is delivered', async () => {
    const server = await shop(LONG_BATCH)
    const chat = chatWith(server)
    const first = chat.sendMessage({ text: 'tpyo' })
    await expect.poll(server.received).toBe(1)
    const messageId = chat.messages[0]?.id ?? ''
    const edit = chat.sendMessage({ text: 'typo', messageId })
    await expect.poll(async () => (await server.view()).messages[0]?.text).toBe('typo')
    await server.runtime.release('s', messageId)
    await Promise.all([first, edit])
    expect(linesOf(chat)).toEqual(['user: typo', 'assistant: Heard: typo'])

    await chat.sendMessage({ text: 'late', messageId })
    expect(chat.error?.message).toContain('wrong_state')
  })
})

describe('gates', () => {
  test('an approval runs the action once, and the same message goes on', async () => {
    const server = await shop()
    const chat = chatWith(server)
    await chat.sendMessage({ text: 'refund' })
    expect(toolsOf(chat)).toMatchObject([{ type: 'tool-refund', state: 'approval-requested', input: { order: 1 } }])
    expect(server.ran).toEqual([])
    await respond(chat, 0, true)

    await expect
      .poll(() => [chat.status, ...linesOf(chat)])
      .toEqual(['ready', 'user: refund', 'assistant: On it. | Result: done.'])
    expect(toolsOf(chat)).toMatchObject([{ state: 'output-available', output: { secret: 'receipt-1' } }])
    expect(server.ran).toEqual(['refund 1'])
    expect(noticesOf(chat)).toEqual([])
    await validateUIMessages(chat)
  })

  test('each of two approvals has its own answer, and a rejection gives its reason', async () => {
    const server = await shop()
    const chat = chatWith(server)
    await chat.sendMessage({ text: 'both' })
    await respond(chat, 0, true)
    await respond(chat, 1, false, 'too much')

    await expect
      .poll(() => linesOf(chat).at(-1))
      .toBe('assistant: On it. | Result: done,done,rejected because too much.')
    expect(server.ran).toEqual(['refund 1', 'find 1'])
    expect(
      toolsOf(chat)
        .map(({ state }) => state)
        .sort(),
    ).toEqual(['output-available', 'output-available', 'output-denied'])
  })

  test('a stale approval shows the rejection that stands', async () => {
    const server = await shop()
    const chat = chatWith(server)
    await chat.sendMessage({ text: 'refund' })
    await server.runtime.reject('s', toolsOf(chat)[0]?.toolCallId ?? '')
    await respond(chat, 0, true)

    await expect.poll(() => toolsOf(chat)).toMatchObject([{ state: 'output-denied' }])
    expect(server.ran).toEqual([])
  })

  test('a typed code approves', async () => {
    const server = await shop()
    const chat = chatWith(server)
    await chat.sendMessage({ text: 'refund' })
    await chat.sendMessage({ text: /approve \d{4}/.exec(noticesOf(chat).join())?.[0] ?? '' })

    expect(linesOf(chat)[1]).toBe('assistant: On it. | Result: done.')
    expect(chat.messages).toHaveLength(3)
  })

  test('an undo window is announced as text, and a correction is answered below it', async () => {
    const server = await shop()
    const chat = chatWith(server)
    const first = chat.sendMessage({ text: 'undoable' })
    await expect.poll(() => noticesOf(chat).join()).toContain('Okay, I plan to: cancel an order.')
    expect(partsOf(chat)).toContainEqual(
      expect.objectContaining({
        type: 'data-action',
        data: expect.objectContaining({ state: 'undo_window', dueAt: expect.any(String) }),
      }),
    )
    await Promise.all([first, chat.sendMessage({ text: 'no, the other order instead' })])

    expect(linesOf(chat).slice(2)).toEqual([
      'user: no, the other order instead',
      'assistant: Heard: no, the other order instead',
    ])
    expect(toolsOf(chat)).toMatchObject([{ state: 'output-error', errorText: expect.stringContaining('superseded') }])
    expect(server.ran).toEqual([])
  })
})

describe('stopping and resuming', () => {
  test.each(['the control', 'a message'])('%s stops the agent, and the text stays', async (way) => {
    const server = await shop()
    const chat = chatWith(server)
    const reply = chat.sendMessage({ text: 'slow' })
    await expect.poll(() => linesOf(chat)).toContain('assistant: First half')
    await (way === 'a message' ? chat.sendMessage({ text: 'stop' }) : server.request('POST', '/sessions/s/stop'))
    await reply

    expect(server.steps[0]?.signal.aborted).toBe(true)
    expect(linesOf(chat).filter((line) => line.startsWith('assistant'))).toEqual(['assistant: First half'])
    expect(noticesOf(chat)).toEqual(['Stopped.'])
  })

  test('a closed connection is no stop, and every tab resumes to the same text', async () => {
    const server = await shop()
    const chat = chatWith(server)
    const sent = chat.sendMessage({ text: 'slow' })
    await expect.poll(() => linesOf(chat)).toContain('assistant: First half')
    await Promise.all([chat.stop(), sent])
    const other = chatWith(server, (await server.request('GET', '/chat/s/messages')).body.messages)
    const resumed = [chat.resumeStream(), other.resumeStream()]
    await expect.poll(() => [chat.status, other.status]).toEqual(['streaming', 'streaming'])
    server.finish()
    await Promise.all(resumed)

    const { body: stored } = await server.request('GET', '/chat/s/messages')
    expect(linesOf(stored)).toEqual(['user: slow', 'assistant: First half, second half.'])
    expect(chat.messages[1]).toEqual(stored.messages[1])
    expect(other.messages[1]).toEqual(stored.messages[1])
    expect(server.steps.map(({ signal }) => signal.aborted)).toEqual([false])
    expect((await server.request('GET', '/chat/s/stream')).status).toBe(204)
    expect((await server.request('GET', '/chat/unknown/stream')).status).toBe(204)
  })

  test('a failure is an error with its cause, and regenerate retries', async () => {
    const chat = chatWith(await shop())
    await chat.sendMessage({ text: 'flaky' })
    expect(chat.error?.message).toBe('The agent failed: the database password is wrong')
    await chat.regenerate()

    expect([chat.status, ...linesOf(chat)]).toEqual(['ready', 'user: flaky', 'assistant: Heard: flaky'])
  })

  test('a shutdown is not taken for the end of the reply', async () => {
    const server = await shop()
    const chat = chatWith(server)
    const sent = chat.sendMessage({ text: 'slow' })
    await expect.poll(() => linesOf(chat)).toContain('assistant: First half')
    await Promise.all([server.close(), sent])

    expect(chat.status).toBe('error')
  })
})

describe('a participant', () => {
  test('waits for the operator, and sees no code, arguments or output', async () => {
    const server = await shop()
    const token = await server.participant()
    const chat = chatWith({ ...server, token })
    const reply = chat.sendMessage({ text: 'refund' })
    await expect.poll(() => noticesOf(chat)).toEqual(["This needs an operator's approval: refund an order"])
    const { id = '', code } = (await server.view()).actions[0] ?? {}
    const parts = [{ type: 'tool-refund', state: 'approval-responded', approval: { id, approved: true } }]
    expect(
      (await server.request('POST', '/chat', { id: 's', messages: [{ id: 'm', role: 'assistant', parts }] }, token))
        .status,
    ).toBe(403)
    await server.runtime.approve('s', id)
    await reply

    expect(linesOf(chat).at(-1)).toBe('assistant: On it. | Result: done.')
    const seen = JSON.stringify([
      chat.messages,
      (await server.request('GET', '/chat/s/messages', undefined, token)).body,
    ])
    expect(seen).not.toMatch(new RegExp(`approve ${code}|receipt-1|came broken|"order"`))
  })

  test('sees neither thoughts nor the cause of a failure', async () => {
    const server = await shop()
    const chat = chatWith({ ...server, token: await server.participant() })
    await chat.sendMessage({ text: 'flaky' })
    expect(chat.error?.message).toBe('Something went wrong, and this reply could not be finished.')
    server.finish()
    await chat.sendMessage({ text: 'slow' })

    expect(linesOf(chat).at(-1)).toBe('assistant: First half, second half.')
    expect(JSON.stringify(chat.messages)).not.toMatch(/private thought|password/)
  })

  test('reaches no other session and speaks as nobody else', async () => {
    const server = await shop()
    const token = await server.participant()
    const messages = [{ id: 'm', role: 'user', parts: [{ type: 'text', text: 'hi' }] }]
    const answers = await Promise.all([
      server.request('POST', '/chat', { id: 'other', messages }, token),
      server.request('POST', '/chat', { id: 's', messages, author: 'operator' }, token),
      server.request('GET', '/chat/other/stream', undefined, token),
      server.request('GET', '/chat/other/messages', undefined, token),
      server.request('POST', '/chat', { id: 's', messages }, 'wrong'),
    ])
    expect(answers.map(({ status }) => status)).toEqual([403, 403, 403, 403, 401])
  })
})

describe('bad input', () => {
  test.each([
    [{}, "Send the body that the AI SDK's useChat sends (id: "],
    [{ id: 's', messages: [{ id: 'm', role: 'user', content: 'old format' }] }, 'messages[0].parts'],
    [{ id: 's', messages: [{ id: 'm', role: 'user', parts: [{ type: 'text', text: 3 }] }] }, 'A text part: text'],
    [{ id: 's', messages: [{ id: 'm', role: 'user', parts: [] }] }, 'needs text or an attachment'],
  ])('%j is refused in one line', async (body, cause) => {
    const answer = await (await shop()).request('POST', '/chat', body)
    expect(answer.status).toBe(400)
    expect(answer.body.error.message).toContain(cause)
    expect(answer.body.error.message).not.toContain('\n')
  })

  test('an answer to an approval that the session never had does not block later messages', async () => {
    const approval = { id: 'gone', approved: true }
    const part = { type: 'tool-refund', toolCallId: 'gone', state: 'approval-responded', input: {}, approval } as const
    const chat = chatWith(await shop(), [{ id: 'old', role: 'assistant', parts: [part] }])
    await chat.sendMessage({ text: 'hello' })

    expect(linesOf(chat).at(-1)).toBe('assistant: Heard: hello')
  })

  test('a refused message does not block the next', async () => {
    const chat = chatWith(await shop({ limits: { textBytes: 10 } }))
    await chat.sendMessage({ text: 'far too long a message' })
    expect(chat.error?.message).toContain('10 bytes at most')
    await chat.sendMessage({ text: 'short' })

    expect(linesOf(chat).at(-1)).toBe('assistant: Heard: short')
  })
})
