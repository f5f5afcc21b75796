import { resolve } from 'node:path'
import type { Config } from '../../config/index.ts'
import { refuse } from '../../core/errors.ts'
import type { Agent } from '../../runtime/agent.ts'
import { fileTools, mcpTools, shellTool } from '../tools/index.ts'
import { requireNamesAmong } from '../tools/tool-name.ts'
import { modelAgent } from './agent.ts'
import { hasModel, withoutModelKey } from './choice.ts'
import { configuredModel } from './configured.ts'

export interface Workplace {
  workdir: string
  commandEnv: NodeJS.ProcessEnv
  offLimits: readonly string[]
}

/** The model agent of `turnwise serve`. */
export async function modelAgentFrom(config: Config, env: NodeJS.ProcessEnv, workplace: Workplace): Promise<Agent> {
  const { workdir, commandEnv } = workplace
  if (!hasModel(config, env))
    refuse(
      'invalid_config',
      'The model agent needs a model: set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model and --base-url.',
    )
  const model = await configuredModel(config, env)
  const { participants } = config.tools
  requireNamesAmong(config.tools.enabled, participants, 'tools.participants')
  const ours = {
    shell: shellTool({ workdir, env: commandEnv, participants: participants.includes('shell') }),
    ...fileTools({
      workdir,
      offLimits: serverPaths(config, workplace),
      participants: participants.filter((name) => name !== 'shell'),
    }),
  }
  const enabled = Object.fromEntries(config.tools.enabled.map((name) => [name, ours[name]]))
  const mcp = await mcpTools(config.mcpServers, { workdir: config.dir, env: withoutModelKey(config, env) })
  return modelAgent({
    ...model,
    instructions: config.model.instructions,
    tools: { ...mcp.tools, ...enabled },
    requestsTakeOver: config.model.requestsTakeOver,
    reminds: config.model.reminds,
    closing: config.addenda.closing,
    tooLong: config.sentences.tooLong,
    start: mcp.start,
    close: mcp.close,
  })
}

/** With the token the model could approve its own actions, and with a response file answer its own questions. */
function serverPaths({ dir, questions, googleChat }: Config, { offLimits }: Workplace): string[] {
  const configured = [questions.dir, googleChat?.credentials].flatMap((path) => (path ? [resolve(dir, path)] : []))
  return [...offLimits.map((path) => resolve(path)), ...configured]
}
