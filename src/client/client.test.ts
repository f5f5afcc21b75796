import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { tempDir } from '../../test/support/runtime.ts'
import { testServer } from '../../test/support/server.ts'
import type { Agent } from '../index.ts'
import { sqliteStore } from '../stores/sqlite/index.ts'
import { scriptedAgent, virtualClock } from '../testing/index.ts'
import { type ClientOptions, ConnectionError, createClient, type LiveSession } from './index.ts'

const echo: Agent = { name: 'echo', step: (step) => step.write(`echo: ${step.text}`) }
type Fetch = NonNullable<ClientOptions['fetch']>

function subscribed(live: LiveSession) {
  onTestFinished(live.subscribe(() => {}))
  return live
}

/** Ends each stream after one frame that has an id, and halfway through the next. */
const cuttingStreams: Fetch = async (url, init) => {
  const response = await fetch(url, init)
  if (!response.body || !response.headers.get('content-type')?.includes('event-stream')) return response
  let seen = ''
  const cutter = new TransformStream<string, string>({
    transform(chunk, stream) {
      const whole = /^[\s\S]*?^id:[\s\S]*?\n\n[\s\S]{0,12}/m.exec(seen + chunk)?.[0]
      stream.enqueue(whole === undefined ? chunk : whole.slice(seen.length))
      seen += chunk
      if (whole !== undefined) stream.terminate()
    },
  })
  return new Response(
    response.body.pipeThrough(new TextDecoderStream()).pipeThrough(cutter).pipeThrough(new TextEncoderStream()),
    response,
  )
}

describe('commands', () => {
  it('drive a session with an awkward id from its first message to its deletion', async () => {
    const agent = scriptedAgent(
      [
        (step) => {
          step.ask({ text: 'Which?', options: ['One', 'Two'] })
          step.propose('work', { n: 1 })
        },
        (step) => step.propose('work', { n: 3 }),
        'Finished.',
        'Noted.',
      ],
      { tools: { work: { gate: 'approve', run: (args) => args } } },
    )
    const server = await testServer({ agent, basePath: '/chat' })
    const client = createClient({ url: `${server.url}/v1/`, token: server.token })
    const id = 'a/b c?#%'
    const settled = () => server.runtime.settled(id).then(() => client.view(id))

    await client.create({ id })
    expect(await client.update(id, { title: 'Odd' })).toMatchObject({ title: 'Odd' })
    await client.withdraw(id, (await client.send(id, { text: 'oops' })).id)
    await client.send(id, { id: 'm/1', text: 'og' })
    await client.edit(id, 'm/1', { text: 'go' })
    await client.release(id, 'm/1')
    const { actions, questions } = await settled()
    await client.approve(id, actions[0]?.id ?? '', { args: { n: 2 }, allow: true })
    const second = await settled()
    await client.revoke(id, second.allowances[0]?.id ?? '')
    await client.reject(id, second.actions[1]?.id ?? '', { reason: 'enough' })
    await settled()
    await client.answer(id, questions[0]?.id ?? '', { choice: 'B' })
    await settled()
    await client.conclude(id, { outcome: 'fixed' })

    expect(agent.steps).toMatchObject([
      { text: 'go' },
      { results: [{ output: { n: 2 } }] },
      { results: [{ reason: 'enough' }] },
      { answers: [{ label: 'Two' }] },
    ])
    expect(await client.list({ status: 'concluded' })).toMatchObject({ sessions: [{ id }] })
    expect(await client.export(id, 'markdown')).toContain('Finished.')
    expect(await client.handoff(id)).toMatchObject({ sessionId: id })
    await client.reopen(id)
    expect(await client.restart(id)).toMatchObject({ title: 'Odd', status: 'idle' })
    await client.delete(id)
    await expect(client.view(id)).rejects.toMatchObject({ name: 'TurnwiseError', code: 'not_found' })
  })

  it('tell a refusal from an answer that never came', async () => {
    const { url, token, close } = await testServer({ agent: echo })
    await expect(createClient({ url, token: 'wrong' }).info()).rejects.toMatchObject({ code: 'unauthorized' })
    const proxied = createClient({ url, token, fetch: () => new Response('<h1>Bad gateway</h1>', { status: 502 }) })
    await expect(proxied.info()).rejects.toThrow(ConnectionError)
    await close()
    await expect(createClient({ url, token, resendForMs: 0 }).send('s', { text: 'hi' })).rejects.toThrow(
      ConnectionError,
    )
    expect(() => createClient({ url: 'localhost:4747', token })).toThrow('url: expected an address')
    expect(() => createClient({ url, token: 'caf\u00e9\n' })).toThrow('not a token')
  })

  it("learn the server's time where the local clock is wrong", async () => {
    const date = new Date(Date.now() + 3_600_000).toUTCString()
    const client = createClient({
      url: 'http://127.0.0.1',
      token: 't',
      fetch: () => Response.json({}, { headers: { date } }),
    })
    await client.info()
    expect(Math.round((client.now() - Date.now()) / 3_600_000)).toBe(1)
  })
})

describe('send', () => {
  it('resends until it has a receipt, without doubling or overtaking', async () => {
    const { url, token, runtime } = await testServer({ agent: echo, clock: virtualClock() })
    const faults = ['request lost', 'answer lost']
    const flaky: Fetch = async (url, init) => {
      const fault = faults.shift()
      const response = fault === 'request lost' ? undefined : await fetch(url, init)
      if (!response || fault) throw new TypeError(fault)
      return response
    }
    const client = createClient({ url, token, fetch: flaky })
    const results = await Promise.allSettled(['one', ' ', 'two'].map((text) => client.send('s', { text })))
    expect(results).toMatchObject([
      { value: { number: 1, duplicate: true } },
      { reason: { code: 'invalid_input' } },
      { value: { number: 2 } },
    ])
    expect((await runtime.view('s')).messages.map(({ text }) => text)).toEqual(['one', 'two'])
  })
})

describe('following', () => {
  it('ends with the same view and events when the stream is cut at every event', async () => {
    const written = Promise.withResolvers<void>()
    const agent = scriptedAgent([
      async (step) => {
        step.write('Grüße, ')
        await written.promise
        step.write('世界 🌍')
      },
    ])
    const { url, token, runtime } = await testServer({ agent })
    await runtime.create({ id: 's' })
    const client = createClient({ url, token, fetch: cuttingStreams })
    const live = subscribed(client.follow('s'))
    await expect.poll(() => live.snapshot.connection).toBe('live')
    await runtime.send('s', { text: 'hello', now: true })
    await expect.poll(() => live.snapshot.view?.turns[0]?.text).toBe('Grüße, ')
    written.resolve()
    await runtime.settled('s')

    const log = await client.log('s')
    const events = []
    for await (const event of client.events('s')) if (events.push(event) === log.length) break
    expect(events).toEqual(log)
    await expect.poll(() => live.snapshot.view).toEqual(await client.view('s'))
  })

  it('carries on across a restart of the server, with what was sent meanwhile', async () => {
    const file = join(tempDir(), 'chat.db')
    const first = await testServer({ agent: echo, store: sqliteStore(file) })
    const live = subscribed(createClient(first).follow('s'))
    await expect.poll(() => live.snapshot.connection).toBe('missing')
    await live.send({ text: 'one', now: true })
    await expect.poll(() => live.snapshot.view?.status).toBe('awaiting_operator')

    await first.close()
    const sending = live.send({ text: 'two', now: true })
    await expect.poll(() => live.snapshot).toMatchObject({ connection: 'reconnecting', unsent: [{ text: 'two' }] })
    await testServer({ agent: echo, store: sqliteStore(file), port: Number(new URL(first.url).port) })
    await sending
    await expect.poll(() => live.snapshot.view?.turns.map(({ text }) => text)).toEqual(['echo: one', 'echo: two'])
    expect(live.snapshot).toMatchObject({ connection: 'live', unsent: [] })
  })

  it('pages back, and shows nothing of a deleted session in one that takes its id', async () => {
    const server = await testServer({ agent: echo })
    const { runtime } = server
    for (const text of ['a', 'b', 'c']) await runtime.send('s', { text, now: true }).then(() => runtime.settled('s'))
    const live = subscribed(createClient(server).follow('s', { turns: 2 }))
    const texts = () => live.snapshot.view?.messages.map(({ text }) => text)
    await expect.poll(texts).toEqual(['b', 'c'])
    await Promise.all([live.loadEarlier(), live.loadEarlier()])
    expect(texts()).toEqual(['a', 'b', 'c'])

    await runtime.delete('s')
    await runtime.send('s', { text: 'new' })
    await expect.poll(texts).toEqual(['new'])
  })

  it('gives up on a refused token, and says why', async () => {
    const { url } = await testServer({ agent: echo })
    const live = subscribed(createClient({ url, token: 'wrong' }).follow('s'))
    await expect.poll(() => live.snapshot).toMatchObject({ connection: 'failed', error: { code: 'unauthorized' } })
  })

  it('tells of changes to the list', async () => {
    const server = await testServer({ agent: echo })
    const changes = createClient(server).watch({ onConnection: () => void server.runtime.create({ id: 's' }) })
    const seen = []
    for await (const change of changes) if (seen.push(change)) break
    expect(seen).toMatchObject([{ type: 'changed', session: { id: 's' } }])
  })
})
