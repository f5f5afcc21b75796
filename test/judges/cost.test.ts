import { expect, it } from 'vitest'
import { modelAgent } from '../../src/agents/model/index.ts'
import type { Agent, Step } from '../../src/index.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { mockModel } from '../agents/mock-model.ts'
import { testRuntime } from '../support/runtime.ts'

/** A session whose agent is in a long step, and whose judges ask with `consult`. */
async function working(consult: Agent['consult']) {
  const clock = virtualClock()
  async function step({ usage, signal }: Step) {
    await clock.sleep('1m', signal)
    usage({ inputTokens: 100, outputTokens: 10 })
  }
  const { runtime } = await testRuntime({ agent: { name: 'slow', step, consult }, clock })
  await runtime.send('s', { text: 'import it', now: true })
  async function doubt() {
    const { id } = await runtime.send('s', { text: 'kill the mailing', whileBusy: 'queue' })
    const basis = async () =>
      (await runtime.log('s')).flatMap((event) =>
        event.type === 'message_screened' && event.id === id ? event.basis : [],
      )[0]
    await expect.poll(basis).toBeDefined()
    return basis()
  }
  return { runtime, clock, doubt }
}

it('a second opinion has a limit on its output, and counts in the usage and the budgets', async () => {
  const mock = await mockModel()
  const { runtime, clock, doubt } = await working(modelAgent({ model: mock.model }).consult)
  mock.will({ text: 'none: it is another thing' })
  expect(await doubt()).toBe('the model says: it is another thing')
  expect(mock.requests[0].body).toMatchObject({ max_tokens: 1000 })
  await clock.advance('61s')
  expect((await runtime.view('s')).turns[0].steps[0].usage).toEqual({ inputTokens: 111, outputTokens: 17 })
  expect((await hostOf(runtime).state('s'))?.spending.sinceGrant.tokens).toBe(128)
})

it('a model that answers one request at a time is not asked during any reply, and is asked right after it', async () => {
  const mock = await mockModel()
  const agent = modelAgent({ model: mock.model, oneAtATime: true })
  const { runtime: other } = await testRuntime({ agent })
  const { doubt } = await working(agent.consult)
  mock.will({ text: 'A long reply.', holdAt: /long/ }, { text: 'none: it is another thing' })
  await other.send('other', { text: 'hello', now: true })
  await expect.poll(() => mock.requests[0]?.frames.length).toBeGreaterThan(0)
  expect(await doubt()).toMatch(/the model is busy/)
  mock.requests[0].release()
  await other.settled('other')
  expect(await doubt()).toBe('the model says: it is another thing')
})
