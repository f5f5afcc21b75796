// A stock chat client sends every file of the conversation again with each message.
import { HttpAgent } from '@ag-ui/client'
import { Chat } from '@ai-sdk/react'
import { DefaultChatTransport, type UIMessage } from 'ai'
import { describe, expect, test, vi } from 'vitest'
import { memoryStore } from '../../src/testing/index.ts'
import { TOKEN, testServer } from '../support/server.ts'
import { listener, photo, sha256 } from './support.ts'

const REQUEST_BYTES = 200_000
const headers = { authorization: `Bearer ${TOKEN}` }
const numbers = (count: number) => Array.from({ length: count }, (_, index) => index + 1)
const photoOf = (n: number, bytes = 90_000) => photo(`${n}.jpg`, bytes)

function filePart(n: number, bytes?: number) {
  const { url, mediaType, name } = photoOf(n, bytes).attachment
  return { type: 'file' as const, url, mediaType, filename: name }
}
const said = (n: number, bytes?: number): UIMessage => ({ id: `m${n}`, role: 'user', parts: [filePart(n, bytes)] })

async function chatServer(limits = {}, store = memoryStore()) {
  const { agent, heard } = listener()
  const config = { batch: { window: '0s' }, limits: { requestBytes: REQUEST_BYTES, ...limits } }
  const server = await testServer({ agent, config, store })
  const refusals: { messageId: string; reason: string }[] = []
  const transport = new DefaultChatTransport({ api: `${server.url}/v1/chat`, headers })
  const chatWith = (messages: UIMessage[] = []) =>
    new Chat({ id: 's', messages, transport, onData: ({ data }) => refusals.push(data as (typeof refusals)[0]) })

  /** Posts a body of unknown length, in chunks that cut through everything. */
  async function post(text: string | Buffer, token = TOKEN) {
    const bytes = Buffer.from(text)
    const body = ReadableStream.from(
      numbers(Math.ceil(bytes.length / 997)).map((n) => bytes.subarray((n - 1) * 997, n * 997)),
    )
    const init = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body, duplex: 'half' as const }
    const response = await server.server.fetch(new Request('http://localhost/v1/chat', init))
    return { status: response.status, text: await response.text() }
  }
  const heardFiles = () => heard.flatMap(({ attachments }) => attachments.map(({ url }) => sha256(url)))
  return { ...server, heard, heardFiles, refusals, chatWith, post }
}
const filesOf = (list: number[]) => list.map((n) => sha256(filePart(n).url))

describe('useChat', () => {
  test('sends fifty photos, one at a time, and then a text', async () => {
    const { chatWith, heard, heardFiles, refusals } = await chatServer()
    const chat = chatWith()
    for (const n of numbers(50)) await chat.sendMessage({ text: `photo ${n}`, files: [filePart(n)] })
    await chat.sendMessage({ text: 'which is best?' })
    expect([chat.error, refusals, heard.at(-1)?.text]).toEqual([undefined, [], 'which is best?'])
    expect(heardFiles()).toEqual(filesOf(numbers(50)))
  })

  test('is restored with addresses, and goes on from there', async () => {
    const { chatWith, request, url, heard } = await chatServer()
    await chatWith().sendMessage({ files: [filePart(1)] })
    const { messages } = (await request('GET', '/chat/s/messages')).body
    const [file] = messages[0].parts
    expect(sha256(await (await fetch(`${url}${file.url}`, { headers })).bytes())).toBe(photoOf(1).hash)
    await chatWith(messages).sendMessage({ text: 'this one again', files: [file] })
    expect(heard.map(({ attachments }) => attachments[0]?.url)).toEqual([filePart(1).url, filePart(1).url])
  })

  test('brings several photos that had failed to go', async () => {
    const { chatWith, heardFiles, refusals, runtime } = await chatServer()
    await chatWith(numbers(5).map((n) => said(n))).sendMessage({ text: 'back online' })
    await runtime.settled('s')
    expect([heardFiles(), refusals]).toEqual([filesOf(numbers(5)), []])
  })

  test('is told of those that a request has no room for, and the newest get through', async () => {
    const { chatWith, heardFiles, refusals } = await chatServer()
    await chatWith(numbers(9).map((n) => said(n))).sendMessage({ text: 'back online' })
    expect(heardFiles()).toEqual(filesOf([4, 5, 6, 7, 8, 9]))
    expect(refusals).toEqual(
      ['m1', 'm2', 'm3'].map((messageId) => ({ messageId, reason: expect.stringContaining('no room') })),
    )
  })

  test.each([300_000, 3_000_000])('is not shut out by a refused photo of %i bytes in its history', async (bytes) => {
    const { chatWith, heard, refusals } = await chatServer()
    const chat = chatWith()
    await chat.sendMessage({ files: [filePart(1, bytes)] })
    expect(chat.error?.message).toMatch(/too_large.*200000 bytes at most/)
    await chat.sendMessage({ text: 'never mind' })
    expect([chat.error, heard.map(({ text }) => text), refusals.length]).toEqual([undefined, ['never mind'], 1])
  })

  test('may have an imported past of any number of photos', async () => {
    const { chatWith, heardFiles, refusals } = await chatServer()
    const past = numbers(20).flatMap((n): UIMessage[] => [
      said(n),
      { id: `r${n}`, role: 'assistant', parts: [filePart(n)] },
    ])
    await chatWith(past).sendMessage({ files: [filePart(21)] })
    expect([heardFiles(), refusals]).toEqual([filesOf([21]), []])
  })

  test('resends as the same message a photo that is older than the turns that a request looks at', async () => {
    const { chatWith, runtime, refusals, heardFiles } = await chatServer()
    const chat = chatWith()
    for (const n of numbers(3)) await chat.sendMessage({ files: [filePart(n)] })
    for (const n of numbers(12)) await runtime.send('s', { text: `other ${n}` }).then(() => runtime.settled('s'))
    chat.messages = chat.messages.filter(({ role }) => role === 'user')
    await chat.sendMessage({ text: 'still there?' })
    expect([chat.error, refusals, heardFiles()]).toEqual([undefined, [], filesOf([1, 2, 3])])
  })
})

test('an AG-UI client sends many photos, and a snapshot gives it addresses for them', async () => {
  const { url, runtime, heardFiles } = await chatServer()
  const client = () => new HttpAgent({ url: `${url}/v1/ag-ui`, threadId: 's', headers })
  const agent = client()
  for (const n of numbers(12)) {
    const source = { value: photoOf(n).data.toString('base64'), type: 'data' as const, mimeType: 'image/jpeg' }
    agent.addMessage({ id: `m${n}`, role: 'user', content: [{ type: 'image', source }] })
    await agent.runAgent()
  }
  expect(heardFiles()).toEqual(filesOf(numbers(12)))

  await runtime.send('s', { text: 'from elsewhere' })
  for (const each of [agent, client()]) {
    await each.runAgent()
    const sources = each.messages.flatMap(({ content }) =>
      Array.isArray(content) ? content.flatMap((part) => part.source ?? []) : [],
    )
    expect(sources).toEqual(
      numbers(12).map((n) => ({
        type: 'url',
        value: `/v1/sessions/s/messages/m${n}/attachments/${photoOf(n).hash}`,
        mimeType: 'image/jpeg',
      })),
    )
  }
})

describe('a long body', () => {
  const bodyOf = (...messages: object[]) => JSON.stringify({ id: 's', messages })

  test('keeps text exactly, wherever its id and its chunks end', async () => {
    const { post, heard, heardFiles } = await chatServer()
    const text = '語 "👩‍👩‍👧" \\ \n \ud83d'.repeat(300)
    const last = { parts: [filePart(3), { type: 'text', text }], role: 'user', id: 'm3' }
    const body = JSON.stringify({ messages: [said(1), said(2), last], id: 's' }).replaceAll('/', '\\/')
    expect((await post(body)).status).toBe(200)
    expect([heard.at(-1)?.text, heardFiles()]).toEqual([text, filesOf([1, 2, 3])])
  })

  test.each([
    ['that is cut short', bodyOf(said(1), said(2)).slice(0, -2), 400, 'not JSON'],
    ['that is not UTF-8', Buffer.from([0x22, 0xff, 0x22]), 400, 'not JSON in UTF-8'],
    ['that is nested without end', '['.repeat(5000), 400, 'depth'],
    ['that is no request', '"text"', 400, 'Send the body'],
    ['of too much text', bodyOf({ ...said(1), parts: [{ type: 'text', text: 'x'.repeat(900_000) }] }), 413, '800000'],
    ['of too many values', bodyOf(...Array(100_000).fill({})), 413, '800000'],
    ['past the limit for histories', bodyOf(...numbers(20).map((n) => said(n))), 413, '2000000'],
  ])('%s is refused briefly, and nothing of it is taken', async (_, body, status, reason) => {
    const { post, runtime } = await chatServer({ historyBytes: 2_000_000 })
    const answer = await post(body)
    expect(answer).toEqual({ status, text: expect.stringContaining(reason) })
    expect([answer.text.length < 300, (await runtime.list()).sessions]).toEqual([true, []])
  })

  test('has a message looked up once, however often it names it', async () => {
    const store = memoryStore()
    const { post, runtime } = await chatServer({}, store)
    await runtime.send('s', { id: 'm1', attachments: [photoOf(1).attachment] })
    const lookUps = vi.spyOn(store, 'findMessage')
    expect((await post(bodyOf(...Array(200).fill(said(1, 1500))))).status).toBe(200)
    expect(lookUps).toHaveBeenCalledTimes(1)
  })

  test('that says it is past the limit is refused unread', async () => {
    const { server } = await chatServer()
    const init = {
      method: 'POST',
      headers: { ...headers, 'content-length': String(2 ** 30 + 1) },
      duplex: 'half' as const,
    }
    const response = await server.fetch(
      new Request('http://localhost/v1/chat', { ...init, body: new ReadableStream() }),
    )
    expect(response.status).toBe(413)
  })

  test('is refused for a participant of another session', async () => {
    const { post, runtime, server } = await chatServer()
    await runtime.create({ id: 'other' })
    const token = await server.participantToken('other', { name: 'ann' })
    expect((await post(bodyOf(said(1), said(2), said(3)), token)).status).toBe(403)
  })
})
