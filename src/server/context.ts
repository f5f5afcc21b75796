import type { OpenAPIHono } from '@hono/zod-openapi'
import type { RuntimeHost } from '../runtime/plugins/host.ts'
import type { Runtime } from '../runtime/runtime.ts'
import type { Credentials } from './credentials.ts'
import type { EventStreams } from './event-streams.ts'
import type { HeldRequests } from './held-requests.ts'
import type { Limits } from './limits.ts'
import type { Metrics } from './metrics.ts'

/** The routes under `/v1`. */
export type App = OpenAPIHono

/** What every route of one server shares. */
export interface ServerContext {
  runtime: Runtime
  host: RuntimeHost
  credentials: Credentials
  limits: Limits
  held: HeldRequests
  streams: EventStreams
  metrics: Metrics
}
