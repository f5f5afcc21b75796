import { type Config, parseConfig } from '../../config/index.ts'
import { DEFAULT_SENTENCES } from '../../extended-core.ts'
import { importOptional } from '../../optional.ts'
import type { Agent } from '../../runtime/agent/agent.ts'
import { launchOf } from './launch.ts'
import { withOpencodeAsking } from './opencode.ts'

const CODING_STEP_MS = 60 * 60_000

/** The agent that `command` starts, or `acp.command` if that is empty. */
export async function acpAgentFrom(config: Config, command: string[]): Promise<Agent> {
  const launch = launchOf(config, command)
  await importOptional('@agentclientprotocol/sdk', () => import('@agentclientprotocol/sdk'), 'An ACP agent')
  const { createAcpAgent } = await import('./agent.ts')
  const { ownPermissions, startTimeMs } = config.acp
  return createAcpAgent(ownPermissions ? launch : await withOpencodeAsking(launch, startTimeMs), {
    ...config.acp,
    stepTimeMs: stepTimeMsOf(config),
    operatorsOnly: config.sentences.operatorsOnly ?? DEFAULT_SENTENCES.operatorsOnly,
  })
}

/** One step is a coding agent's whole task, for which the usual default is too short. */
function stepTimeMsOf({ acp, limits }: Config): number {
  const isDefault = limits.stepTimeMs === parseConfig({}).limits.stepTimeMs
  return acp.stepTimeMs ?? (isDefault ? CODING_STEP_MS : limits.stepTimeMs)
}
