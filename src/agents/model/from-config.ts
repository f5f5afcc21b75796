import type { Config } from '../../config/index.ts'
import { refuse } from '../../core/errors.ts'
import type { Agent } from '../../runtime/agent/agent.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'
import { fileToolsIn } from '../tools/guarded-files.ts'
import { mcpToolsIn } from '../tools/mcp.ts'
import { shellToolIn } from '../tools/shell.ts'
import { requireNamesAmong } from '../tools/tool-name.ts'
import { modelAgent } from './agent.ts'
import { hasModel, withoutModelKey } from './choice.ts'
import { configuredModel } from './configured.ts'

export interface CommandSetup {
  sandbox: Sandbox
  commandEnv: NodeJS.ProcessEnv
}

/** The model agent of `turnwise serve`. */
export async function modelAgentFrom(config: Config, env: NodeJS.ProcessEnv, commands: CommandSetup): Promise<Agent> {
  const { sandbox, commandEnv } = commands
  if (!hasModel(config, env))
    refuse(
      'invalid_config',
      'The model agent needs a model: set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model and --base-url.',
    )
  const model = await configuredModel(config, env)
  const { participants } = config.tools
  requireNamesAmong(config.tools.enabled, participants, 'tools.participants')
  const unconfined = config.sandbox ? config.sandbox.unconfinedMcpServers : []
  requireNamesAmong(Object.keys(config.mcpServers), unconfined, 'sandbox.unconfinedMcpServers')
  const ours = {
    shell: shellToolIn(sandbox, { env: commandEnv, participants: participants.includes('shell') }),
    ...fileToolsIn(sandbox, { participants: participants.filter((name) => name !== 'shell') }),
  }
  const enabled = Object.fromEntries(config.tools.enabled.map((name) => [name, ours[name]]))
  const mcp = await mcpToolsIn(config.mcpServers, { workdir: config.dir, env: withoutModelKey(config, env), sandbox })
  const agent = modelAgent({
    ...model,
    instructions: config.model.instructions,
    tools: { ...mcp.tools, ...enabled },
    requestsTakeOver: config.model.requestsTakeOver,
    reminds: config.model.reminds,
    closing: config.addenda.closing,
    tooLong: config.sentences.tooLong,
    start(host) {
      if (config.tools.enabled.includes('shell')) sandbox.start(host)
      mcp.start(host)
    },
    close: mcp.close,
  })
  return { ...agent, workdir: sandbox.workdir }
}
