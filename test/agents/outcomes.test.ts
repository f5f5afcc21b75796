import { describe, expect, it } from 'vitest'
import { ActionFailed, OutcomeUnknown } from '../../src/index.ts'
import { chatWith, chatWithModel, noteTool } from './support.ts'

describe('a tool that throws', () => {
  it.each([
    [new ActionFailed('2 tests failed.', { output: { passed: 7 } }), 'failed', /It failed.*2 tests failed.*passed/],
    [
      new OutcomeUnknown('No answer', { output: { passed: 7 } }),
      'interrupted',
      /No answer\. It .*may have taken.*passed/,
    ],
  ])('%s is %s, for people and the model alike', async (error, state, told) => {
    const { tools } = noteTool({ run: () => Promise.reject(error) })
    const { mock, say, view } = await chatWithModel(undefined, { tools })
    mock.will({ calls: [['note', { text: 'x' }]] })
    await say('go')
    expect((await view()).actions).toMatchObject([{ state, output: { passed: 7 } }])
    expect(mock.last()).toMatch(told)
  })
})

describe('a permit', () => {
  it('may have taken effect if its step returns before the outcome that it promised', async () => {
    const { promise: outcome, resolve } = Promise.withResolvers()
    const { say, view } = await chatWith({
      name: 'hasty',
      step: (step) => step.permit({ description: 'deploy', gate: 'none', outcome }),
    })
    await say('go')
    resolve('live')
    await expect
      .poll(async () => (await view()).actions)
      .toMatchObject([{ state: 'interrupted', late: { output: 'live' } }])
  })

  it('that is withdrawn from the start is refused and cancelled', async () => {
    const { say, actions, reply } = await chatWith({
      name: 'fickle',
      step: async (step) =>
        step.write(String(await step.permit({ description: 'deploy', signal: AbortSignal.abort() }))),
    })
    await say('go')
    await actions('cancelled')
    expect(await reply()).toBe('false')
  })
})
