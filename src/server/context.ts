import type { Hono } from 'hono'
import type { z } from 'zod'
import type { Verb } from '../core/people/rights.ts'
import type { RuntimeHost } from '../runtime/plugins/host.ts'
import type { Runtime } from '../runtime/runtime.ts'
import type { Credentials } from './credentials.ts'
import type { EventStreams } from './event-streams.ts'
import type { HeldRequests } from './held-requests.ts'
import type { LoadLimits } from './limits.ts'
import type { Metrics } from './metrics.ts'

/** The routes under `/v1`. */
export type App = Hono

/** What the OpenAPI document says of a route. */
export interface RouteDescription {
  method: 'get' | 'post' | 'put' | 'patch' | 'delete'
  /** Below `/v1`, with `:name` for a parameter. `:id` is a session, which the caller must be allowed to enter. */
  path: string
  summary: string
  /** What calling it is, in the table of rights. Without one, it needs no token. */
  verb?: Verb
  body?: z.ZodType
  query?: z.ZodObject
  response?: z.ZodType
  /** Media types that it can answer with besides JSON. */
  alsoAs?: string[]
}

/** What every route of one server shares. */
export interface ServerContext {
  runtime: Runtime
  host: RuntimeHost
  credentials: Credentials
  limits: LoadLimits
  held: HeldRequests
  streams: EventStreams
  metrics: Metrics
  /** Each route adds itself. */
  routes: RouteDescription[]
}
