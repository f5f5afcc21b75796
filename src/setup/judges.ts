import { hasModel, namesModel } from '../agents/model/choice.ts'
import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import { Adviser, type AdviserConnection } from '../judges/adviser.ts'
import { judgePause } from '../judges/index.ts'
import { readRelation } from '../judges/relation/judge.ts'
import { modelBackedJudges } from '../judges/second-opinion.ts'
import { readStop } from '../judges/stop/judge.ts'
import { Trial } from '../judges/trial.ts'
import type { Agent } from '../runtime/agent/agent.ts'
import type { Judges } from '../runtime/agent/judges.ts'
import { consultConfigured } from './model.ts'
import type { RuntimeOptions } from './options.ts'

const BACKED = ['stop', 'relation'] as const

/** A replacement in code goes before the config's choice. */
export async function judgesFor(
  config: Config,
  { agent, judges: replacements = {} }: Partial<RuntimeOptions> = {},
): Promise<Judges> {
  const isDemanded = BACKED.some((name) => config.judges[name] === 'model' && !replacements[name])
  const isAtHand = Boolean(config.judges.model || agent?.consult) || namesModel(config, process.env)
  if (isDemanded && !isAtHand && !hasModel(config, process.env)) {
    refuse(
      'invalid_config',
      'A judge is set to "model", but no model is named: set judges.model or model.name in the config.',
    )
  }
  // A model that was asked for must work from the start. One that is merely there loads with the first question.
  const connection = isDemanded ? await connect(config, agent) : undefined
  const adviser = new Adviser(async () => connection ?? connect(config, agent))
  const backed = modelBackedJudges(adviser, config.judges.relation === 'model' ? undefined : new Trial())
  const usesModel = (name: (typeof BACKED)[number]): boolean =>
    config.judges[name] === undefined ? isAtHand : config.judges[name] === 'model'
  const {
    stop = usesModel('stop') ? backed.stop : readStop,
    relation = usesModel('relation') ? backed.relation : readRelation,
    pause = judgePause,
  } = replacements
  return { stop, relation, pause }
}

async function connect(config: Config, agent: Agent | undefined): Promise<AdviserConnection> {
  const { model: name } = config.judges
  const consult =
    name === undefined
      ? (agent?.consult ?? (await consultConfigured(config)))
      : await consultConfigured({ ...config, model: { ...config.model, name } })
  return { consult, isBusyWhileReplying: agent?.consult !== undefined && (await answersOneAtATime(config)) }
}

async function answersOneAtATime(config: Config): Promise<boolean> {
  if (!namesModel(config, process.env)) return false
  const { configuredModel } = await import('../agents/model/configured.ts')
  // An agent that was given its model in code needs no complete one in the config.
  const configured = await configuredModel(config, process.env).catch(() => undefined)
  return configured?.oneAtATime === true
}
