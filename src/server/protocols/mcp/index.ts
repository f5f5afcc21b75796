import { z } from 'zod'
import type { App, ServerContext } from '../../context.ts'
import { authorize, endpoints, json } from '../../endpoint.ts'
import { asksOf } from '../../routes/asks.ts'

/** MCP over HTTP, without sessions: each request stands alone, so a restart or another server loses nothing. */
export function mcpRoutes(app: App, context: ServerContext): void {
  endpoints(app, context)(
    {
      method: 'post',
      path: '/mcp',
      summary: 'The MCP tools "ask", "wait" and "withdraw", over Streamable HTTP',
      verb: 'ask',
      body: z.unknown(),
      alsoAs: ['text/event-stream'],
    },
    // The MCP library is heavy, so it is loaded when the first client comes.
    async (call) => (await import('./tools.ts')).answerMcp(asksOf(context, call), call.c.req.raw, call.body),
  )

  // Clients try to open a stream and to end their session, and take only a 405 to mean that there is neither.
  app.on(['GET', 'DELETE'], '/mcp', async (c) => {
    await authorize(context, c, 'ask')
    const error = { code: 'invalid_input', message: 'This MCP server takes only POST.' }
    return json({ error }, 405, { allow: 'POST' })
  })
}
