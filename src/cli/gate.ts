import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { plainFileTools } from '../agents/tools/files.ts'
import { shellTool } from '../agents/tools/shell.ts'
import { causeOf, refuse } from '../core/errors.ts'
import { OPERATOR } from '../core/people/people.ts'
import type { Agent } from '../runtime/agent/agent.ts'
import { explainGate, type GateExplanation } from '../runtime/agent/explaining.ts'
import type { ServerFlags } from './commands/options.ts'
import { loadConfig } from './config-file.ts'
import { connect } from './remote/connect.ts'
import { explanationText } from './terminal/gate-explanation.ts'
import { jsonLine } from './terminal/printable.ts'

export interface GateOptions extends ServerFlags {
  tool: string
  config?: string
  workdir?: string
  live?: boolean
  session?: string
  json?: boolean
}

/** Our tools' arguments for a command or a path. What would be written has no bearing on the gate. */
const ARGUMENTS = new Map<string, (given: string) => object>([
  ['shell', (command) => ({ command })],
  ['read_file', (path) => ({ path })],
  ['list_files', (path) => ({ path })],
  ['write_file', (path) => ({ path, content: '' })],
  ['edit_file', (path) => ({ path, oldText: ' ', newText: '' })],
])

export async function gate(given: string, options: GateOptions): Promise<void> {
  const { tool, session: sessionId, live, url, json } = options
  const plain = ARGUMENTS.get(tool)
  const call = { tool, args: plain && !/^\{\s*"/.test(given) ? plain(given) : parseArguments(given) }
  const isLocal = plain && !live && sessionId === undefined && url === undefined
  const explanation = isLocal
    ? await explainByConfig(call, options)
    : await connect(options).explainGate({ ...call, sessionId })
  process.stdout.write(json ? jsonLine(explanation) : `${explanationText(explanation)}\n`)
}

function parseArguments(json: string): unknown {
  try {
    return JSON.parse(json)
  } catch (error) {
    return refuse('invalid_input', `Expected the tool's arguments as JSON (${causeOf(error)}).`)
  }
}

function explainByConfig(call: { tool: string; args: unknown }, options: GateOptions): Promise<GateExplanation> {
  const { config } = loadConfig(options.config)
  const configured = config.workdir === undefined ? '.' : resolve(config.dir, config.workdir)
  const workdir = resolve(options.workdir ?? configured)
  if (!statSync(workdir, { throwIfNoEntry: false })?.isDirectory())
    refuse('invalid_config', `There is no folder ${workdir}: make it, or name another with --workdir.`)
  // Only the server knows how far its commands reach.
  const tools = { ...plainFileTools({ workdir }), shell: { ...shellTool({ workdir }), confinement: undefined } }
  const isCodingAgent = config.agent === 'acp' || (config.agent === undefined && config.acp.command.length > 0)
  const agent: Agent = { name: 'gate', step() {}, ...(isCodingAgent ? { runsOwnTools: true, workdir } : { tools }) }
  return explainGate({ agent, config }, call, OPERATOR)
}
