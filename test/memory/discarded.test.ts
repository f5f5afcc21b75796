import { expect, it } from 'vitest'
import { OPERATOR } from '../../src/core/people/people.ts'
import type { Step } from '../../src/index.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { testRuntime } from '../support/runtime.ts'

it('a step whose reply is dropped for a newer message keeps no fact', async () => {
  const clock = virtualClock()
  async function step({ input, memory, signal }: Step) {
    memory?.save(input.at(-1)?.text ?? '')
    await clock.sleep('2s', signal)
  }
  const { runtime } = await testRuntime({ agent: { name: 'slow', step }, clock, config: { memory: true } })
  const channel = { name: 'chat', thread: '1', streams: false, hearsEveryReply: true, direct: true } as const
  await hostOf(runtime).receive('s', { text: 'I am vegan', now: true }, OPERATOR, { channel })
  await clock.advance('1s')
  await runtime.send('s', { text: 'I mean vegetarian', whileBusy: 'restart' })
  await clock.advance('1m')
  expect((await runtime.view('s')).turns[0].steps.map(({ state }) => state)).toEqual(['discarded', 'done'])
  expect(await runtime.memories()).toMatchObject([{ text: 'I mean vegetarian' }])
})
