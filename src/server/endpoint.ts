import type { Context } from 'hono'
import type { z } from 'zod'
import { hasCode, refuse, TurnwiseError } from '../core/errors.ts'
import { present } from '../core/invariants.ts'
import { OPERATOR } from '../core/people/people.ts'
import { type Actor, requireRight, type Verb } from '../core/people/rights.ts'
import type { Person } from '../core/vocabulary.ts'
import { parseInput } from '../runtime/inputs.ts'
import { HeldUnstored, isOutage } from '../runtime/sessions/unstored-stops.ts'
import { readJson, type SizeCheck } from './body.ts'
import type { App, RouteDescription, ServerContext } from './context.ts'
import type { Credential } from './credentials.ts'
import { whenTaken } from './downloads.ts'
import { requireMayEnter } from './entering.ts'
import { type Admitted, rateKeyOf } from './limits.ts'

/** Below this, the difference between two servers' clocks could say more than the order of sending does. */
const SLOW_UPLOAD_MS = 50

const LARGEST_HELD_BYTES = 32 * 1024

/** The `sessionId` of a call whose path has no `:id`. */
const NO_SESSION = ''

export interface RouteSpec<Body extends z.ZodType = z.ZodType, Query extends z.ZodObject = z.ZodObject>
  extends RouteDescription {
  verb: Verb
  /** Set if it opens the session `:id` when that is new. */
  opens?: true
  /** Its answer for a session that doesn't exist, if that is no error. */
  ifMissing?(): unknown
  body?: Body
  /** For a body that has limits of its own. */
  readBody?: BodyReader
  query?: Query
  /** Such a route is served even under overload, as Stop must be. */
  urgent?: true
  /** For a route that is not urgent: what to do later with a body that calls something off, if the store cannot be read now. */
  ifUnchecked?(body: unknown): ((sessionId: string, by: Person) => Promise<void>) | undefined
}

/** A request whose sender is known. */
export interface Authorized {
  c: Context
  credential: Credential
  by: Person
}

export type BodyReader = (request: Authorized, hold: SizeCheck) => Promise<unknown>

export interface RouteCall<Body, Query> extends Authorized {
  /** The path's `:id`. */
  sessionId: string
  /** When the request began to arrive, if its body then took a while. */
  sentMs: number | undefined
  param(name: string): string
  /** As it was sent. Whoever takes it validates it, as the runtime's methods do. */
  body: Body
  query: Query
}

/** Adds a route and its description. The handler gives a `Response`, a value for JSON, or nothing for `{}`. */
export type AddRoute = <Body extends z.ZodType = z.ZodUnknown, Query extends z.ZodObject = z.ZodObject>(
  spec: RouteSpec<Body, Query>,
  handler: (call: RouteCall<z.input<Body>, z.output<Query>>) => unknown,
) => void

export const endpoints =
  (app: App, context: ServerContext): AddRoute =>
  (spec, handler) =>
    addRoute(app, context, spec, handler)

function addRoute<Body extends z.ZodType, Query extends z.ZodObject>(
  app: App,
  context: ServerContext,
  spec: RouteSpec<Body, Query>,
  handler: (call: RouteCall<z.input<Body>, z.output<Query>>) => unknown,
): void {
  context.routes.push(spec)
  const { host, limits, held } = context
  const { clock, pacer } = host
  type HandledCall = Parameters<typeof handler>[0]

  async function check(c: Context, sessionId: string): Promise<Credential> {
    const credential = await authorize(context, c, spec.verb, spec.urgent)
    if (credential.tokenId !== OPERATOR.id) held.remember(c.req.raw)
    if (sessionId !== NO_SESSION) await requireMayEnter(host, credential, sessionId, spec.opens)
    return credential
  }

  /** Gives whether the request is kept until its sender can be checked. */
  async function hold(c: Context, call: Pick<HandledCall, 'sessionId' | 'param'>): Promise<boolean> {
    if (spec.method !== 'post' || !(spec.urgent || spec.ifUnchecked)) return false
    const checkSize: SizeCheck = (bytes) => (bytes > LARGEST_HELD_BYTES ? refuse('too_large', '') : undefined)
    const body = await readJson(c.req.raw, checkSize, pacer).catch(() => undefined)
    const instead = spec.ifUnchecked?.(body)
    if (body === undefined || !(spec.urgent || instead)) return false
    return held.hold(c.req.raw, async () => {
      const credential = await context.credentials.verify(c.req.raw)
      const { by } = credential
      requireRight(credential.actor, spec.verb, true)
      await requireMayEnter(host, credential, call.sessionId)
      await (instead ? instead(call.sessionId, by) : handler({ ...call, c, credential, by, body } as HandledCall))
    })
  }

  app.on(spec.method, spec.path, async (c) => {
    const param = (name: string): string => present(c.req.param(name), `the path's ":${name}"`)
    const sessionId = c.req.param('id') ?? NO_SESSION
    const begunMs = clock.elapsed()
    let credential: Credential
    try {
      credential = await check(c, sessionId)
    } catch (error) {
      if (spec.ifMissing && hasCode(error, 'not_found')) return toResponse(spec.ifMissing())
      if (error instanceof TurnwiseError && isOutage(error) && (await hold(c, { sessionId, param })))
        throw new HeldUnstored(error)
      throw error
    }
    const { by } = credential
    const caller = rateKeyOf(credential)
    const answer: Admitted<Response> = async (checkSize, holdBody) => {
      const body = (spec.body &&
        (await (spec.readBody?.({ c, credential, by }, holdBody) ??
          readJson(c.req.raw, checkSize, pacer)))) as z.input<Body>
      context.credentials.requireStillValid(credential)
      const query = (spec.query && parseInput(spec.query, filledIn(c.req.query()))) as z.output<Query>
      const tookMs = Math.round(clock.elapsed() - begunMs)
      const sentMs = tookMs >= SLOW_UPLOAD_MS ? clock.now() - tookMs : undefined
      return toResponse(await handler({ c, credential, by, sessionId, sentMs, param, body, query }))
    }
    const isRead = caller !== undefined && c.req.raw.method === 'GET' && spec.verb === 'read'
    return limits.admit(
      caller,
      spec.urgent === true,
      isRead ? inTurn(context, caller, c.req.raw.signal, answer) : answer,
    )
  })
}

/** A participant's reads wait for each other, so that answers which nobody takes cannot pile up. */
function inTurn(
  { limits, host }: ServerContext,
  caller: string,
  signal: AbortSignal,
  answer: Admitted<Response>,
): Admitted<Response> {
  return async (...checks) => {
    const leave = await limits.awaitRead(caller)
    try {
      const response = await answer(...checks)
      // An answer to somebody who has gone is neither read nor cancelled.
      if (signal.aborted) leave()
      else signal.addEventListener('abort', leave)
      return whenTaken(response, host.clock, leave)
    } catch (error) {
      leave()
      throw error
    }
  }
}

const toResponse = (result: unknown): Response => (result instanceof Response ? result : json(result ?? {}))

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

const ACTOR = 'turnwise.actor'

/** Who sent the request, if that is known yet. */
export const actorOf = (c: Context): Actor | undefined => c.get(ACTOR)

/** The request's credential, if its holder can ever do this verb. For a route that `endpoints` doesn't fit. */
export async function authorize(context: ServerContext, c: Context, verb: Verb, urgent = false): Promise<Credential> {
  const credential = await context.credentials.verify(c.req.raw)
  c.set(ACTOR, credential.actor)
  // Whether it is their own is known only further in, where the table is asked again.
  requireRight(credential.actor, verb, true)
  const allowance = rateKeyOf(credential)
  // Urgent requests have an allowance of their own, so that nobody uses up their right to stop.
  if (allowance !== undefined) context.limits.charge(`${allowance}\n${urgent}`)
  return credential
}

export const wantsStream = (c: Context): boolean => c.req.header('accept')?.includes('text/event-stream') ?? false
