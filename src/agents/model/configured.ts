import { z } from 'zod'
import type { Config } from '../../config/index.ts'
import { chooseModel, loadModel } from './choice.ts'
import type { ModelOptions } from './requests/client.ts'

const THIS_MACHINE = /^(?:localhost|127\.[\d.]+|\[::1\])$/

/** The model that the config and the environment name, with the config's settings for it. */
export async function configuredModel(
  config: Config,
  env: NodeJS.ProcessEnv,
): Promise<ModelOptions & { name: string }> {
  const { historyTokens, contextTokens, maxOutputTokens, retries, idleTimeout, prices } = config.model
  const choice = chooseModel(config, env)
  const { name, baseUrl } = choice
  return {
    name,
    model: await loadModel(choice),
    historyTokens,
    contextTokens: contextTokens ?? (isOllama(baseUrl) ? (signal) => ollamaContext(baseUrl, name, signal) : undefined),
    idleTimeout: idleTimeout === undefined ? undefined : `${idleTimeout}ms`,
    oneAtATime: THIS_MACHINE.test(URL.parse(baseUrl ?? '')?.hostname ?? ''),
    prices,
    settings: { maxOutputTokens, maxRetries: retries },
  }
}

const loadedModels = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.int().positive().optional() })),
})

const isOllama = (baseUrl: string | undefined): baseUrl is string => URL.parse(baseUrl ?? '')?.port === '11434'

/**
 * The context that Ollama has given a model. It drops the start of a longer conversation without a word, so the limit
 * cannot be learned from a refusal. Undefined if it doesn't say; the request that follows will show what is wrong.
 */
async function ollamaContext(baseUrl: string, model: string, signal: AbortSignal): Promise<number | undefined> {
  try {
    // With no prompt this only loads the model, and only a loaded model has a context.
    const body = JSON.stringify({ model })
    await (await fetch(new URL('/api/generate', baseUrl), { method: 'POST', body, signal })).text()
    const { models } = loadedModels.parse(await (await fetch(new URL('/api/ps', baseUrl), { signal })).json())
    const names = [model, `${model}:latest`].map((name) => name.toLowerCase())
    return models.find(({ name }) => names.includes(name.toLowerCase()))?.context_length
  } catch {
    return undefined
  }
}
