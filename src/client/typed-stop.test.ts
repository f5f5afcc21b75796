import { expect, onTestFinished, test, vi } from 'vitest'
import { testServer } from '../../test/support/server.ts'
import { slowLink } from '../../test/support/slow-link.ts'
import type { Agent } from '../index.ts'
import { createClient } from './index.ts'

const PICTURE = { attachments: [{ mediaType: 'image/png', url: 'data:image/png;base64,AAAA' }], now: true }

const agent: Agent = {
  name: 'busy',
  tools: {
    work: { gate: 'none', run: (_, { signal }) => new Promise((end) => signal.addEventListener('abort', end)) },
  },
  step: (step) => void (step.text === 'go' && step.propose('work', {})),
}

async function uploading({ exists = true } = {}) {
  const { url, token, runtime } = await testServer({ agent })
  const view = () => runtime.view('s')
  if (exists) {
    await runtime.send('s', { text: 'go', now: true })
    await expect.poll(view).toMatchObject({ actions: [{ state: 'running' }] })
  }
  const link = await slowLink(url, (_, body) => body.includes('image/png'))
  const client = createClient({ url: link.url, token })
  const live = client.follow('s')
  onTestFinished(live.subscribe(() => {}))
  const sent = [live.send(PICTURE), live.send({ text: 'see above', now: true })]
  await expect.poll(() => link.kept).toHaveLength(1)
  async function arrive() {
    link.open()
    await Promise.all(sent)
    return (await view()).messages.map(({ text, state }) => [text, state])
  }
  return { runtime, client, live, view, arrive }
}

test.each([
  ['stop', 'interrupted'],
  ['please stop!', 'interrupted'],
  ['wait', 'running'],
])('%j passes an upload, leaves the tool %s, and holds what it passed', async (text, state) => {
  const { live, view, arrive } = await uploading()
  await live.send({ text })
  expect(await view()).toMatchObject({ status: 'stopped', actions: [{ state }] })
  const later = live.send({ text: 'afterwards' })
  await arrive()
  await later
  expect((await view()).messages.slice(1)).toMatchObject([
    { text, state: 'control' },
    { text: '', state: 'held' },
    { text: 'see above', state: 'held' },
    { text: 'afterwards', state: 'batching' },
  ])
})

test("the client's stop holds what a live session has on its way", async () => {
  const { client, view, arrive } = await uploading()
  await client.stop('s')
  expect((await arrive()).slice(1)).toEqual([
    ['', 'held'],
    ['see above', 'held'],
  ])
  expect((await view()).turns).toHaveLength(1)
})

test.each([{ text: 'stop the nginx service' }, { text: 'stop', internal: true }])(
  '%j keeps its place',
  async (input) => {
    const { live, arrive, view } = await uploading()
    const sent = live.send(input)
    await arrive()
    expect((await sent).number).toBe(4)
    expect((await view()).messages[1]?.state).not.toBe('held')
  },
)

test('under a take-over "stop" is only a word, and the tool that was left to finish runs on', async () => {
  const { runtime, live, arrive, view } = await uploading()
  await runtime.takeOver('s')
  await expect.poll(() => live.snapshot.view?.status).toBe('taken_over')
  const sent = live.send({ text: 'stop' })
  await arrive()
  expect((await sent).number).toBe(4)
  expect((await view()).actions).toMatchObject([{ state: 'running' }])
})

test('a stop that finds no session yet follows the message that makes it', async () => {
  const { client, live, arrive } = await uploading({ exists: false })
  const stop = vi.spyOn(client, 'stop')
  const sent = live.send({ text: 'stop' })
  await expect(stop.mock.results[0]?.value).rejects.toMatchObject({ code: 'not_found' })
  await arrive()
  expect((await sent).number).toBe(3)
})
