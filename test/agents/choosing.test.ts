import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { chooseModel } from '../../src/agents/model/choice.ts'
import { chooseAgent } from '../../src/cli/agents.ts'
import { parseConfig } from '../../src/config/index.ts'
import { tempDir } from '../support/runtime.ts'

const LOCAL = 'http://127.0.0.1:9/v1'
const BOTH_KEYS = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o' }

describe('the choice of a model', () => {
  it.each([
    [{}, BOTH_KEYS, { provider: 'anthropic', apiKey: 'a' }],
    [{}, { OPENAI_API_KEY: 'o' }, { provider: 'openai', apiKey: 'o' }],
    [{ name: 'gpt-x' }, BOTH_KEYS, { provider: 'openai', name: 'gpt-x' }],
    [{}, { ...BOTH_KEYS, TURNWISE_MODEL: 'openai/x' }, { provider: 'openai', name: 'x' }],
    [{ name: 'anthropic/x', baseUrl: LOCAL }, BOTH_KEYS, { provider: 'anthropic', name: 'x', baseUrl: LOCAL }],
    [
      { name: 'ollama/qwen3:8b' },
      BOTH_KEYS,
      { name: 'qwen3:8b', baseUrl: 'http://127.0.0.1:11434/v1', apiKey: undefined },
    ],
    [{ name: 'meta/llama', baseUrl: LOCAL }, {}, { provider: 'openai-compatible', name: 'meta/llama' }],
    [{ name: 'gpt-x' }, { OPENAI_BASE_URL: LOCAL }, { provider: 'openai-compatible', baseUrl: LOCAL }],
    [
      { name: 'anthropic/x', provider: 'openai-compatible', baseUrl: LOCAL, apiKeyEnv: 'ROUTER' },
      { ...BOTH_KEYS, ROUTER: 'r' },
      { name: 'anthropic/x', apiKey: 'r' },
    ],
  ])('reads %j with %j', (model, env, expected) => {
    expect(chooseModel(parseConfig({ model }), env)).toMatchObject(expected)
  })
})

describe('the choice of an agent', () => {
  function setUp() {
    const dir = tempDir()
    writeFileSync(join(dir, 'good.mjs'), "export default { name: 'mine', step() {} }")
    writeFileSync(join(dir, 'named.mjs'), "export const agent = { name: 'mine', step() {} }")
    writeFileSync(join(dir, 'throws.mjs'), "throw new Error('boom')")
    return (flags: object, config: object = {}, env = {}) => chooseAgent(flags, parseConfig(config, dir), env)
  }

  it('takes a flag before the config, and that before the environment', async () => {
    const choose = setUp()
    expect((await choose({})).name).toBe('runbook')
    expect((await choose({}, {}, BOTH_KEYS)).name).toMatch(/^claude/)
    expect((await choose({}, { agent: 'good.mjs' }, BOTH_KEYS)).name).toBe('mine')
    expect((await choose({ agent: 'runbook' }, { agent: 'good.mjs' })).name).toBe('runbook')
    expect((await choose({ model: 'x', baseUrl: LOCAL }, { agent: 'good.mjs' })).name).toBe('x')
  })

  it('offers only the tools that are enabled', async () => {
    const agent = await setUp()({}, { tools: { enabled: ['read_file'] } }, BOTH_KEYS)
    expect(Object.keys(agent.tools ?? {})).toEqual(['read_file'])
  })

  it.each([
    [{ agent: 'modle' }, {}, /no agent at .*modle: --agent takes runbook, model, acp/],
    [{}, { agent: 'named.mjs' }, /must export an agent as its default/],
    [{}, { agent: 'throws.mjs' }, /could not be loaded: boom/],
    [{ agent: 'model' }, {}, /set ANTHROPIC_API_KEY or OPENAI_API_KEY/],
    [{ model: 'claude-x' }, {}, 'The model claude-x needs an API key: set ANTHROPIC_API_KEY.'],
    [{ model: 'llama' }, {}, /needs an address: pass --base-url/],
    [{ baseUrl: LOCAL }, {}, /pass --model NAME/],
    [{ model: 'x', baseUrl: 'localhost:11434' }, {}, /must start with http/],
    [{}, { workdir: 'nowhere' }, /no folder .*nowhere/],
    [{}, { runbook: 'none.yaml' }, /no runbook at .*none\.yaml/],
    [{ agent: 'runbook', command: ['opencode'] }, {}, /only for an ACP agent/],
  ])('refuses %j with %j in a sentence', async (flags, config, sentence) => {
    await expect(setUp()(flags, config)).rejects.toThrow(sentence)
  })
})
