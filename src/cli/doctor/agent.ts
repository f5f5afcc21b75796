import { chooseModel, modelFor, namesModel } from '../../agents/model/choice.ts'
import type { Config } from '../../config/index.ts'
import { causeOf } from '../../core/errors.ts'
import { checkAgent } from '../../runtime/agent/agent-check.ts'
import { type AgentFlags, chooseAgent, withFlags } from '../agents.ts'
import { type DiagnosisResult, failed, ok, warning } from './finding.ts'

const ANSWER_MS = 30_000
/** The fewest that every provider accepts. */
const TOKENS = 16

export async function checkChosenAgent(
  flags: AgentFlags,
  config: Config,
  env: NodeJS.ProcessEnv,
): Promise<DiagnosisResult> {
  const agent = await chooseAgent(flags, config, env)
  try {
    checkAgent(agent)
    return ok(`"${agent.name}" loads.`)
  } finally {
    await agent.close?.()
  }
}

/** Only a real call shows that the address, the key and the name all fit. */
export async function checkModel(flags: AgentFlags, base: Config, env: NodeJS.ProcessEnv): Promise<DiagnosisResult> {
  const config = withFlags(base, flags)
  const { enabled, useModel = namesModel(config, env) } = config.addenda
  const isNeeded = (flags.agent ?? config.agent ?? 'model') === 'model' || (enabled && useModel)
  const model = isNeeded ? await modelFor(config, env) : undefined
  if (!model)
    return ok(
      isNeeded
        ? 'None is set. To use one, set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model.'
        : 'None is needed.',
    )

  const { name, apiKey } = chooseModel(config, env)
  const { APICallError, generateText } = await import('ai')
  try {
    const abortSignal = AbortSignal.timeout(ANSWER_MS)
    await generateText({ model, prompt: 'Say "ok".', maxOutputTokens: TOKENS, maxRetries: 0, abortSignal })
    return ok(`${name} answers.`)
  } catch (error) {
    const status = APICallError.isInstance(error) ? error.statusCode : undefined
    // Providers quote a wrong key back.
    const cause = apiKey ? causeOf(error).replaceAll(apiKey, '[key]') : causeOf(error)
    return (status === 429 ? warning : failed)(`${name} did not answer (${cause}). ${adviceFor(status)}`)
  }
}

function adviceFor(status: number | undefined): string {
  if (status === undefined) return 'Check its address, and that it runs.'
  if (status === 401 || status === 403) return 'Check the API key.'
  if (status === 429) return "Check the account's limits and credit."
  return status >= 500 ? 'The provider is in trouble: try again later.' : "Check the model's name and address."
}
