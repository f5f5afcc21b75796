import { describe, expect, test } from 'vitest'
import { judgePause } from '../../src/judges/index.ts'
import { scriptedAgent } from '../../src/testing/index.ts'
import { testRuntime } from '../support/runtime.ts'
import { mailerSession } from './mailer.ts'

describe('the default judges say why', () => {
  test.each([
    ['no, send the report to bob instead', 'superseded', 'change', 'it objects'],
    ['What is the weather like in Lisbon this weekend?', 'done', 'unrelated', 'it asks about another subject'],
    ['yes, how long will it take?', 'done', 'assent', 'it says yes and asks a question'],
  ])('%s', async (text, state, relation, basis) => {
    const { runtime, say, action, findings } = await mailerSession()
    await say(text)
    await expect.poll(action).toMatchObject({ state })
    expect(await findings()).toMatchObject([{ relation, basis }])
    await expect.poll(async () => (await runtime.view('s')).messages[1].state).toBe('delivered')
  })

  test('of a redirect', async () => {
    const { runtime, say, action } = await mailerSession()
    await say('stop, use the staging list instead')
    expect(await action()).toMatchObject({ state: 'cancelled' })
    const { screening } = (await runtime.view('s')).messages[1]
    expect(screening).toEqual({ finding: 'redirect', basis: 'it stops the work and gives a new instruction' })
  })
})

describe('the adaptive window', () => {
  async function sessionWith({ batch = { adaptive: true }, ...options } = {}) {
    const { runtime, store, clock } = await testRuntime({
      agent: scriptedAgent(['Noted.']),
      config: { batch },
      ...options,
    })
    async function windowOf(message) {
      await runtime.send('s', message)
      const { at, dueAt } = (await store.read('s', 0, 1000)).findLast(({ type }) => type === 'message_received')
      return Date.parse(dueAt) - Date.parse(at)
    }
    return { runtime, store, clock, windowOf }
  }

  test("is the pause judge's, and is off unless asked for", async () => {
    const text = 'Why is the build red?'
    expect(await (await sessionWith()).windowOf({ text })).toBe(judgePause([{ at: 0, author: 'ann', text }]))
    expect(await (await sessionWith({ batch: {} })).windowOf({ text })).toBe(10_000)
  })

  test('leaves alone a client that reports typing', async () => {
    const { windowOf } = await sessionWith({ judges: { pause: () => 15_000 } })
    expect(await windowOf({ text: 'and', reportsTyping: true })).toBe(2000)
  })

  test.each([
    ['too short', () => 5, 2000],
    ['too long', () => 1e9, 20_000],
    ['no number', () => Number.NaN, 10_000],
    ['a failure', () => Promise.reject(new Error('broken')), 10_000],
  ])('stays within bounds where a judge gives %s', async (_name, pause, windowMs) => {
    expect(await (await sessionWith({ judges: { pause } })).windowOf({ text: 'hello' })).toBe(windowMs)
  })

  test('rests on the same messages after a restart', async () => {
    const first = await sessionWith()
    await first.windowOf({ text: 'one' })
    await first.clock.advance(1500)
    await first.runtime.close()
    let seen = []
    const pause = (messages) => {
      seen = messages
      return 3000
    }
    await (await sessionWith({ store: first.store, clock: first.clock, judges: { pause } })).windowOf({ text: 'two' })
    expect(seen.map(({ text, at }) => [text, at - seen[0].at])).toEqual([
      ['one', 0],
      ['two', 1500],
    ])
  })
})
