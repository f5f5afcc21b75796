import type { Config } from '../../config/index.ts'
import { chooseModel } from './choice.ts'
import type { ModelOptions } from './client.ts'
import { isOllama, ollamaContext } from './ollama.ts'
import { loadModel } from './provider.ts'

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
