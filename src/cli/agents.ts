import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { hasModel, withoutModelKey } from '../agents/model/choice.ts'
import { withoutSecrets } from '../agents/tools/environment.ts'
import type { Config } from '../config/index.ts'
import { causeOf, refuse } from '../core/errors.ts'
import { importOptional } from '../optional.ts'
import type { Agent } from '../runtime/agent/agent.ts'
import { keepKeys } from '../sandbox/keys.ts'
import { Sandbox, settingOf } from '../sandbox/sandbox.ts'

export interface AgentFlags {
  agent?: string
  model?: string
  baseUrl?: string
  workdir?: string
  runbook?: string
  /** What follows `--`. */
  command?: string[]
}

/** The agent that the flags, the config or the environment name, in that order. Only that one is loaded. */
export async function chooseAgent(flags: AgentFlags, base: Config, env: NodeJS.ProcessEnv): Promise<Agent> {
  const config = withFlags(base, flags)
  const { command = [] } = flags
  const kind = flags.agent ?? impliedBy(flags) ?? config.agent ?? defaultKind(config, env)
  if (command.length > 0 && kind !== 'acp')
    refuse('invalid_config', `The command "${command[0]}" is only for an ACP agent: add --agent acp, or leave it out.`)

  if (kind === 'acp') {
    const { acpAgentFrom } = await import('../agents/acp/from-config.ts')
    return acpAgentFrom(config, command)
  }
  if (kind !== 'runbook' && kind !== 'model') return loadAgent(resolve(flags.agent ? '.' : config.dir, kind))

  const sandbox = sandboxOf(config)
  const { workdir } = sandbox
  if (!statSync(workdir, { throwIfNoEntry: false })?.isDirectory())
    refuse('invalid_config', `There is no folder ${workdir}: make it, or name another with --workdir.`)
  const commandEnv = withoutSecrets(withoutModelKey(config, env), config.tools.passEnv)
  if (kind === 'runbook') {
    const { runbookAgentIn } = await import('../agents/runbook/agent.ts')
    return runbookAgentIn(sandbox, {
      file: config.runbook && resolve(config.dir, config.runbook),
      env: commandEnv,
      operatorsOnly: config.sentences.operatorsOnly,
    })
  }
  const { modelAgentFrom } = await importOptional(
    'ai',
    () => import('../agents/model/from-config.ts'),
    'The model agent',
  )
  return modelAgentFrom(config, env, { sandbox, commandEnv })
}

export const sandboxOf = (config: Config): Sandbox =>
  new Sandbox(config.workdir === undefined ? process.cwd() : resolve(config.dir, config.workdir), settingOf(config))

/** The config with the flags laid over it. A flag's path is relative to the current folder. */
export function withFlags(config: Config, { model, baseUrl, workdir, runbook }: AgentFlags): Config {
  return {
    ...config,
    workdir: workdir === undefined ? config.workdir : resolve(workdir),
    runbook: runbook === undefined ? config.runbook : resolve(runbook),
    model: { ...config.model, name: model ?? config.model.name, baseUrl: baseUrl ?? config.model.baseUrl },
  }
}

function impliedBy({ command = [], runbook, model, baseUrl }: AgentFlags): string | undefined {
  if (command.length > 0) return 'acp'
  if (runbook !== undefined) return 'runbook'
  return model !== undefined || baseUrl !== undefined ? 'model' : undefined
}

const defaultKind = (config: Config, env: NodeJS.ProcessEnv): string =>
  config.runbook === undefined && hasModel(config, env) ? 'model' : 'runbook'

async function loadAgent(file: string): Promise<Agent> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    refuse('invalid_config', `There is no agent at ${file}: --agent takes runbook, model, acp or a module's path.`)
  keepKeys({ readOnly: [file] })
  const module: { default?: Partial<Agent> } = await import(pathToFileURL(file).href).catch((error: unknown) =>
    refuse('invalid_config', `The agent ${file} could not be loaded: ${causeOf(error)}`),
  )
  const agent = await module.default
  if (typeof agent?.step !== 'function')
    refuse('invalid_config', `${file} must export an agent as its default: export default defineAgent({ name, step }).`)
  return agent as Agent
}
