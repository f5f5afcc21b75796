import type { LanguageModel } from 'ai'
import type { Config } from '../../config/index.ts'
import { importOptional } from '../../optional.ts'
import { chooseModel, hasModel, type ModelChoice } from './choice.ts'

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
