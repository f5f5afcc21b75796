import { expect, test } from 'vitest'
import { emptyView, reduceView } from '../../src/view/reduce.ts'
import { openStream, serverFor } from './support.ts'

test('a stream resumes after any event, with each later one once', async () => {
  const { request, say, url, clock } = await serverFor()
  await say('stream')
  await clock.advance('1s')
  const { events } = (await request('GET', '/sessions/s/events')).body
  for (let seen = 1; seen < events.length; seen++) {
    const stream = await openStream(`${url}/v1/sessions/s/events?after=0`, { 'last-event-id': String(seen) })
    await expect.poll(() => stream.data()).toEqual(events.slice(seen))
    expect(stream.text()).toContain(`id: ${seen + 1}\n`)
    stream.close()
  }
})

test('streamed text reaches a viewer before its commit, also one that joins midway', async () => {
  const { say, url, clock, runtime } = await serverFor()
  await say('stream')
  await clock.advance('160ms')
  const stream = await openStream(`${url}/v1/sessions/s/events?deltas=true`)
  const shown = () => reduceView(emptyView('s'), stream.data()).turns[0]?.text
  await expect.poll(shown).toBe('w0 w1 ')
  expect((await runtime.view('s')).turns[0]?.text).toBe('')
  await clock.advance('1s')
  await expect.poll(shown).toBe('w0 w1 w2 w3 w4 echo:stream')
})

test('a closed connection is no stop', async () => {
  const { say, url, clock, runtime, request } = await serverFor()
  await say('stream')
  const stream = await openStream(`${url}/v1/sessions/s/events`)
  stream.close()
  await expect.poll(async () => (await request('GET', '/metrics')).body).toContain('turnwise_streams 0')
  await clock.advance('1s')
  expect((await runtime.view('s')).turns).toMatchObject([{ state: 'done' }])
})

test('a stream ends with its session, and is refused from beyond the end of the log', async () => {
  const { say, url, request } = await serverFor()
  await say('hello')
  expect((await openStream(`${url}/v1/sessions/s/events?after=999`)).status).toBe(409)
  const stream = await openStream(`${url}/v1/sessions/s/events`)
  await request('DELETE', '/sessions/s')
  await stream.ended
  expect((await openStream(`${url}/v1/sessions/s/events`)).status).toBe(404)
})

test('the list streams its changes', async () => {
  const { say, url, request } = await serverFor()
  const stream = await openStream(`${url}/v1/sessions`)
  await say('deploy')
  await expect
    .poll(() => stream.data().at(-1))
    .toMatchObject({ type: 'changed', session: { id: 's', need: { kind: 'approval', text: 'deploy' } } })
  await request('DELETE', '/sessions/s')
  await expect.poll(() => stream.data().at(-1)).toEqual({ type: 'deleted', id: 's' })
})

test('past the limit on streams, a new one gets 429', async () => {
  const { url } = await serverFor({ config: { server: { streams: 1 } } })
  expect([(await openStream(`${url}/v1/sessions`)).status, (await openStream(`${url}/v1/sessions`)).status]).toEqual([
    200, 429,
  ])
})
