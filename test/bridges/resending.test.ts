import { HttpAgent } from '@ag-ui/client'
import { Chat } from '@ai-sdk/react'
import { DefaultChatTransport } from 'ai'
import { describe, expect, test } from 'vitest'
import { type Shop, shop } from './shop.ts'

/** A connection that a test can take down. */
function line({ token }: Shop) {
  const self = {
    isDown: false,
    headers: { authorization: `Bearer ${token}` },
    fetch: (...request: Parameters<typeof fetch>) =>
      self.isDown ? Promise.reject(new TypeError('Failed to fetch')) : fetch(...request),
  }
  return self
}

function useChat(server: Shop) {
  const connection = line(server)
  const chat = new Chat({
    id: 's',
    transport: new DefaultChatTransport({ api: `${server.url}/v1/chat`, ...connection }),
  })
  return {
    connection,
    say: (text: string) => chat.sendMessage({ text }),
    retry: () => chat.regenerate(),
    held: () => JSON.stringify(chat.messages),
  }
}

function agUi(server: Shop) {
  const connection = line(server)
  const agent = new HttpAgent({ url: `${server.url}/v1/ag-ui`, threadId: 's', ...connection })
  const retry = () => agent.runAgent().catch(() => {})
  return {
    connection,
    say(content: string) {
      agent.addMessage({ id: crypto.randomUUID(), role: 'user', content })
      return retry()
    },
    retry,
    held: () => JSON.stringify(agent.messages),
  }
}

const windowsOf = async (server: Shop) => (await server.view()).notices.filter(({ kind }) => kind === 'undo').length

describe.each([
  ['useChat', useChat],
  ['AG-UI', agUi],
])('%s', (_, connect) => {
  /** The client fails to send `text`. Only then does the agent hear `prompt`, from another tab. */
  async function afterFailing(text: string, prompt: string) {
    const server = await shop()
    const client = connect(server)
    await client.say('hello')
    client.connection.isDown = true
    await client.say(text)
    client.connection.isDown = false
    await server.runtime.send('s', { text: prompt })
    await expect.poll(async () => (await server.view()).turns[1]?.steps[0]?.state).toBe('done')
    return { server, client }
  }

  test.each([
    ['yes', 'a retry'],
    ['that would be perfect', 'a retry'],
    ['yes', 'yes'],
    ['yes', 'what is the weather in Paris?'],
  ])('an unsent %j that comes with %j ends no undo window, and reaches the agent', async (text, next) => {
    const { server, client } = await afterFailing(text, 'undoable')
    void (next === 'a retry' ? client.retry() : client.say(next))
    await expect.poll(server.received).toBe(next === 'a retry' ? 3 : 4)
    await expect.poll(async () => (await server.view()).actions[0]?.state).not.toBe('held')
    expect((await server.view()).actions).toMatchObject([{ state: 'undo_window' }])

    await server.runtime.approve('s', (await server.view()).actions[0]?.id ?? '')
    await expect.poll(() => server.steps.at(-1)?.text).toContain(text)
  })

  test('an unsent objection still changes the plan', async () => {
    const { server, client } = await afterFailing('no, the other order instead', 'undoable')
    await client.retry()

    expect((await server.view()).actions).toMatchObject([{ state: 'superseded' }])
  })

  test('an unsent letter answers no later question', async () => {
    const { server, client } = await afterFailing('b', 'ask')
    await client.retry()

    expect((await server.view()).questions).toMatchObject([{ state: 'open' }])
    expect(server.steps.at(-1)?.text).toBe('b')
  })

  test('an unsent letter is no answer to a question that streamed in after it', async () => {
    const server = await shop({ batch: { window: '1h', maxWait: '1h' } })
    const client = connect(server)
    const first = client.say('ask')
    await expect.poll(server.received).toBe(1)
    client.connection.isDown = true
    await client.say('b')
    client.connection.isDown = false
    await server.runtime.release('s', (await server.view()).messages[0]?.id ?? '')
    await first
    void client.say('hello?')
    await expect.poll(async () => (await server.view()).messages.at(-1)?.text).toBe('hello?')

    expect((await server.view()).questions).toMatchObject([{ state: 'open' }])
  })

  test('a yes to a notice that the client shows runs the action at once', async () => {
    const server = await shop()
    const client = connect(server)
    void client.say('undoable')
    await expect.poll(client.held).toContain('Okay, I plan to')
    await client.say('yes')

    expect((await server.view()).actions).toMatchObject([{ state: 'done', passed: { via: 'assent' } }])
  })

  test('the same notice in an earlier turn does not count as seen', async () => {
    const server = await shop()
    const client = connect(server)
    void client.say('undoable')
    await expect.poll(client.held).toContain('Okay, I plan to')
    await client.say('yes')
    await server.runtime.send('s', { text: 'undoable' })
    await expect.poll(() => windowsOf(server)).toBe(2)
    void client.say('yes')

    await expect.poll(() => windowsOf(server)).toBe(3)
    expect(server.ran).toEqual(['cancel 1'])
  })
})

test('a client that sends only its newest message can still say yes', async () => {
  const server = await shop()
  await server.runtime.send('s', { text: 'undoable' })
  await expect.poll(() => windowsOf(server)).toBe(1)
  await useChat(server).say('yes')

  expect(server.ran).toEqual(['cancel 1'])
})
