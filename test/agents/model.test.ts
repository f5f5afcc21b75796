import { describe, expect, it } from 'vitest'
import { PROVIDERS } from './mock-model.ts'
import { chatWithModel, noteTool, SESSION } from './support.ts'

const image = (content: string) => ({ url: `data:image/png;base64,${btoa(content)}`, mediaType: 'image/png' })

describe.each(PROVIDERS)('the model agent on %s', (provider) => {
  it('streams a reply, counts its tokens, and remembers it', async () => {
    const chat = await chatWithModel(provider, { instructions: 'You are Ada.' })
    chat.mock.will({ text: 'Hello there, friend.', holdAt: /frien/ })
    await chat.send('hi')
    await chat.shown(/^Hello there, ?$/)
    chat.mock.requests[0]?.release()
    expect(await chat.reply()).toBe('Hello there, friend.')
    expect((await chat.view()).turns[0]?.steps[0]?.usage).toEqual({ inputTokens: 11, outputTokens: 7 })
    await chat.say('and again')
    expect(chat.mock.last()).toMatch(/You are Ada.*\\nhi".*Hello there, friend.*and again/s)
  })

  it('proposes a call with its reason, and reads the result', async () => {
    const { tools, noted } = noteTool({ gate: 'approve' })
    const chat = await chatWithModel(provider, { tools })
    chat.mock.will({ text: 'So as not to forget.', calls: [['note', { text: 'milk' }]] }, { text: 'Done.' })
    await chat.send('note milk')
    const [action] = await chat.actions('awaiting_approval')
    expect(action).toMatchObject({ args: { text: 'milk' }, why: 'So as not to forget.' })
    expect(chat.mock.last()).toMatch(/Takes a note.*"required":\["text"\]/)
    await chat.runtime.approve(SESSION, action?.id ?? '', { args: { text: 'oat milk' } })
    expect(await chat.reply()).toBe('So as not to forget.\n\nDone.')
    expect(noted).toEqual(['oat milk'])
    expect(chat.mock.last()).toMatch(/oat milk.*changed your arguments.*noted 1/)
  })

  it('gets two images and a question as one turn, in order', async () => {
    const chat = await chatWithModel(provider)
    await chat.send('', { attachments: [image('first one')], now: false })
    await chat.send('', { attachments: [image('second on')], now: false })
    await chat.say('which is bigger?')
    expect(chat.mock.requests).toHaveLength(1)
    expect(chat.mock.last()).toMatch(new RegExp(`${btoa('first one')}.*${btoa('second on')}.*which is bigger`))
  })

  it('never fetches an attachment itself', async () => {
    const chat = await chatWithModel(provider)
    const attachments = [
      { url: `${chat.mock.url}/photo.png`, mediaType: 'image/png' },
      { url: `${chat.mock.url}/notes.txt`, mediaType: 'text/plain' },
      { url: 'data:text/csv,a%2Cb', mediaType: 'text/csv; charset=utf-8', name: 'list.csv' },
    ]
    await chat.send('look', { attachments })
    expect(await chat.reply()).toBe('Fine.')
    expect(chat.mock.requests).toHaveLength(1)
    expect(chat.mock.last()).toMatch(/"[^"]*photo\.png".*cannot see it.*notes\.txt.*list\.csv.*a,b/)
  })

  it('is not stuck on a file that the provider refuses', async () => {
    const chat = await chatWithModel(provider)
    chat.mock.will({ status: 400, text: 'Bad image' }, { status: 400, text: 'Bad image' })
    await chat.send('look', { attachments: [image('broken')] }).then(chat.reply)
    expect((await chat.view()).turns[0]?.cause).toBe("The model's provider answered 400: Bad image.")
    expect(await chat.say('hello then')).toBe('Fine.')
    expect(chat.mock.last()).not.toContain(btoa('broken'))
  })

  it('tries again on 429 and 5xx', async () => {
    const chat = await chatWithModel(provider)
    chat.mock.will({ status: 429 }, { status: 503 }, { status: 529 }, { text: 'At last.' })
    expect(await chat.say('hi')).toBe('At last.')
  })

  it('aborts its request on a stop, and goes on from there on Retry', async () => {
    const chat = await chatWithModel(provider)
    chat.mock.will({ text: 'Hello there, friend.', holdAt: /frien/ })
    await chat.send('hi')
    await chat.shown(/there/)
    await chat.runtime.stop(SESSION)
    await expect.poll(() => chat.mock.requests[0]?.wasAborted).toBe(true)
    await chat.runtime.retry(SESSION)
    expect(await chat.reply()).toMatch(/Fine\.$/)
  })

  it.each([false, true])('proposes nothing from a stream that is cut at any frame (reset: %s)', async (resets) => {
    const { tools, noted } = noteTool()
    const chat = await chatWithModel(provider, { tools, settings: { maxRetries: 0 } })
    // The arguments parse before their last pieces have come.
    const calls: [string, string][] = [['note', '{"text":"a"}            ']]
    chat.mock.will({ calls })
    await chat.say('whole')
    const ending = chat.mock.requests[0]?.frames.findIndex((frame) =>
      /"(?:stop|finish)_reason":"|response\.completed/.test(frame),
    )
    expect(ending).toBeGreaterThan(4)
    for (let cutAfter = 0; cutAfter <= Number(ending); cutAfter++) {
      chat.mock.will({ calls, cutAfter, resets })
      await chat.say('cut')
      expect((await chat.view()).turns.at(-1)?.state, `cut after ${cutAfter}`).toBe('failed')
    }
    expect(await chat.states()).toEqual(['done'])
    expect(noted).toEqual(['a'])
  })

  it('runs no call of a reply that has a malformed one, and survives an unknown tool', async () => {
    const { tools, noted } = noteTool()
    const chat = await chatWithModel(provider, { tools })
    chat.mock.will(
      {
        calls: [
          ['note', '[1]'],
          ['note', { text: 'after' }],
        ],
      },
      { calls: [['no.such tool', {}]] },
    )
    expect(await chat.say('go')).toBe('Fine.')
    expect(noted).toEqual([])
    expect(await chat.states()).toEqual(['failed'])
    expect(chat.mock.requests[1]?.text).toContain('Nothing in that reply was run')
  })
})

describe('a failure of the model', () => {
  it.each([
    [[{ status: 401, text: 'Wrong key test-key' }], "The model's provider refused the API key (401). Check the key."],
    [[{ status: 404, text: 'No such model' }], /404: No such model\. Check the model's name/],
    [[{ status: 400, text: 'prompt is too long' }], /no room beside its instructions and tools/],
    [Array(4).fill({ status: 429, text: 'Slow down' }), /429: Slow down\. It was tried 4 times\./],
    [[{ text: 'Half', calls: [['note', { text: 'a' }]], finishReason: 'length' }], /limit of tokens/],
    [Array(4).fill({ text: '\n' }), /empty reply/],
  ])('names its cause: %j', async (replies, cause) => {
    const chat = await chatWithModel(undefined, noteTool())
    chat.mock.will(...replies)
    await chat.say('hi')
    const { turns, actions, status } = await chat.view()
    expect(turns[0]?.cause).toMatch(cause)
    expect({ actions, status }).toEqual({ actions: [], status: 'awaiting_operator' })
  })
})
