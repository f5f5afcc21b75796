import { describe, expect, test } from 'vitest'
import { createRuntime, defineAgent, type Message, type Step, type Store, type ToolContext } from '../../src/index.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { emptyView, reduceView } from '../../src/view/reduce.ts'
import { testRuntime } from '../support/runtime.ts'
import { listener, photo, sha256 } from './support.ts'

const cat = photo('cat.jpg')
const dog = photo('dog.jpg')
const given = ({ attachment, data }: typeof cat) => ({ ...attachment, bytes: data.length })

async function session(options: Partial<Parameters<typeof testRuntime>[0]> = {}) {
  const { agent, heard } = listener()
  const parts = await testRuntime({ agent, ...options })
  async function say(id: string, ...attachments: Message['attachments']) {
    const receipt = await parts.runtime.send('s', { id, text: id, attachments, now: true })
    await parts.clock.settle()
    return receipt
  }
  const shown = async (id: string) =>
    (await parts.runtime.view('s')).messages.find((message) => message.id === id)?.attachments ?? []
  return { ...parts, heard, say, shown }
}

/** A store whose reading of contents can be made to wait, or to fail. */
function slowStore() {
  const inner = memoryStore()
  const control = { gate: Promise.resolve(), failures: 0 }
  const store: Store = {
    ...inner,
    async readContent(...address) {
      await control.gate
      if (control.failures-- > 0) throw new Error('connection lost')
      return inner.readContent(...address)
    },
  }
  return { store, control }
}

describe('sending', () => {
  test('the log has a reference without the session, the view an address, and the agent the content', async () => {
    const { runtime, say, shown, heard } = await session()
    const link = { url: 'https://example.com/a.png', mediaType: 'image/png' }
    await say('m/1', cat.attachment, link)

    const log = await runtime.log('s')
    expect(log.find(({ type }) => type === 'message_received')).toMatchObject({
      attachments: [{ ...given(cat), url: `attachment:${cat.hash}` }, link],
    })
    const address = { ...given(cat), url: `/v1/sessions/s/messages/m%2F1/attachments/${cat.hash}` }
    expect(await shown('m/1')).toEqual([address, link])
    expect(reduceView(emptyView('s'), log).messages[0]?.attachments).toEqual([address, link])
    expect(heard[0]?.attachments).toEqual([given(cat), link])
    for (const url of [address.url, `attachment:${cat.hash}`])
      expect(sha256(await runtime.readAttachment('s', 'm/1', { url }))).toBe(cat.hash)
    await expect(runtime.readAttachment('s', 'm/1', link)).rejects.toMatchObject({ code: 'invalid_input' })
  })

  test('a message that was held before the window has addresses, also once it is released', async () => {
    const { runtime, say } = await session()
    await runtime.send('s', { id: 'held', attachments: [cat.attachment] })
    await runtime.stop('s')
    for (const id of ['a', 'b', 'c']) await say(id)
    const view = await runtime.view('s', { turns: 1 })
    const expected = { id: 'held', attachments: [{ url: `/v1/sessions/s/messages/held/attachments/${cat.hash}` }] }
    expect(view.messages[0]).toMatchObject(expected)
    await runtime.release('s', 'held')
    expect(reduceView(emptyView('s'), await runtime.log('s', { after: view.seq })).messages).toMatchObject([expected])
  })

  test.each([
    ['data:,a%20b%FF%zz%', [0x61, 0x20, 0x62, 0xff, 0x25, 0x7a, 0x7a, 0x25]],
    ['data:text/plain;charset=utf-8,é,', [0xc3, 0xa9, 0x2c]],
    ['DATA:x/y; BASE64,AQ\r\nID', [1, 2, 3]],
    ['data:;base64,%2B%2F8%3D', [0xfb, 0xff]],
    ['data:;base64,-_8', [0xfb, 0xff]],
    ['data:,', []],
  ])('%j keeps its bytes', async (url, bytes) => {
    const { say, heard } = await session()
    await say('m', { url, mediaType: 'a/b,c' })
    const response = await fetch(heard[0]?.attachments[0]?.url ?? '')
    expect([...new Uint8Array(await response.arrayBuffer())]).toEqual(bytes)
  })

  test.each(['data:image/png', 'data:;base64,AA*A', 'data:;base64,AA==AAAA', 'data:;base64,AAAAA'])(
    '%j is refused, since some of it would be lost',
    async (url) => {
      const { say } = await session()
      await expect(say('m', cat.attachment, { url, mediaType: 'image/png' })).rejects.toThrow(/^attachments\[1\]\.url/)
    },
  )

  test('a list that is too long is refused in one line', async () => {
    const { say } = await session()
    await expect(say('m', ...Array(30_000).fill({}))).rejects.toThrow(/^A message can have 20 .* 30000\.$/)
  })

  test('the same message is known again by its content or its address, and another is not', async () => {
    const { say, shown } = await session()
    await say('m', cat.attachment)
    expect([await say('m', cat.attachment), await say('m', ...(await shown('m')))]).toMatchObject([
      { duplicate: true },
      { duplicate: true },
    ])
    for (const other of [[{ ...cat.attachment, url: dog.attachment.url }], [{ ...cat.attachment, name: 'x' }], []])
      await expect(say('m', ...other)).rejects.toMatchObject({ code: 'id_reused' })
  })

  test("an attachment of the session's view can be sent on, with its true size", async () => {
    const { say, shown, heard } = await session()
    await say('first', cat.attachment)
    await say('second', { ...(await shown('first'))[0], name: 'again.jpg', bytes: 1 })
    expect(heard[1]?.attachments).toEqual([{ ...given(cat), name: 'again.jpg' }])
  })

  test('addresses count toward the limit for what they hold', async () => {
    const { say, shown } = await session({ config: { limits: { requestBytes: 5000 } } })
    await say('first', cat.attachment)
    const [address] = await shown('first')
    await expect(say('second', address, address, address)).rejects.toMatchObject({ code: 'too_large' })
  })

  test.each([
    `/v1/sessions/other/messages/m/attachments/${dog.hash}`,
    `/v1/sessions/s/messages/m/attachments/${dog.hash}`,
    `/v1/sessions/s/messages/%E0/attachments/${cat.hash}`,
    '/v1/sessions/s/messages/m/attachments/cat',
    `attachment:${dog.hash}`,
    'attachment:cat',
  ])('%s is refused', async (url) => {
    const { runtime, say } = await session()
    await runtime.send('other', { id: 'm', attachments: [dog.attachment] })
    await say('m', cat.attachment)
    await expect(say('forged', { ...given(dog), url })).rejects.toThrow(/view has no such address/)
  })

  test('a refused message, and one that the store fails, leave no content', async () => {
    const inner = memoryStore()
    let isFull = false
    const append: Store['append'] = (appends) => (isFull ? Promise.reject(new Error('full')) : inner.append(appends))
    const { runtime, say, store } = await session({ store: { ...inner, append } })
    await say('first')
    isFull = true
    await expect(say('m', cat.attachment)).rejects.toMatchObject({ code: 'store_failed' })
    isFull = false
    await runtime.conclude('s', { outcome: 'fixed' })
    await expect(say('m', cat.attachment)).rejects.toMatchObject({ code: 'wrong_state' })
    await runtime.reopen('s')
    expect(await store.readContent('s', cat.hash)).toBeUndefined()
  })

  test('a store that cannot keep contents is refused at the start', async () => {
    const { readContent, ...store } = memoryStore()
    await expect(createRuntime({ agent: listener().agent, store: store as Store })).rejects.toThrow(/add `readContent`/)
  })

  test('retention erases the content with its session', async () => {
    const { say, store, clock } = await session({ config: { retention: '1d' } })
    await say('m', cat.attachment)
    await clock.advance('23h')
    expect(await store.readContent('s', cat.hash)).toBeDefined()
    await clock.advance('3h')
    expect(await store.readContent('s', cat.hash)).toBeUndefined()
  })
})

describe('an agent', () => {
  /** Its steps and its tool never end, and the test acts for them. */
  function waiting(whileBusy: 'extend' | 'restart' = 'extend') {
    const steps: Step[] = []
    const runs: ToolContext[] = []
    const agent = defineAgent({
      name: 'waiting',
      whileBusy: 'extend',
      tools: { look: { gate: 'none', whileBusy, run: (_, context) => new Promise(() => runs.push(context)) } },
      step: (step) => (step.text === 'tool' ? step.propose('look') : new Promise<void>(() => steps.push(step))),
    })
    return { agent, steps, runs }
  }

  test("has small references in its history, and reads both forms, but not another session's", async () => {
    const { agent, steps } = waiting()
    const { runtime, say, shown } = await session({ agent })
    await say('m', cat.attachment)
    await runtime.send('other', { attachments: [dog.attachment] })
    const [step] = steps
    const [entry] = await step.history()
    expect(entry).toMatchObject({ attachments: await shown('m') })
    for (const attachment of [...(await shown('m')), ...step.input[0].attachments])
      expect(sha256((await step.readAttachment(attachment)) ?? '')).toBe(cat.hash)
    expect(await step.readAttachment({ url: 'https://example.com', mediaType: 'a/b' })).toBeUndefined()
    const [foreign] = (await runtime.view('other')).messages[0].attachments
    await expect(step.readAttachment(foreign)).rejects.toMatchObject({ code: 'not_found' })
  })

  test('is told of live input once its content is there, and no message overtakes it', async () => {
    const { agent, steps } = waiting()
    const { store, control } = slowStore()
    const { say, clock } = await session({ agent, store })
    await say('first')
    const taken: Message[] = []
    steps[0].onInput(() => taken.push(...steps[0].takeInput()))
    const gate = Promise.withResolvers<void>()
    control.gate = gate.promise
    await say('photo', cat.attachment)
    await say('text')
    expect([taken, steps[0].takeInput()]).toEqual([[], []])
    gate.resolve()
    await clock.settle()
    expect(taken).toMatchObject([{ id: 'photo', attachments: [given(cat)] }, { id: 'text' }])
  })

  test('can take a message that was edited after its content was read, and not one that was withdrawn', async () => {
    const { agent, steps } = waiting()
    const { runtime, say } = await session({ agent })
    await say('first')
    await say('kept', cat.attachment)
    await say('gone', dog.attachment)
    await runtime.edit('s', 'kept', { text: 'edited' })
    await runtime.withdraw('s', 'gone')
    expect(steps[0].takeInput()).toMatchObject([{ text: 'edited', attachments: [given(cat)] }])
  })

  test.each(['extend', 'restart'] as const)('gets the content in a tool that says %s', async (whileBusy) => {
    const { agent, runs } = waiting(whileBusy)
    const { say } = await session({ agent })
    await say('tool')
    await say('photo', cat.attachment)
    expect(runs.at(-1)?.takeInput()).toMatchObject([{ attachments: [given(cat)] }])
  })

  test('waits for a store that cannot be read', async () => {
    const { store, control } = slowStore()
    const { runtime, say, clock, heard } = await session({ store })
    control.failures = 2
    await say('m', cat.attachment)
    expect(heard).toEqual([])
    await clock.advance('2s')
    expect([heard[0]?.attachments, (await runtime.view('s')).turns[0]?.state]).toEqual([[given(cat)], 'done'])
  })

  test('is not called if it was stopped while the content was read', async () => {
    const { store, control } = slowStore()
    const { runtime, say, clock, heard } = await session({ store })
    const gate = Promise.withResolvers<void>()
    control.gate = gate.promise
    await say('m', cat.attachment)
    await runtime.stop('s')
    gate.resolve()
    await clock.settle()
    expect(heard).toEqual([])
  })

  test('fails its turn with the cause if the store has lost the content', async () => {
    const { runtime, say } = await session({ store: { ...memoryStore(), readContent: async () => undefined } })
    await say('m', cat.attachment)
    expect((await runtime.view('s')).turns).toMatchObject([
      { state: 'failed', cause: expect.stringContaining(cat.hash) },
    ])
  })
})
