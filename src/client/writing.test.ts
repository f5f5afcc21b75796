import { afterEach, expect, test, vi } from 'vitest'
import { testServer } from '../../test/support/server.ts'
import { slowLink } from '../../test/support/slow-link.ts'
import { scriptedAgent } from '../testing/index.ts'
import { createClient } from './index.ts'

afterEach(() => vi.useRealTimers())

/** A live session on a link that keeps some requests back, and the last part of each path that it has asked for. */
async function writing(isSlow: (path: string, body: string) => boolean = () => false) {
  const config = { batch: { window: '10m', typingWindow: '10m', maxWait: '1h' } }
  const { url, token, runtime } = await testServer({ agent: scriptedAgent([]), config })
  const link = await slowLink(url, isSlow)
  const asked: string[] = []
  function recording(url: string, init: RequestInit) {
    asked.push(url.slice(url.lastIndexOf('/') + 1))
    return fetch(url, init)
  }
  const live = createClient({ url: link.url, token, fetch: recording }).follow('s')
  const first = async () => (await runtime.view('s')).messages[0]
  return { live, link, asked, first }
}

test('what is typed while the first message is on its way is signalled once that has made the session', async () => {
  const { live, link, asked } = await writing((path) => path.endsWith('messages'))
  live.typing()
  const sending = live.send({ text: 'hi' })
  live.typing()
  await expect.poll(() => link.kept).toHaveLength(1)
  link.open()
  await sending
  await expect.poll(() => asked).toEqual(['messages', 'typing'])
  live.typing(false)
  expect(asked).toHaveLength(2)
})

test.each([
  ['a message', 2, {}],
  ['a picture', 3, { attachments: [{ mediaType: 'image/png', url: 'data:image/png;base64,AAAA' }] }],
  ['a note', 0, { internal: true }],
])('%s that takes five seconds to arrive gets %i typing signals', async (_, count, how) => {
  const { live, link, asked } = await writing((_, body) => body.includes('look'))
  live.typing()
  await live.send({ text: 'hi' })
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  const sending = live.send({ text: 'look', ...how })
  vi.advanceTimersByTime(5000)
  link.open()
  await sending
  vi.advanceTimersByTime(5000)
  expect(asked.filter((name) => name === 'typing')).toHaveLength(count)
})

test.each(['edit', 'cancelEdit'] as const)('a slow hold does not outlast the %s that follows it', async (end) => {
  const { live, link, first } = await writing((_, body) => body.includes('"active":true'))
  const { id } = await live.send({ text: 'at seven' })
  live.holdForEditing(id)
  await expect.poll(() => link.kept).toHaveLength(1)
  const ending = live[end](id, { text: 'at eight' })
  await live.send({ text: 'this passes both' })
  link.open()
  await ending
  expect(await first()).toMatchObject({ text: end === 'edit' ? 'at eight' : 'at seven' })
  expect((await first())?.editingUntilAt).toBeUndefined()
})

test('a hold is renewed, also after an edit that was refused', async () => {
  const { live, asked, first } = await writing()
  const { id } = await live.send({ text: 'at seven' })
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true })
  const stopRenewing = live.holdForEditing(id)
  await expect(live.edit(id, { text: '' })).rejects.toThrow('needs text')
  expect((await first())?.editingUntilAt).toBeDefined()
  await vi.advanceTimersByTimeAsync(15_000)
  expect(asked.filter((name) => name === 'editing')).toHaveLength(2)
  stopRenewing()
})
