import type { z } from 'zod'
import { agentKeys } from '../../config/agents.ts'
import { describeIssues } from '../../config/fields.ts'
import { refuse } from '../../core/errors.ts'
import { importOptional } from '../../optional.ts'
import type { AgentHost, Tool } from '../../runtime/agent.ts'
import type { Surroundings } from './mcp-connection.ts'

/** Servers by name, as under `mcpServers` in the config. */
export type McpServers = NonNullable<z.input<typeof agentKeys.mcpServers>>

export interface McpTools {
  /** Each is named `server_tool`, and needs approval unless its server's `gate` or `gates` say otherwise. */
  tools: Record<string, Tool>
  /** As an agent's `start`, it tells operators of tools whose schemas had to be simplified. */
  start(host: AgentHost): void
  close(): Promise<void>
}

/** Connects to MCP servers, and gives their tools. If one cannot be reached, none is left running. */
export async function mcpTools(
  servers: McpServers,
  { workdir = '.', env = process.env }: Partial<Surroundings> = {},
): Promise<McpTools> {
  const parsed = agentKeys.mcpServers.safeParse(servers)
  if (!parsed.success) refuse('invalid_config', `The MCP servers are not valid.\n${describeIssues(parsed.error)}`)
  const entries = Object.entries(parsed.data)
  if (entries.length === 0) return { tools: {}, start() {}, close: async () => {} }

  const { McpConnection, toolsOf } = await importOptional(
    '@modelcontextprotocol/client',
    () => import('./mcp-tools.ts'),
    'An MCP server',
  )
  const connections = entries.map(([name, config]) => new McpConnection(name, config, { workdir, env }))
  const close = async (): Promise<void> => void (await Promise.all(connections.map((each) => each.close())))
  try {
    const named = (await Promise.all(connections.map(toolsOf))).flat()
    const twin = named.find(({ name }, index) => named.findIndex((other) => other.name === name) < index)
    if (twin) refuse('invalid_config', `Two MCP tools would both be called ${twin.name}: rename a server.`)
    return {
      tools: Object.fromEntries(named.map(({ name, tool }) => [name, tool])),
      start(host) {
        for (const { name, problem } of named) if (problem) host.setProblem(`mcp/${name}`, problem)
      },
      close,
    }
  } catch (error) {
    await close()
    throw error
  }
}
