import type { Context } from 'hono'
import type { z } from 'zod'
import { refuse } from '../core/errors.ts'
import type { Person } from '../core/vocabulary.ts'
import { parseInput } from '../runtime/inputs.ts'
import { readJson, type SizeCheck } from './body.ts'
import type { App, ServerContext } from './context.ts'
import { type Credential, personOf } from './credentials.ts'
import { document } from './openapi.ts'

/**
 * Who may call a route besides operators: nobody, a participant of the session `:id`, an asker, or anybody with a
 * valid token. What a participant may do within their session is the core's to say.
 */
export type Access = 'operator' | 'session' | 'asker' | 'token'

export interface Spec<Body extends z.ZodType = z.ZodType, Query extends z.ZodObject = z.ZodObject> {
  method: 'get' | 'post' | 'patch' | 'delete'
  /** Below `/v1`, with `:name` for a parameter. */
  path: string
  summary: string
  access: Access
  body?: Body
  /** For a body that has limits of its own. */
  readBody?: BodyReader
  query?: Query
  response?: z.ZodType
  /** Media types that it can answer with besides JSON. */
  alsoAs?: string[]
  /** Such a route is served even under overload, as Stop must be. */
  urgent?: true
}

/** A request whose token has been checked. */
export interface Authorized {
  c: Context
  credential: Credential
  by: Person
}

export type BodyReader = (request: Authorized, hold: SizeCheck) => Promise<unknown>

export interface Call<Body, Query> extends Authorized {
  /** The path's `:id`. */
  sessionId: string
  param(name: string): string
  /** As it was sent. Whoever takes it validates it, as the runtime's methods do. */
  body: Body
  query: Query
}

/** Adds a route and its description. The handler gives a `Response`, a value for JSON, or nothing for `{}`. */
export type AddRoute = <Body extends z.ZodType = z.ZodUnknown, Query extends z.ZodObject = z.ZodObject>(
  spec: Spec<Body, Query>,
  handler: (call: Call<z.input<Body>, z.output<Query>>) => unknown,
) => void

export const endpoints =
  (app: App, context: ServerContext): AddRoute =>
  (spec, handler) =>
    addRoute(app, context, spec, handler)

function addRoute<Body extends z.ZodType, Query extends z.ZodObject>(
  app: App,
  context: ServerContext,
  spec: Spec<Body, Query>,
  handler: (call: Call<z.input<Body>, z.output<Query>>) => unknown,
): void {
  document(app, spec)
  app.on(spec.method, spec.path, async (c) => {
    const param = (name: string): string => c.req.param(name) ?? ''
    const sessionId = param('id')
    const credential = await authorize(context, c, spec.access, sessionId, spec.urgent)
    return context.limits.admit(spec.urgent === true, async (checkSize, hold) => {
      const by = personOf(credential)
      const body = (spec.body &&
        (await (spec.readBody?.({ c, credential, by }, hold) ?? readJson(c.req.raw, checkSize)))) as z.input<Body>
      const query = (spec.query && parseInput(spec.query, filledIn(c.req.query()))) as z.output<Query>
      const result = await handler({ c, credential, by, sessionId, param, body, query })
      return result instanceof Response ? result : json(result ?? {})
    })
  })
}

/** Forms and templates send a parameter that has no value as an empty one. */
const filledIn = (query: object): object =>
  Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ''))

export function json(value: unknown, status = 200, headers?: Record<string, string>): Response {
  return new Response(JSON.stringify(value), {
    status,
    headers: {
      'content-type': 'application/json',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      ...headers,
    },
  })
}

const LESSER = 'turnwise.lesser'

/** Whether the request came with a participant's or an asker's token. */
export const isLesser = (c: Context): boolean => c.get(LESSER) === true

/** The request's credential, if it has this access. For a route that `endpoints` doesn't fit. */
export async function authorize(
  context: ServerContext,
  c: Context,
  access: Access,
  sessionId?: string,
  urgent = false,
): Promise<Credential> {
  const { credentials, host, limits } = context
  const credential = credentials.verify(c.req.header('authorization'), host.clock.now())
  if (credential.kind === 'operator') return credential
  c.set(LESSER, true)
  if (credential.kind === 'asker') {
    if (access !== 'asker' && access !== 'token')
      refuse('forbidden', "An asker's token can only ask questions and wait for answers.")
    limits.charge(`asker\n${credential.name}`)
    return credential
  }
  if (access === 'operator' || access === 'asker') refuse('forbidden', 'Only an operator can do this.')
  if (access === 'session' && sessionId !== credential.sessionId)
    refuse('forbidden', 'That token is for another session.')
  // Urgent requests have an allowance of their own, so that nobody uses up their right to stop.
  limits.charge(`${credential.salt}\n${credential.name}\n${urgent}`)
  const state = await host.state(credential.sessionId)
  if (state?.salt !== credential.salt) refuse('not_found', "That token's session has been deleted.")
  return credential
}

export const wantsStream = (c: Context): boolean => c.req.header('accept')?.includes('text/event-stream') ?? false
