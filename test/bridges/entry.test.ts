import { describe, expect, test } from 'vitest'
import { LONG_BATCH } from './shop.ts'
import { CLIENTS, desk, OTHER_PAT, PAT, useChatAt } from './shop-people.ts'

describe.each(CLIENTS)('%s', (_, connect) => {
  test("a first message opens the customer's session, which a namesake cannot enter", async () => {
    const server = await desk()
    await connect(server).say('hello')
    const other = connect(server, OTHER_PAT)
    await other.say('mine now')

    expect(await server.view()).toMatchObject({ owner: { id: PAT.id }, messages: [{ text: 'hello' }] })
    expect(other.errors).toEqual([expect.stringContaining('You may not enter this session.')])
  })

  test.each([
    ['an empty message', '  ', {}, 'needs text or an attachment'],
    ['a long one', 'far too long a message', {}, '10 bytes at most'],
    ['an author', 'hi', { author: 'Kim' }, 'set the author'],
    ['an internal note', 'hi', { internal: true }, 'leave an internal note'],
    ['a wrong option', 'hi', { now: 'yes' }, 'now'],
  ])('%s is refused, and opens no session', async (_, text, options, cause) => {
    const server = await desk({ limits: { textBytes: 10 } })
    const pat = connect(server)
    await pat.say(text, { options })

    expect(pat.errors).toEqual([expect.stringContaining(cause)])
    expect((await server.runtime.list()).sessions).toEqual([])
  })

  test("a customer's refused internal note does not block their next message", async () => {
    const server = await desk()
    const pat = connect(server)
    await pat.say('hello')
    await pat.say('psst', { metadata: { internal: true } })
    await pat.say('again')

    expect(pat.errors).toEqual([expect.stringContaining('leave an internal note')])
    expect(server.steps.map(({ text }) => text)).toEqual(['hello', 'again'])
  })

  test('reading a new chat opens no session', async () => {
    const server = await desk()
    const pat = connect(server)
    await pat.restore()

    expect([pat.lines(), pat.errors, (await server.runtime.list()).sessions]).toEqual([[], [], []])
  })
})

test('an approval opens no session', async () => {
  const server = await desk()
  const parts = [{ type: 'tool-refund', state: 'approval-responded', approval: { id: 'a', approved: true } }]
  const resume = [{ interruptId: 'a', status: 'resolved', payload: { approved: true } }]
  const answers = await Promise.all([
    server.ask(PAT, '/chat', { id: 's', messages: [{ id: 'm', role: 'assistant', parts }] }),
    server.ask(PAT, '/ag-ui', { threadId: 's', runId: 'r', messages: [], resume }),
  ])

  expect(answers.map(({ status }) => status)).toEqual([404, 404])
  expect((await server.runtime.list()).sessions).toEqual([])
})

test("a second Pat resumes to their own waiting message, and not to the first one's", async () => {
  const server = await desk(LONG_BATCH, true)
  await server.runtime.send('s', { text: 'hello', now: true }, PAT)
  await server.runtime.settled('s')
  const { id } = await server.runtime.send('s', { text: 'me too' }, OTHER_PAT)
  expect((await server.ask(PAT, '/chat/s/stream')).status).toBe(204)
  const second = useChatAt(server, OTHER_PAT)
  const restored = second.restore()
  await expect.poll(second.isBusy).toBe(true)
  await Promise.all([server.runtime.release('s', id, {}, OTHER_PAT), restored])

  expect(second.lines().at(-1)).toBe('assistant: Heard: me too')
})

test.each([
  ['/chat', { id: 'other', messages: [{ id: 'm', role: 'user', parts: [{ type: 'text', text: 'hi' }] }] }],
  ['/ag-ui', { threadId: 'other', runId: 'r', messages: [] }],
])("%s tells the holder of a participant's token which id to use", async (path, body) => {
  const server = await desk()
  const answer = await server.request('POST', path, body, await server.participant())

  expect([answer.status, answer.body.error.message]).toEqual([403, expect.stringContaining('as the id of the chat')])
})
