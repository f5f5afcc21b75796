import { importOptional } from '../../../optional.ts'

/** The MCP library is heavy, so it is loaded when the first client comes. */
export function loadMcp(): Promise<typeof import('./tools.ts')> {
  return importOptional('@modelcontextprotocol/server', () => import('./tools.ts'), 'The MCP server')
}
