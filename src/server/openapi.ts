import { z } from 'zod'
import { VERSION } from '../version.ts'
import type { App } from './context.ts'
import type { Access, Spec } from './endpoint.ts'
import { errorSchema } from './schemas.ts'

const WHO: Record<Access, string> = {
  operator: 'For operators.',
  session: "For operators, and the session's participants within their rights.",
  asker: 'For operators and askers.',
  token: 'For anybody with a token.',
}

const asJson = (schema: z.ZodType): { 'application/json': { schema: z.ZodType } } => ({
  'application/json': { schema },
})

export function document(app: App, spec: Omit<Spec, 'access'> & { access?: Access }): void {
  const { method, path, summary, access, body, query, response = z.object({}), alsoAs = [] } = spec
  const names = [...path.matchAll(/:(\w+)/g)].map(([, name = '']) => name)
  const others = Object.fromEntries(alsoAs.map((type) => [type, { schema: z.string() }]))
  app.openAPIRegistry.registerPath({
    method,
    path: path.replace(/:(\w+)/g, '{$1}'),
    summary,
    description: access ? WHO[access] : 'Needs no token.',
    security: access ? [{ token: [] }] : [],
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
