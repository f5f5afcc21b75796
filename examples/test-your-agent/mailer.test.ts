import { createRuntime } from 'turnwise'
import { memoryStore, virtualClock } from 'turnwise/testing'
import { expect, onTestFinished, test } from 'vitest'
import { mailer } from './mailer.ts'

async function setUp() {
  const clock = virtualClock()
  const sent: string[] = []
  const agent = mailer(async (to, signal) => {
    await clock.sleep('2s', signal)
    sent.push(to)
  })
  const runtime = await createRuntime({ agent, store: memoryStore(), clock })
  onTestFinished(() => runtime.close())
  return { clock, sent, say: (text: string) => runtime.send('chat', { text }), view: () => runtime.view('chat') }
}

test('a thought in two messages is one turn', async () => {
  const { clock, sent, say, view } = await setUp()
  await say('send the report')
  await clock.advance('4s')
  await say('to ann@example.com')
  await clock.advance('1m')

  expect((await view()).turns).toMatchObject([{ text: 'Sent.' }])
  expect(sent).toEqual(['ann@example.com'])
})

test('a correction in the undo window replaces the plan', async () => {
  const { clock, sent, say, view } = await setUp()
  await say('send the report to ann@example.com')
  await clock.advance('13s') // The batch closed at 10 s, and the window is open until 17 s.
  await say('no, to bob@example.com instead')
  await clock.advance('1m')

  expect((await view()).actions).toMatchObject([{ state: 'superseded' }, { state: 'done' }])
  expect(sent).toEqual(['bob@example.com'])
})

test('a stop aborts the tool', async () => {
  const { clock, sent, say, view } = await setUp()
  await say('send the report to ann@example.com')
  await clock.advance('18s')
  await say('stop')
  await clock.advance('1h')

  expect(await view()).toMatchObject({ status: 'stopped', actions: [{ state: 'interrupted' }] })
  expect(sent).toEqual([])
})
