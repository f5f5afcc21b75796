import type { Client, Tool as Definition } from '@modelcontextprotocol/client'
import { z } from 'zod'
import { causeOf, refuse } from '../../core/errors.ts'
import type { Tool } from '../../runtime/agent/agent.ts'
import type { McpConnection } from './mcp-connection.ts'
import { failureOf, textOf } from './mcp-results.ts'
import { inputOf, type McpInput } from './mcp-schemas.ts'
import { asToolName, requireNamesAmong } from './tool-name.ts'

export { McpConnection } from './mcp-connection.ts'

/** The runtime keeps the time limit, so the client's own minute must not end a call. */
const LONGEST_TIMER_MS = 2 ** 31 - 1
const MOST_PAGES = 100

/** The client's own reading refuses the whole list for one odd tool. */
const listedShape = z.object({
  name: z.string(),
  description: z.string().optional().catch(undefined),
  inputSchema: z.unknown().optional(),
})
const pageShape = z.object({ tools: z.array(listedShape), nextCursor: z.string().nullish() })
type Listed = z.output<typeof listedShape>

export interface ServedTool {
  name: string
  tool: Tool
  /** What operators should know of it. */
  problem?: string
}

export async function toolsOf(connection: McpConnection): Promise<ServedTool[]> {
  const { name: server, config } = connection
  const tools = await connection
    .client()
    .then(listTools)
    .catch((error: unknown) => refuse('invalid_config', `The MCP server "${server}" cannot be used: ${causeOf(error)}`))
  const names = tools.map(({ name }) => name)
  requireNamesAmong(names, Object.keys(config.gates), `mcpServers.${server}.gates`)
  requireNamesAmong(names, config.participants, `mcpServers.${server}.participants`)
  return tools.map((listed) => {
    const { input, fault } = inputOf(listed.inputSchema)
    const problem =
      fault &&
      `The tool "${listed.name}" of the MCP server "${server}" has a schema that cannot be used (${fault}). ` +
        'The model gets a simpler one, and only the server checks the rest.'
    return { name: asToolName(`${server}_${listed.name}`), tool: toTool(connection, listed, input), problem }
  })
}

async function listTools(client: Client): Promise<Listed[]> {
  const tools: Listed[] = []
  if (!client.getServerCapabilities()?.tools) return tools
  let cursor: string | undefined
  for (let count = 0; count < MOST_PAGES; count++) {
    const page = await client.request({ method: 'tools/list', params: { cursor } }, pageShape)
    // Some servers give their last page again and again.
    if (cursor && page.nextCursor === cursor && page.tools[0]?.name === tools.at(-page.tools.length)?.name) return tools
    tools.push(...page.tools)
    if (!page.nextCursor) return tools
    cursor = page.nextCursor
  }
  throw new Error(`its list of tools has over ${MOST_PAGES} pages.`)
}

/** A server's own claim that a tool only reads opens no gate. */
function toTool(connection: McpConnection, listed: Listed, input: McpInput): Tool<Record<string, unknown>> {
  const { name, description, inputSchema } = listed
  const { gate, gates, participants } = connection.config
  // It has no output schema: a result that departs from one still says what happened.
  const toolDefinition = { name, inputSchema } as Definition
  return {
    description,
    input,
    gate: Object.hasOwn(gates, name) ? gates[name] : gate,
    participants: participants.includes(name),
    async run(args, { signal, progress }) {
      const client = await connection.client()
      const result = await client
        .callTool(
          { name, arguments: args },
          {
            signal,
            toolDefinition,
            timeout: LONGEST_TIMER_MS,
            onprogress: ({ message, progress: done, total }) =>
              progress({ text: message, fraction: total && done / total }),
          },
        )
        .catch((error: unknown) => Promise.reject(failureOf(connection.name, error)))
      if (result.isError) throw new Error(textOf(result) || 'The tool reported an error, and gave no reason.')
      return textOf(result)
    },
  }
}
