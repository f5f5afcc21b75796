import { Hono } from 'hono'
import type { App, ServerContext } from './context.ts'
import { json } from './endpoint.ts'
import { agUiRoutes } from './protocols/ag-ui/index.ts'
import { aiSdkRoutes } from './protocols/ai-sdk/index.ts'
import { mcpRoutes } from './protocols/mcp/index.ts'
import { addendaRoutes } from './routes/addenda.ts'
import { askRoutes } from './routes/asks.ts'
import { attachmentRoutes } from './routes/attachments.ts'
import { channelRoutes } from './routes/channels.ts'
import { controlRoutes } from './routes/controls.ts'
import { forkRoutes } from './routes/forks.ts'
import { memoryRoutes } from './routes/memory.ts'
import { messageRoutes } from './routes/messages.ts'
import { peopleRoutes } from './routes/people.ts'
import { recordRoutes } from './routes/record.ts'
import { serviceRoutes } from './routes/service.ts'
import { sessionListRoutes } from './routes/session-list.ts'
import { sessionRoutes } from './routes/sessions.ts'
import { wakeRoutes } from './routes/wakes.ts'

const ROUTES = [
  messageRoutes,
  sessionRoutes,
  sessionListRoutes,
  controlRoutes,
  wakeRoutes,
  forkRoutes,
  recordRoutes,
  attachmentRoutes,
  serviceRoutes,
  peopleRoutes,
  memoryRoutes,
  askRoutes,
  mcpRoutes,
  aiSdkRoutes,
  agUiRoutes,
  channelRoutes,
  addendaRoutes,
]

/** All the routes under `/v1`. */
export function createApi(context: ServerContext, basePath: string): App {
  const app = new Hono()
  for (const addRoutes of ROUTES) addRoutes(app, context)
  let description: object | undefined
  app.get('/openapi.json', async () => {
    // Its library is slow to load, and most servers are never asked.
    const { openApiDocument } = await import('./openapi.ts')
    description ??= openApiDocument(context.routes, basePath)
    return json(description)
  })
  return app
}
