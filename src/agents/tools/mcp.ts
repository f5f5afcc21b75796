import type { z } from 'zod'
import { agentKeys } from '../../config/agents.ts'
import { describeIssues } from '../../config/fields.ts'
import { refuse } from '../../core/errors.ts'
import { importOptional } from '../../optional.ts'
import type { AgentHost, Tool } from '../../runtime/agent/agent.ts'
import { keepKeys } from '../../sandbox/keys.ts'
import { variablesIn } from '../../sandbox/known-keys.ts'
import { type SandboxOption, sandboxIn } from '../../sandbox/sandbox.ts'
import type { McpConnection, McpEnvironment } from './mcp-connection.ts'
import type { ServedTool } from './mcp-tools.ts'

/** Servers by name, as under `mcpServers` in the config. */
export type McpServers = NonNullable<z.input<typeof agentKeys.mcpServers>>

export interface McpTools {
  /** Each is named `server_tool`, and needs approval unless its server's `gate` or `gates` say otherwise. */
  tools: Record<string, Tool>
  /** As an agent's `start`, it tells operators of tools whose schemas had to be simplified, and of the sandbox. */
  start(host: AgentHost): void
  close(): Promise<void>
}

/** Connects to MCP servers, and gives their tools. If one cannot be reached, none is left running. */
export async function mcpTools(
  servers: McpServers,
  { workdir = '.', env = process.env, sandbox }: Partial<Omit<McpEnvironment, 'sandbox'>> & SandboxOption = {},
): Promise<McpTools> {
  return mcpToolsIn(servers, { workdir, env, sandbox: sandboxIn(workdir, sandbox) })
}

export async function mcpToolsIn(servers: McpServers, environment: McpEnvironment): Promise<McpTools> {
  const parsed = agentKeys.mcpServers.safeParse(servers)
  if (!parsed.success) refuse('invalid_config', `The MCP servers are not valid.\n${describeIssues(parsed.error)}`)
  const entries = Object.entries(parsed.data)
  if (entries.length === 0) return { tools: {}, start() {}, close: async () => {} }

  const { McpConnection, toolsOf } = await importOptional(
    '@modelcontextprotocol/client',
    () => import('./mcp-tools.ts'),
    'An MCP server',
  )
  const connections = entries.map(([name, config]) => new McpConnection(name, config, environment))
  const toolsOfOne = async (connection: McpConnection): Promise<ServedTool[]> =>
    (await toolsOf(connection)).map((served) => ({
      ...served,
      tool: { ...served.tool, confinement: () => connection.confinement },
    }))
  // One server's credentials are not for the others, nor for the shell.
  const releaseVariables = keepKeys({ variables: variablesIn(JSON.stringify(servers)) })
  async function close(): Promise<void> {
    await Promise.all(connections.map((each) => each.close()))
    releaseVariables()
  }
  try {
    const named = (await Promise.all(connections.map(toolsOfOne))).flat()
    const twin = named.find(({ name }, index) => named.findIndex((other) => other.name === name) < index)
    if (twin) refuse('invalid_config', `Two MCP tools would both be called ${twin.name}: rename a server.`)
    return {
      tools: Object.fromEntries(named.map(({ name, tool }) => [name, tool])),
      start(host) {
        if (entries.some(([, { command }]) => command)) environment.sandbox.start(host)
        // The store is open by now, so its files can be hidden.
        for (const connection of connections) void connection.dropIfStale().catch(() => {})
        for (const { name, problem } of named) if (problem) host.setProblem(`mcp/${name}`, problem)
      },
      close,
    }
  } catch (error) {
    await close()
    throw error
  }
}
