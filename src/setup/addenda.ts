import type { EmbeddingModel, LanguageModel } from 'ai'
import type { Assist } from '../addenda/model/assistant.ts'
import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import { importOptional } from '../optional.ts'
import type { Plugin } from '../runtime/plugin.ts'

export interface AddendaOptions {
  /** Does what `addenda.useModel` lists. Default: the configured model. */
  addendaModel?: LanguageModel
  /** Measures how much a topic overlaps the reply, in place of TF-IDF. */
  embeddingModel?: EmbeddingModel
}

async function configuredModel(config: Config): Promise<LanguageModel> {
  const { modelFor } = await import('../agents/model/provider.ts')
  const model = await modelFor(config, process.env)
  return model ?? refuse('invalid_config', 'addenda.useModel needs a model: configure one, or pass addendaModel.')
}

async function assistFor(
  config: Config,
  { addendaModel, embeddingModel }: AddendaOptions,
): Promise<Assist | undefined> {
  const model = config.addenda.useModel.length > 0 ? (addendaModel ?? (await configuredModel(config))) : undefined
  if (!model && !embeddingModel) return undefined
  const { assistWith } = await importOptional(
    'ai',
    () => import('../addenda/model/assistant.ts'),
    'A model for addenda',
  )
  return assistWith({ model, embeddingModel })
}

/** The language model takes time and memory, so it is loaded only here. */
export async function addendaPlugins(config: Config, options: AddendaOptions): Promise<Plugin[]> {
  if (!config.addenda.enabled) return []
  const { addendaPlugin } = await import('../addenda/plugin.ts')
  return [addendaPlugin(await assistFor(config, options))]
}
