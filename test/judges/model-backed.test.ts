import { execFileSync } from 'node:child_process'
import { LLMock } from '@copilotkit/aimock'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { parseConfig } from '../../src/config/index.ts'
import { judgesFor } from '../../src/setup/judges.ts'
import { mailerSession } from './mailer.ts'

// The SDK warns that it doesn't know the mock model's name.
globalThis.AI_SDK_LOG_WARNINGS = false

afterEach(() => vi.unstubAllEnvs())

const PLAN = 'email the report to alice'
const SPANISH = '¿qué tiempo hace en Lisboa?'

/** A model on loopback that gives this response to everything, and the config that makes both judges ask it. */
async function modelThat(response, provider = 'openai-compatible') {
  const mock = new LLMock({ port: 0 })
  await mock.start()
  onTestFinished(() => mock.stop())
  mock.addFixture({ match: { predicate: () => true }, response })
  vi.stubEnv('ANTHROPIC_API_KEY', 'test-key')
  vi.stubEnv('OPENAI_API_KEY', 'test-key')
  const config = {
    model: { provider, name: 'large', baseUrl: mock.url },
    judges: { stop: 'model', relation: 'model', model: 'small' },
  }
  return { mock, config, judges: await judgesFor(parseConfig(config)) }
}

/** A response that comes only when the test says so. */
function heldBack(content: string) {
  const { promise, resolve: release } = Promise.withResolvers<void>()
  return { response: () => promise.then(() => ({ content })), release }
}

test('answers at once, without the model, where the local judge is sure', async () => {
  const { mock, judges } = await modelThat({ content: 'none' })
  expect(judges.stop('please stop')).toMatchObject({ finding: 'stop' })
  expect(judges.stop('hello')).toMatchObject({ finding: 'none' })
  expect(judges.relation(PLAN, 'no, bob')).toMatchObject({ finding: 'change' })
  expect(judges.relation(PLAN, 'sounds great')).toMatchObject({ finding: 'assent' })
  expect(judges.relation(PLAN, 'word '.repeat(2000))).toMatchObject({ finding: 'change' })
  expect(mock.getRequests()).toEqual([])
})

test.each(['openai-compatible', 'openai', 'anthropic'])(
  'asks the model for judges where it is unsure: %s',
  async (provider) => {
    const { mock, judges } = await modelThat({ content: 'unrelated: it asks about the weather' }, provider)
    expect(await judges.relation(PLAN, SPANISH)).toEqual({
      finding: 'unrelated',
      basis: 'the model says: it asks about the weather',
    })
    const { model, messages } = mock.getLastRequest().body
    expect(model).toBe('small')
    expect(JSON.parse(messages.at(-1).content)).toEqual({ plan: PLAN, reply: SPANISH })
  },
)

test.each(['stop', '**Stop**: they want it to end', '<think>none?</think>\nstop.'])(
  'reads the answer %j',
  async (content) => {
    const { judges } = await modelThat({ content })
    expect(await judges.stop('stop the import')).toMatchObject({ finding: 'stop' })
  },
)

test('asks only for the judge that is switched on', async () => {
  const { config } = await modelThat({ content: 'stop' })
  const judges = await judgesFor(parseConfig({ ...config, judges: { relation: 'model' } }))
  expect(judges.stop('stop the import')).toMatchObject({ finding: 'none' })
})

test('says what is missing when no model is named', async () => {
  for (const name of ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'TURNWISE_MODEL']) vi.stubEnv(name, '')
  await expect(judgesFor(parseConfig({ judges: { stop: 'model' } }))).rejects.toThrow('set judges.model or model.name')
})

describe('in an undo window', () => {
  test('the action stays held while the model thinks, and runs once it has spoken', async () => {
    const { response, release } = heldBack('unrelated: about the weather')
    const { mock, config } = await modelThat(response)
    const session = await mailerSession(config)
    await session.say(SPANISH)
    await session.clock.advance(4000)
    expect(await session.action()).toMatchObject({ state: 'held' })
    release()
    await expect.poll(session.action).toMatchObject({ state: 'done' })
    expect(mock.getRequests()).toHaveLength(1)
    expect(await session.findings()).toMatchObject([
      { relation: 'unrelated', basis: 'the model says: about the weather' },
    ])
  })

  test.each([
    ['fails', { error: { message: 'overloaded' }, status: 503 }],
    ['hedges', { content: 'unrelated or change' }],
    ['says nothing', { content: '' }],
  ])('a model that %s lets nothing through', async (_name, response) => {
    const session = await mailerSession((await modelThat(response)).config)
    await session.say(SPANISH)
    await expect.poll(session.action).toMatchObject({ state: 'superseded' })
    expect(await session.findings()).toMatchObject([
      { relation: 'change', basis: expect.stringContaining('the judge failed') },
    ])
  })

  test('a model that is too slow lets nothing through', async () => {
    const { response, release } = heldBack('unrelated')
    const session = await mailerSession((await modelThat(response)).config)
    await session.say(SPANISH)
    await session.clock.advance(5000)
    await expect.poll(session.action).toMatchObject({ state: 'superseded' })
    release()
  })

  test('a stop that only the model understands cancels the action', async () => {
    const session = await mailerSession((await modelThat({ content: 'stop: they want the mailing to end' })).config)
    await session.say('kill the mailing')
    await expect.poll(session.action).toMatchObject({ state: 'cancelled' })
  })

  test('where the model fails on a stop, the local finding stands', async () => {
    const session = await mailerSession((await modelThat({ error: { message: 'overloaded' }, status: 503 })).config)
    await session.say('no importa')
    await expect.poll(session.action).toMatchObject({ state: 'cancelled' })
  })
})

test('turnwise/judges loads no package', () => {
  const script = `
    import { registerHooks } from 'node:module'
    registerHooks({ load: (url, context, next) => (console.log(url), next(url, context)) })
    await import(${JSON.stringify(new URL('../../src/judges/index.ts', import.meta.url))})`
  const loaded = execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' })
  expect(loaded).toContain('pause.weights.json')
  expect(loaded).not.toContain('node_modules')
})
