import { z } from 'zod'
import { causeOf, refuse } from '../../core/errors.ts'
import { may, VERBS } from '../../core/people/rights.ts'
import type { RuntimeHost } from '../../runtime/plugins/host.ts'
import { VERSION } from '../../version.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints, json } from '../endpoint.ts'
import { infoSchema } from '../schemas.ts'

const okSchema = z.object({ ok: z.literal(true) })

const READINESS_HOLDS_MS = 250

/** The check writes to the store and needs no token, so requests that come close together share one. */
function readinessOf(host: RuntimeHost): () => Promise<void> {
  let last: { atMs: number; result: Promise<void> } | undefined
  const check = (): Promise<void> =>
    host.checkReady().catch((error: unknown) => {
      host.log.warn({ cause: causeOf(error) }, 'The server is not ready.')
      refuse('store_failed', 'The server is not ready. Its log says why.')
    })
  return () => {
    const atMs = host.clock.now()
    if (!last || Math.abs(atMs - last.atMs) >= READINESS_HOLDS_MS) last = { atMs, result: check() }
    return last.result
  }
}

/** The routes about the server itself. */
export function serviceRoutes(app: App, context: ServerContext): void {
  const { runtime, host, metrics } = context
  const route = endpoints(app, context)

  context.routes.push({ method: 'get', path: '/health', summary: 'Whether the process is alive', response: okSchema })
  app.get('/health', () => json({ ok: true }))

  context.routes.push({
    method: 'get',
    path: '/ready',
    summary: 'Whether it can take messages; 503 if not',
    response: okSchema,
  })
  const checkReady = readinessOf(host)
  app.get('/ready', async () => {
    await checkReady()
    return json({ ok: true })
  })

  route(
    {
      method: 'get',
      path: '/info',
      summary: 'Who the caller is, and what this server offers',
      verb: 'identify',
      response: infoSchema,
    },
    ({ by, credential }) => {
      const { textBytes, attachments, requestBytes } = host.config.limits
      const isOperator = may(credential.actor, 'read_internal')
      const { name, greeting, greetingForParticipants = greeting } = host.agent
      return {
        version: VERSION,
        person: by,
        verbs: VERBS.filter((verb) => may(credential.actor, verb, true)),
        tokenId: credential.tokenId,
        sessionId: credential.session?.id,
        agent: { name, greeting: isOperator ? greeting : greetingForParticipants },
        outcomes: isOperator ? host.config.verdicts.outcomes : [],
        addenda: host.config.addenda.enabled === true,
        limits: { textBytes, attachments, requestBytes },
        problems: isOperator ? runtime.problems() : [],
      }
    },
  )

  route(
    {
      method: 'get',
      path: '/metrics',
      summary: 'Prometheus metrics',
      verb: 'monitor',
      alsoAs: ['text/plain'],
      urgent: true,
    },
    () => metrics.scrape(),
  )
}
