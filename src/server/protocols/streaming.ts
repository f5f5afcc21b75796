import { refuse } from '../../core/errors.ts'
import { reduceView } from '../../view/reduce.ts'
import { isUndelivered } from '../../view/reducers/messages.ts'
import type { SessionView } from '../../view/types.ts'
import type { ServerContext } from '../context.ts'
import type { Credential } from '../credentials.ts'
import type { Authorized } from '../endpoint.ts'
import { requireMayEnter } from '../entering.ts'
import { frame } from '../event-streams.ts'
import type { SaidMessage } from './history.ts'
import { type Caller, checkSaid, isRefusal, type SendOptions } from './intake.ts'

export const CUT_OFF = 'The stream ended before the reply did. Resume it to read on.'

export interface StreamCaller extends Caller {
  request: Request
  credential: Credential
}

export function callerOf(
  { runtime, host }: ServerContext,
  { c, credential, by, sentMs }: Authorized & Pick<Caller, 'sentMs'>,
  sessionId: string,
): StreamCaller {
  return { runtime, sessionId, by, sentMs, sentences: host.sentences, request: c.req.raw, credential }
}

/**
 * These protocols name the session in the body, so the right to enter it is checked once that is read. False means that
 * it doesn't exist and must not be read or written, since somebody else could open it a moment later. Only a `first`
 * message that will be accepted opens it.
 */
export async function enter(
  { host }: ServerContext,
  { credential, sessionId, by }: StreamCaller,
  first?: { said: SaidMessage; options: SendOptions },
): Promise<boolean> {
  if (credential.session && credential.session.id !== sessionId)
    refuse('forbidden', 'That token is not for this session. Use its session as the id of the chat.')
  try {
    await requireMayEnter(host, credential, sessionId)
  } catch (error) {
    if (!isRefusal(error, 'not_found')) throw error
    if (!first) return false
    checkSaid(host.config.limits, by, first.said, first.options)
    await requireMayEnter(host, credential, sessionId, true)
  }
  return true
}

/** This view, and then the next after each change, as the caller may see it. */
export async function* viewsFrom(
  { host }: ServerContext,
  { sessionId, by }: Caller,
  first: SessionView,
  signal: AbortSignal,
): AsyncGenerator<SessionView> {
  yield first
  let view = lastTurnOf(first)
  for await (const updates of host.follow(sessionId, { after: view.seq, signal, withDeltas: true, reader: by })) {
    view = reduceView(view, updates)
    yield view
  }
}

/** Earlier turns no longer change, so they need not be gone through again for each token. */
function lastTurnOf(view: SessionView): SessionView {
  const sinceSeq = view.turns.at(-1)?.seq ?? 0
  const isRecent = ({ seq }: { seq: number }): boolean => seq >= sinceSeq
  return {
    ...view,
    turns: view.turns.slice(-1),
    messages: view.messages.filter((message) => isUndelivered(message) || message.placedSeq >= sinceSeq),
    actions: view.actions.filter(isRecent),
    notices: view.notices.filter(isRecent),
  }
}

/** A response that sends each item as an event: an object as JSON, and a string as it is. */
export function streamItems(
  { streams }: ServerContext,
  { request, credential, sessionId }: StreamCaller,
  produce: (signal: AbortSignal) => AsyncIterable<readonly (object | string)[]>,
  headers?: Record<string, string>,
): Response {
  async function* frames(runs: ReturnType<typeof produce>): AsyncGenerator<string> {
    for await (const items of runs) {
      if (items.length > 0)
        yield items.map((item) => (typeof item === 'string' ? `data: ${item}\n\n` : frame(item))).join('')
    }
  }
  return streams.respond(request, (signal) => frames(produce(signal)), { credential, sessionId, headers })
}
