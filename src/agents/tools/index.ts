export { type FileToolOptions, fileTools } from './files.ts'
export { type McpServers, type McpTools, mcpTools } from './mcp.ts'
export { type ShellOptions, shellTool } from './shell.ts'
