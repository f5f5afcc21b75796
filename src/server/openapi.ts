import { z } from 'zod'
import { may, type Verb } from '../core/people/rights.ts'
import { VERSION } from '../version.ts'
import type { App } from './context.ts'
import { errorSchema } from './schemas.ts'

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

function whoMay(verb: Verb): string {
  const roles = (['operator', 'participant', 'asker'] as const).filter((role) => may({ role }, verb, true))
  const names = roles.map((role) => (may({ role }, verb) ? `${role}s` : `${role}s, for what is their own`))
  return `For ${names.join('; ') || 'the first operator'}.`
}

const asJson = (schema: z.ZodType): { 'application/json': { schema: z.ZodType } } => ({
  'application/json': { schema },
})

export function document(app: App, route: RouteDescription): void {
  const { method, path, summary, verb, body, query, response = z.object({}), alsoAs = [] } = route
  const names = [...path.matchAll(/:(\w+)/g)].map(([, name = '']) => name)
  const others = Object.fromEntries(alsoAs.map((type) => [type, { schema: z.string() }]))
  app.openAPIRegistry.registerPath({
    method,
    path: path.replace(/:(\w+)/g, '{$1}'),
    summary,
    description: verb ? whoMay(verb) : 'Needs no token.',
    security: verb ? [{ token: [] }] : [],
    request: {
      params: z.object(Object.fromEntries(names.map((name) => [name, z.string()]))),
      query,
      body: body && { content: asJson(body), required: !body.safeParse({}).success },
    },
    responses: {
      200: { description: 'Done, and committed.', content: { ...asJson(response), ...others } },
      default: { description: 'Refused. The message says why.', content: asJson(errorSchema) },
    },
  })
}

export function openApiDocument(app: App, basePath: string): object {
  app.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' })
  return app.getOpenAPI31Document({
    openapi: '3.1.0',
    info: {
      title: 'Turnwise',
      version: VERSION,
      description: 'Clients should ignore fields and event types that they do not know.',
    },
    servers: [{ url: `${basePath}/v1` }],
  })
}
