import { validateUIMessages } from 'ai'
import { describe, expect, test } from 'vitest'
import { LONG_BATCH } from './shop.ts'
import { ANNIKA, CLIENTS, type Desk, desk, PAT, useChatAt } from './shop-people.ts'

const JOINED = 'assistant: Annika has joined, and is answering in place of the agent.'
const LEFT = 'assistant: Annika has left, and the agent is answering again.'
const HELLO = ['user: hello', 'assistant: Heard: hello']

const takeOver = ({ runtime }: Desk) => runtime.takeOver('s', {}, ANNIKA)
const write = ({ runtime }: Desk, text: string, internal?: boolean) => runtime.send('s', { text, internal }, ANNIKA)
const textsFor = async ({ runtime }: Desk) => (await runtime.view('s', {}, PAT)).messages.map(({ text }) => text)

describe.each(CLIENTS)('%s', (_, connect) => {
  async function greeted(config?: Parameters<typeof desk>[0]) {
    const server = await desk(config)
    const pat = connect(server)
    await pat.say('hello')
    return { server, pat }
  }

  test('a take-over replaces the half-written reply with its notice, and ends the stream', async () => {
    const server = await desk()
    const pat = connect(server)
    const reply = pat.say('slow')
    await expect.poll(pat.lines).toContain('assistant: First half')
    await Promise.all([takeOver(server), reply])
    expect(pat.lines()).toEqual(['user: slow', JOINED])

    await pat.listen()
    expect([pat.isBusy(), pat.errors, ...pat.lines()]).toEqual([false, [], 'user: slow', JOINED])
  })

  test('a take-over ends a stream that waits for an approval, or for a batch', async () => {
    const server = await desk(LONG_BATCH)
    const pat = connect(server)
    const first = pat.say('refund', { options: { now: true } })
    await expect.poll(pat.actions).toEqual(['awaiting_approval'])
    const second = pat.say('hello?')
    await expect.poll(server.received).toBe(2)
    await Promise.all([takeOver(server), first, second])

    expect(pat.actions()).toEqual(['cancelled'])
    expect(pat.held().match(/has joined/g)).toHaveLength(1)
  })

  test('a message that is still in its batch gets the notice', async () => {
    const server = await desk(LONG_BATCH)
    const pat = connect(server)
    const sent = pat.say('hello')
    await expect.poll(server.received).toBe(1)
    await Promise.all([takeOver(server), sent])

    expect(pat.lines()).toEqual(['user: hello', JOINED])
  })

  test('both write several messages, no request stays open, and a reload shows the same', async () => {
    const { server, pat } = await greeted()
    await takeOver(server)
    await write(server, 'I am here.')
    await write(server, 'Check for fraud', true)
    await write(server, 'Which order?')
    await pat.listen()
    await pat.say('1001')
    await pat.say('stop')
    expect(pat.isBusy()).toBe(false)
    await write(server, 'Sorted.')
    await server.runtime.giveBack('s', ANNIKA)
    await pat.listen()
    await pat.listen()
    await pat.say('thanks')

    const thread = [
      ...HELLO,
      JOINED,
      'assistant: Annika (staff): I am here.',
      'assistant: Annika (staff): Which order?',
      'user: 1001',
      'user: stop',
      'assistant: Annika (staff): Sorted.',
      LEFT,
      'user: thanks',
      'assistant: Heard: thanks',
    ]
    const reloaded = connect(server)
    await reloaded.restore()
    for (const client of [pat, reloaded]) {
      expect(client.lines()).toEqual(thread)
      expect(client.authors()).toEqual(['Annika', 'Annika', 'Annika'])
      expect(client.held()).not.toContain('fraud')
    }
    await reloaded.say('bye')
    expect(server.steps.map(({ text }) => text)).toEqual(['hello', 'thanks', 'bye'])
    expect([await server.received(), pat.errors, reloaded.errors]).toEqual([9, [], []])
  })

  test('a client that never listens gets what it missed with its next message, once', async () => {
    const { server, pat } = await greeted()
    await takeOver(server)
    await write(server, 'I am here.')
    await pat.say('anybody?')
    await write(server, 'Sorted.')
    await server.runtime.giveBack('s', ANNIKA)
    await pat.say('thanks')
    await pat.say('bye')

    expect(pat.lines().slice(2)).toEqual([
      'user: anybody?',
      JOINED,
      'assistant: Annika (staff): I am here.',
      'user: thanks',
      'assistant: Annika (staff): Sorted.',
      LEFT,
      'assistant: Heard: thanks',
      'user: bye',
      'assistant: Heard: bye',
    ])
    expect(pat.authors()).toEqual(['Annika', 'Annika'])
  })

  test('an operator can write first, with a file', async () => {
    const server = await desk()
    await server.runtime.create({ id: 's' }, PAT)
    await takeOver(server)
    const attachments = [{ url: 'data:image/png;base64,AAAA', mediaType: 'image/png' }]
    await server.runtime.send('s', { text: 'Your label.', attachments }, ANNIKA)
    const pat = connect(server)
    await pat.listen()

    expect(pat.lines()).toEqual([JOINED, 'assistant: Annika (staff): Your label.'])
    expect(pat.held()).toMatch(/"url":"\/v1\/sessions\/s\/messages\//)
  })

  test("an operator's message to the agent is not the customer's own, and its reply comes too", async () => {
    const { server, pat } = await greeted()
    await write(server, 'be brief')
    await server.runtime.settled('s')
    await pat.listen()

    expect(pat.lines()).toEqual([...HELLO, 'assistant: Annika (staff): be brief', 'assistant: Heard: be brief'])
  })

  test('a request for a person is shown without its reason, and so is its refusal', async () => {
    const server = await desk()
    const pat = connect(server)
    await pat.say('human')
    await server.runtime.giveBack('s', ANNIKA)
    await pat.listen()

    expect(pat.lines()).toEqual([
      'user: human',
      'assistant: I have asked a member of staff to join this conversation.',
      'assistant: Nobody can join this conversation just now.',
    ])
    expect(pat.held()).not.toContain('angry')
  })

  test.each(['listening', 'the next message'])('the reply to an answer from staff comes by %s', async (way) => {
    const server = await desk()
    const pat = connect(server)
    await pat.say('staff')
    expect(pat.lines()).toEqual(['user: staff', 'assistant: I have asked a member of staff.'])
    await server.runtime.answer('s', (await server.view()).questions[0]?.id ?? '', { choice: 'B' }, ANNIKA)
    await server.runtime.settled('s')
    await (way === 'listening' ? pat.listen() : pat.say('well?'))

    expect(pat.lines().filter((line) => line === 'assistant: You chose No.')).toHaveLength(1)
    expect(pat.held()).not.toContain('fraud')
  })

  test('an operator reads the customer by name, and internal notes as such', async () => {
    const { server, pat } = await greeted()
    await takeOver(server)
    const annika = connect(server, ANNIKA)
    await annika.restore()
    await annika.say('Check for fraud', { options: { internal: true } })
    await annika.say('Second offence', { metadata: { internal: true } })
    await annika.say('Hello')
    await pat.say('Hi')
    await annika.listen()

    const reloaded = connect(server, ANNIKA)
    await reloaded.restore()
    for (const client of [annika, reloaded])
      expect(client.lines().slice(3)).toEqual([
        'assistant: Internal note from Annika: Check for fraud',
        'assistant: Internal note from Annika: Second offence',
        'user: Hello',
        'assistant: Pat: Hi',
      ])
    expect(await textsFor(server)).toEqual(['hello', 'Hello', 'Hi'])
  })

  test.each([
    ['its request', { options: { internal: true } }, []],
    ['its metadata', { metadata: { internal: true } }, ['Check for fraud']],
  ])('a note that is marked in %s, and fails to go, never reaches the customer', async (_, mark, notes) => {
    const { server } = await greeted()
    await takeOver(server)
    const annika = connect(server, ANNIKA)
    await annika.restore()
    annika.line.isDown = true
    await annika.say('Check for fraud', mark)
    annika.line.isDown = false
    await annika.say('Hello')

    expect(await textsFor(server)).toEqual(['hello', 'Hello'])
    const { messages } = await server.view()
    expect(messages.filter(({ control }) => control === 'internal').map(({ text }) => text)).toEqual(notes)
  })
})

describe('useChat', () => {
  test('a client that was away loses the half-written reply too', async () => {
    const server = await desk()
    await server.runtime.send('s', { text: 'slow' }, PAT)
    const away = useChatAt(server)
    void away.restore()
    await expect.poll(away.lines).toContain('assistant: First half')
    await away.chat.stop()
    await takeOver(server)
    await away.listen()

    expect(away.lines()).toEqual(['user: slow', JOINED])
  })

  test("a person's message is valid, and has their name in its metadata", async () => {
    const server = await desk()
    const pat = useChatAt(server)
    await pat.say('hello')
    await takeOver(server)
    await write(server, 'I am here.')
    await pat.listen()

    expect(pat.chat.messages.at(-1)).toMatchObject({
      metadata: { state: 'done', author: 'Annika', role: 'operator' },
      parts: [
        { text: 'Annika (staff): ', providerMetadata: { turnwise: { kind: 'speaker' } } },
        { text: 'I am here.' },
      ],
    })
    await validateUIMessages(pat.chat)
  })

  test('regenerate does not send a failed note as an ordinary message', async () => {
    const server = await desk()
    await useChatAt(server).say('hello')
    const annika = useChatAt(server, ANNIKA)
    annika.line.isDown = true
    await annika.say('Check for fraud', { options: { internal: true } })
    annika.line.isDown = false
    await annika.chat.regenerate()

    expect(annika.errors.at(-1)).toContain('may have been meant as an internal note')
    expect(await server.received()).toBe(1)
  })

  test('a failure stays in sight when listening clears the error, and can still be retried', async () => {
    const pat = useChatAt(await desk())
    await pat.say('flaky')
    expect([pat.chat.status, ...pat.lines()]).toEqual(['error', 'user: flaky', 'assistant: Half a'])
    await pat.listen()
    expect([pat.chat.status, pat.lines()[1]]).toEqual([
      'ready',
      'assistant: Half a Something went wrong, and this reply could not be finished.',
    ])
    await pat.chat.regenerate()

    expect(pat.lines()).toEqual(['user: flaky', 'assistant: Heard: flaky'])
  })

  test('a resumed stream that sees the reply fail ends in an error', async () => {
    const server = await desk(LONG_BATCH)
    const { id } = await server.runtime.send('s', { text: 'broken' }, PAT)
    const pat = useChatAt(server)
    const restored = pat.restore()
    await expect.poll(pat.isBusy).toBe(true)
    await Promise.all([server.runtime.release('s', id, {}, PAT), restored])

    expect(pat.errors).toEqual(['Something went wrong, and this reply could not be finished.'])
  })
})
