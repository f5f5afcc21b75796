import type { z } from 'zod'
import type { acpSettings } from '../../config/acp.ts'
import { parseConfig } from '../../config/index.ts'
import type { Agent } from '../../runtime/agent/agent.ts'
import type { SandboxOption } from '../../sandbox/sandbox.ts'
import { acpAgentFrom } from './from-config.ts'

/** The keys of the config's `acp` section, and the folder to work in (default: the current one). */
export type AcpOptions = z.input<typeof acpSettings> &
  SandboxOption & {
    command: string[]
    workdir?: string
    /** The reply to a participant, unless `participants` is set. Default: that of `sentences.operatorsOnly`. */
    operatorsOnly?: string
  }

/** A coding agent that speaks the Agent Client Protocol, such as `{ command: ['opencode', 'acp'] }`. */
export async function acpAgent({ workdir, operatorsOnly, sandbox, ...acp }: AcpOptions): Promise<Agent> {
  return acpAgentFrom(parseConfig({ acp, workdir, sandbox, sentences: { operatorsOnly } }), [])
}
