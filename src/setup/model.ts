import { namesModel } from '../agents/model/choice.ts'
import type { ModelOptions } from '../agents/model/requests/client.ts'
import type { Config } from '../config/index.ts'
import { importOptional } from '../optional.ts'
import type { Agent, Consult } from '../runtime/agent/agent.ts'

/**
 * The agent's own model, or else the one that the config names. A provider's key that merely lies in the environment
 * names none: nobody's conversation goes to a provider that was not chosen for it.
 */
export async function defaultConsult(config: Config, agent: Agent): Promise<Consult | undefined> {
  return agent.consult ?? (namesModel(config, process.env) ? consultConfigured(config) : undefined)
}

export async function consultConfigured(config: Config): Promise<Consult> {
  const { configuredModel } = await import('../agents/model/configured.ts')
  return consultModel(await configuredModel(config, process.env))
}

export async function consultModel(options: ModelOptions): Promise<Consult> {
  const [{ ModelClient }, { consultOn }] = await importOptional(
    'ai',
    () => Promise.all([import('../agents/model/requests/client.ts'), import('../agents/model/consult.ts')]),
    'A model for addenda or judges',
  )
  return consultOn(new ModelClient(options))
}
