import {
  type CallToolResult,
  fromJsonSchema,
  type JsonSchemaType,
  type Tool as Listed,
} from '@modelcontextprotocol/client'
import { causeOf, refuse } from '../../core/errors.ts'
import type { Tool } from '../../runtime/agent.ts'
import type { McpConnection } from './mcp-connection.ts'
import { asToolName, requireNamesAmong } from './tool-name.ts'

export { McpConnection } from './mcp-connection.ts'

/** The runtime keeps the time limit, so the client's own minute must not end a call. */
const LONGEST_TIMER_MS = 2 ** 31 - 1

export async function toolsOf(connection: McpConnection): Promise<[string, Tool][]> {
  const { name: server, config } = connection
  const { tools } = await connection
    .client()
    .then((client) => client.listTools())
    .catch((error: unknown) => refuse('invalid_config', `The MCP server "${server}" cannot be used: ${causeOf(error)}`))
  const names = tools.map(({ name }) => name)
  requireNamesAmong(names, Object.keys(config.gates), `mcpServers.${server}.gates`)
  requireNamesAmong(names, config.participants, `mcpServers.${server}.participants`)
  return tools.map((listed) => [asToolName(`${server}_${listed.name}`), toTool(connection, listed)])
}

/** A server's own claim that a tool only reads opens no gate. */
function toTool(connection: McpConnection, { name, description, inputSchema }: Listed): Tool<Record<string, unknown>> {
  const { gate, gates, participants } = connection.config
  return {
    description,
    input: fromJsonSchema<Record<string, unknown>>(inputSchema as JsonSchemaType),
    gate: Object.hasOwn(gates, name) ? gates[name] : gate,
    participants: participants.includes(name),
    async run(args, { signal, progress }) {
      const client = await connection.client()
      const result = await client.callTool(
        { name, arguments: args },
        {
          signal,
          timeout: LONGEST_TIMER_MS,
          onprogress: ({ message, progress: done, total }) =>
            progress({ text: message, fraction: total && done / total }),
        },
      )
      if (result.isError) throw new Error(textOf(result))
      return textOf(result)
    },
  }
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const pieces = content.map((block) => {
    if (block.type === 'text') return block.text
    if (block.type === 'resource_link') return `${block.name}: ${block.uri}`
    if (block.type === 'resource') return 'text' in block.resource ? block.resource.text : block.resource.uri
    return `[The tool also gave ${block.mimeType}, which is not shown.]`
  })
  return pieces.join('\n') || (JSON.stringify(structuredContent) ?? '')
}
