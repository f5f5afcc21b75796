import type { LanguageModel } from 'ai'
import { PROVIDERS } from '../../config/agents.ts'
import type { Config } from '../../config/index.ts'
import { refuse } from '../../core/errors.ts'
import { importOptional } from '../../optional.ts'

type Provider = (typeof PROVIDERS)[number]

export interface ModelChoice {
  provider: Provider
  name: string
  baseUrl: string | undefined
  apiKey: string | undefined
}

const DEFAULT_MODELS: Partial<Record<Provider, string>> = { anthropic: 'claude-sonnet-5-5', openai: 'gpt-6-astra' }
const OLLAMA_URL = 'http://127.0.0.1:11434/v1'

export const namesModel = ({ model }: Config, env: NodeJS.ProcessEnv): boolean =>
  Boolean(model.name || model.provider || model.baseUrl || env.TURNWISE_MODEL)

export const hasModel = (config: Config, env: NodeJS.ProcessEnv): boolean =>
  namesModel(config, env) || Boolean(env.ANTHROPIC_API_KEY || env.OPENAI_API_KEY)

/** Which model the config and the environment name. Refuses a choice that is incomplete. */
export function chooseModel({ model }: Config, env: NodeJS.ProcessEnv): ModelChoice {
  const { provider: named, name: given, baseUrl: implied } = readName(model, model.name ?? env.TURNWISE_MODEL)
  const provider = named ?? inferProvider(given, model.baseUrl, env)
  const prefix = provider === 'anthropic' ? 'ANTHROPIC' : 'OPENAI'
  const baseUrl = model.baseUrl ?? implied ?? (env[`${prefix}_BASE_URL`] || undefined)
  const keyName = model.apiKeyEnv ?? `${prefix}_API_KEY`
  const wantsKey = implied === undefined || model.apiKeyEnv !== undefined
  const apiKey = (wantsKey && env[keyName]?.trim()) || undefined
  const name = given || DEFAULT_MODELS[provider]

  if (!name) refuse('invalid_config', 'No model is named: pass --model NAME, or set model.name in the config.')
  if (baseUrl !== undefined && !/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? ''))
    refuse('invalid_config', "The model's address must start with http:// or https://.")
  if (provider === 'openai-compatible' && !baseUrl)
    refuse('invalid_config', `The model ${name} needs an address: pass --base-url, such as ${OLLAMA_URL}.`)
  if (!apiKey && (provider !== 'openai-compatible' || model.apiKeyEnv))
    refuse('invalid_config', `The model ${name} needs an API key: set ${keyName}.`)
  return { provider, name, baseUrl, apiKey }
}

/** `anthropic/claude-…` names its provider. With `model.provider`, a slash is part of the name, as routers use it. */
function readName({ provider }: Config['model'], fullName = ''): Partial<ModelChoice> & { name: string } {
  const [, prefix, rest = ''] = /^([^/]+)\/(.*)$/.exec(fullName) ?? []
  if (provider) return { provider, name: prefix === provider ? rest : fullName }
  if (prefix === 'ollama') return { provider: 'openai-compatible', name: rest, baseUrl: OLLAMA_URL }
  const named = PROVIDERS.find((each) => each === prefix)
  return { provider: named, name: named ? rest : fullName }
}

function inferProvider(name: string, baseUrl: string | undefined, env: NodeJS.ProcessEnv): Provider {
  if (baseUrl) return 'openai-compatible'
  if (name.startsWith('claude') || (name === '' && env.ANTHROPIC_API_KEY)) return 'anthropic'
  if (env.OPENAI_BASE_URL && URL.parse(env.OPENAI_BASE_URL)?.hostname !== 'api.openai.com') return 'openai-compatible'
  return name === '' || /^(?:gpt-(?!oss)|chatgpt|o\d|ft:)/.test(name) ? 'openai' : 'openai-compatible'
}

/** A key in a variable of the user's own naming may not look like a secret. */
export const withoutModelKey = ({ model }: Config, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  model.apiKeyEnv ? { ...env, [model.apiKeyEnv]: undefined } : env

/** The model that the config or the environment names, if any. It loads only that provider, and calls nothing. */
export async function modelFor(config: Config, env: NodeJS.ProcessEnv): Promise<LanguageModel | undefined> {
  return hasModel(config, env) ? loadModel(chooseModel(config, env)) : undefined
}

export async function loadModel({ provider, name, baseUrl, apiKey }: ModelChoice): Promise<LanguageModel> {
  const neededFor = `The model ${name}`
  if (provider === 'anthropic') {
    const sdk = await importOptional('@ai-sdk/anthropic', () => import('@ai-sdk/anthropic'), neededFor)
    return sdk.createAnthropic({ apiKey, baseURL: withVersion(baseUrl ?? 'https://api.anthropic.com') })(name)
  }
  const baseURL = withVersion(baseUrl ?? 'https://api.openai.com')
  if (provider === 'openai') {
    const sdk = await importOptional('@ai-sdk/openai', () => import('@ai-sdk/openai'), neededFor)
    return sdk.createOpenAI({ apiKey, baseURL })(name)
  }
  const sdk = await importOptional('@ai-sdk/openai-compatible', () => import('@ai-sdk/openai-compatible'), neededFor)
  return sdk.createOpenAICompatible({ name: 'compatible', apiKey, baseURL, includeUsage: true })(name)
}

/** People write an address both with and without its `/v1`. */
const withVersion = (baseUrl: string): string =>
  new URL(baseUrl).pathname === '/' ? new URL('/v1', baseUrl).href : baseUrl
