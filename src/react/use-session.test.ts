import { createElement } from 'react'
import { renderToString } from 'react-dom/server'
import { expect, it } from 'vitest'
import { testServer } from '../../test/support/server.ts'
import { createClient } from '../client/index.ts'
import { scriptedAgent } from '../testing/index.ts'
import { type Session, useSession } from './index.ts'

// The console runs on this hook, so its browser tests cover the live view.
it('renders on a server without connecting, and binds each command to its session', async () => {
  const { url, token, runtime } = await testServer({ agent: scriptedAgent([]) })
  const bodies: unknown[] = []
  const recording = (url: string, init: RequestInit) => {
    bodies.push(JSON.parse(String(init.body ?? null)))
    return fetch(url, init)
  }
  const client = createClient({ url, token, fetch: recording })
  let session!: Session
  function Chat() {
    session = useSession(client, 's')
    return session.connection
  }
  expect(renderToString(createElement(Chat))).toBe('connecting')
  expect(bodies).toEqual([])

  const { id } = await session.send({ text: 'one' })
  session.typing(true)
  await session.send({ text: 'two' })
  expect(bodies).toMatchObject([{ text: 'one' }, { text: 'two', reportsTyping: true }])
  expect(bodies[0]).not.toHaveProperty('reportsTyping')
  await session.edit(id, { text: 'first' })
  await session.withdraw(id)
  await session.stop()
  expect((await runtime.view('s')).messages).toMatchObject([{ state: 'withdrawn', text: 'first' }, { state: 'held' }])
  await session.pause()
  expect((await runtime.view('s')).status).toBe('paused')
  await session.resume()
  expect((await runtime.view('s')).paused).toBeNull()
  await session.takeOver()
  expect((await runtime.view('s')).status).toBe('taken_over')
  await session.giveBack()
  expect((await runtime.view('s')).takenOver).toBeNull()
})

it('gives up a message whose signal is aborted, and keeps it among the unsent no longer', async () => {
  const { url, token, close } = await testServer({ agent: scriptedAgent([]) })
  await close()
  const live = createClient({ url, token, resendForMs: Number.POSITIVE_INFINITY }).follow('s')
  const leaving = new AbortController()
  const sending = live.send({ text: 'never mind', internal: true }, leaving.signal)
  expect(live.snapshot.unsent).toMatchObject([{ internal: true }])
  leaving.abort()
  await expect(sending).rejects.toMatchObject({ name: 'AbortError' })
  expect(live.snapshot.unsent).toEqual([])
})
