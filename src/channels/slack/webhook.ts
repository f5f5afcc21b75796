import { createHmac, timingSafeEqual } from 'node:crypto'
import { z } from 'zod'
import { refuse } from '../../core/errors.ts'
import type { Deliver } from './deliveries.ts'

/** An older request may be a replay. */
const OLDEST_MS = 5 * 60_000

const challengeSchema = z.object({ type: z.literal('url_verification'), challenge: z.string() })

function isSigned(headers: Headers, body: Buffer, secret: string, nowMs: number): boolean {
  const seconds = headers.get('x-slack-request-timestamp') ?? ''
  const [, given] = /^v0=([0-9a-f]{64})$/.exec(headers.get('x-slack-signature') ?? '') ?? []
  if (!given || !(Math.abs(nowMs - Number(seconds) * 1000) <= OLDEST_MS)) return false
  const expected = createHmac('sha256', secret).update(`v0:${seconds}:`).update(body).digest()
  return timingSafeEqual(Buffer.from(given, 'hex'), expected)
}

/** An event is JSON, a slash command a form, and a press JSON in a form. */
function payloadOf(headers: Headers, body: string): unknown {
  const form = headers.get('content-type')?.includes('x-www-form-urlencoded') ? new URLSearchParams(body) : undefined
  if (form && !form.has('payload')) return Object.fromEntries(form)
  try {
    return JSON.parse(form?.get('payload') ?? body)
  } catch {
    return refuse('invalid_input', 'This is not an event of Slack.')
  }
}

export async function answerWebhook(
  request: Request,
  { secret, nowMs, deliver }: { secret: string; nowMs: number; deliver: Deliver },
): Promise<Response> {
  const body = Buffer.from(await request.arrayBuffer())
  if (!isSigned(request.headers, body, secret, nowMs))
    refuse('unauthorized', "This was not signed with the app's signing secret within the last 5 minutes.")
  const payload = payloadOf(request.headers, body.toString())
  const challenge = challengeSchema.safeParse(payload).data?.challenge
  const answer = challenge === undefined ? await deliver(payload) : { challenge }
  return answer ? Response.json(answer) : new Response(null)
}
