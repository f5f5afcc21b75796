export { type FileToolOptions, fileTools } from './guarded-files.ts'
export { type McpServers, type McpTools, mcpTools } from './mcp.ts'
export { type ShellOptions, shellTool } from './shell.ts'
