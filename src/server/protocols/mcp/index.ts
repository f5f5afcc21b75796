import { z } from 'zod'
import { localAsks } from '../../../asks/local.ts'
import type { App, ServerContext } from '../../context.ts'
import { authorize, endpoints, json } from '../../endpoint.ts'
import { loadMcp } from './load.ts'

/** MCP over HTTP, without sessions: each request stands alone, so a restart or another server loses nothing. */
export function mcpRoutes(app: App, context: ServerContext): void {
  endpoints(app, context)(
    {
      method: 'post',
      path: '/mcp',
      summary: 'The MCP tools "ask", "wait" and "withdraw", over Streamable HTTP',
      access: 'asker',
      body: z.unknown(),
      alsoAs: ['text/event-stream'],
    },
    async ({ c, by, body }) => (await loadMcp()).answerMcp(localAsks(context.host, by.name), c.req.raw, body),
  )

  // Clients try to open a stream and to end their session, and take only a 405 to mean that there is neither.
  app.on(['GET', 'DELETE'], '/mcp', async (c) => {
    await authorize(context, c, 'asker')
    const error = { code: 'invalid_input', message: 'This MCP server takes only POST.' }
    return json({ error }, 405, { allow: 'POST' })
  })
}
