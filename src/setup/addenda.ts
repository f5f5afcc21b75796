import type { Config } from '../config/index.ts'
import type { Agent, Consult } from '../runtime/agent/agent.ts'
import { checkAgent } from '../runtime/agent/agent-check.ts'
import type { Plugin } from '../runtime/plugins/plugin.ts'
import { consultConfigured, consultModel, defaultConsult } from './model.ts'

// biome-ignore lint/suspicious/noTsIgnore: only a project without the package has the error
/** @ts-ignore `ai` is optional, and our types must compile without it. */
type LanguageModel = import('ai').LanguageModel

export interface AddendaOptions {
  /** Finds, scores and words addenda. Default: the agent's own model, or else the configured one. */
  addendaModel?: LanguageModel
}

type Options = AddendaOptions & { agent: Agent }

async function consultFor(config: Config, { addendaModel, agent }: Options): Promise<Consult | undefined> {
  const { useModel } = config.addenda
  if (useModel === false) return undefined
  if (addendaModel)
    return consultModel({ model: addendaModel, prices: config.model.prices, settings: { maxRetries: 0 } })
  checkAgent(agent)
  if (useModel) return agent.consult ?? consultConfigured(config)
  // Nobody asked for it, so a model that cannot be loaded costs the addenda and not the start. Operators see why.
  return defaultConsult(config, agent).catch((error: unknown) => () => Promise.reject(error))
}

export async function addendaPlugins(config: Config, options: Options): Promise<Plugin[]> {
  if (!config.addenda.enabled) return []
  const { addendaPlugin } = await import('../addenda/plugin.ts')
  return [addendaPlugin(config, await consultFor(config, options))]
}
