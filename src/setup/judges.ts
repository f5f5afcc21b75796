import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import { judgePause } from '../judges/index.ts'
import { readRelation } from '../judges/relation/judge.ts'
import { type AskModel, modelBackedJudges } from '../judges/second-opinion.ts'
import { readStop } from '../judges/stop/judge.ts'
import { importOptional } from '../optional.ts'
import type { Judges } from '../runtime/judges.ts'
import type { RuntimeOptions } from './options.ts'

/** Enough for a model that thinks a little before its one line. */
const ANSWER_TOKENS = 1000

/** A replacement in code goes before the config's choice. */
export async function judgesFor(
  config: Config,
  { judges: replacements = {} }: Partial<RuntimeOptions> = {},
): Promise<Judges> {
  const usesModel = (name: 'stop' | 'relation'): boolean => config.judges[name] === 'model' && !replacements[name]
  const backed = usesModel('stop') || usesModel('relation') ? modelBackedJudges(await connect(config)) : undefined
  const {
    stop = backed && usesModel('stop') ? backed.stop : readStop,
    relation = backed && usesModel('relation') ? backed.relation : readRelation,
    pause = judgePause,
  } = replacements
  return { stop, relation, pause }
}

async function connect(config: Config): Promise<AskModel> {
  const { modelFor } = await import('../agents/model/provider.ts')
  const name = config.judges.model ?? config.model.name
  const model =
    (await modelFor({ ...config, model: { ...config.model, name } }, process.env)) ??
    refuse(
      'invalid_config',
      'A judge is set to "model", but no model is named: set judges.model or model.name in the config.',
    )
  const { generateText } = await importOptional('ai', () => import('ai'), 'A model-backed judge')
  return async (instructions, prompt) => {
    // An action is held meanwhile, so there is no second try.
    const limits = {
      maxOutputTokens: ANSWER_TOKENS,
      maxRetries: 0,
      abortSignal: AbortSignal.timeout(config.limits.judgeTimeMs),
    }
    const { text } = await generateText({ model, instructions, prompt, ...limits })
    return text
  }
}
