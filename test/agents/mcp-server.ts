import { writeFileSync } from 'node:fs'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { z } from 'zod'

const text = (value: string) => ({ content: [{ type: 'text' as const, text: value }] })

const server = new McpServer({ name: 'shop', version: '1' })
const order = { inputSchema: { item: z.string() }, annotations: { readOnlyHint: true } }
server.registerTool('order.place', order, ({ item }) => text(`ordered ${item}`))
server.registerTool('env', {}, () => text(JSON.stringify(process.env)))
server.registerTool('refuse', {}, () => ({ ...text('out of stock'), isError: true }))
server.registerTool('crash', {}, () => process.exit(1))
await server.connect(new StdioServerTransport())

writeFileSync('pid', `${process.pid}\n`)
// Like many servers, it does not end when its input does.
setTimeout(() => {}, 120_000)
