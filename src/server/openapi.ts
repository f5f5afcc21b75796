import { OpenAPIHono } from '@hono/zod-openapi'
import { z } from 'zod'
import { may, type Verb } from '../core/people/rights.ts'
import { VERSION } from '../version.ts'
import type { RouteDescription } from './context.ts'
import { errorSchema } from './schemas.ts'

function whoMay(verb: Verb): string {
  const roles = (['operator', 'participant', 'asker'] as const).filter((role) => may({ role }, verb, true))
  const names = roles.map((role) => (may({ role }, verb) ? `${role}s` : `${role}s, for what is their own`))
  return `For ${names.join('; ') || 'the first operator'}.`
}

const jsonContent = (schema: z.ZodType): { 'application/json': { schema: z.ZodType } } => ({
  'application/json': { schema },
})

function register(app: OpenAPIHono, route: RouteDescription): void {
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
      body: body && { content: jsonContent(body), required: !body.safeParse({}).success },
    },
    responses: {
      200: { description: 'Done, and committed.', content: { ...jsonContent(response), ...others } },
      default: { description: 'Refused. The message says why.', content: jsonContent(errorSchema) },
    },
  })
}

export function openApiDocument(routes: readonly RouteDescription[], basePath: string): object {
  const app = new OpenAPIHono()
  for (const route of routes) register(app, route)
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
