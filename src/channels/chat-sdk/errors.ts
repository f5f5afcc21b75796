import { ChannelError, isUnconnected } from '../channel-error.ts'
import { clipped } from '../toolkit/split.ts'
import { unlessAborted } from '../waiting.ts'
import type { Bridge } from './bridge.ts'

/** Adapters take no signal, and most set no time limit. */
const CALL_TIME_MS = 60_000
/** For a service that asks us to slow down and names no wait. */
const DEFAULT_WAIT_MS = 6000
const DETAIL_BYTES = 300

/** The codes of Chat SDK's errors, as the statuses that they stand for. */
const STATUSES = new Map([
  ['VALIDATION_ERROR', 400],
  ['NOT_IMPLEMENTED', 400],
  ['AUTH_FAILED', 401],
  ['PERMISSION_DENIED', 403],
  ['NOT_FOUND', 404],
  ['RATE_LIMITED', 429],
])

/** Each adapter may have its own copy of the error classes, so they are known by their fields. */
interface Failure {
  message?: string
  code?: unknown
  status?: unknown
  retryAfter?: number
  retryAfterMs?: number
  originalError?: Failure
  cause?: Failure
}

/** Calls the adapter, and says of a failure whether the service may have taken the write. */
export function called<Value>(bridge: Bridge, call: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
  const limit = AbortSignal.timeout(CALL_TIME_MS)
  const work = Promise.resolve().then(call)
  return unlessAborted(work, signal ? AbortSignal.any([signal, limit]) : limit).catch((error: unknown) => {
    throw signal?.aborted ? error : channelErrorOf(bridge, error)
  })
}

function channelErrorOf({ adapter, profile }: Bridge, error: unknown): ChannelError {
  const chain: Failure[] = []
  for (let link = error as Failure | undefined; link && chain.length < 5; link = link.originalError ?? link.cause)
    chain.push(link)
  const [{ message = '', retryAfter, retryAfterMs } = {}] = chain
  const status = statusOf(chain)
  const who = `The ${adapter.name} adapter`
  if (!(status >= 400 && status < 500) || status === 408) {
    const unsent = chain.some(({ code }) => isUnconnected(code))
    // A network's error may quote an address that has the token in it.
    const what = unsent
      ? 'could not connect'
      : `failed (${status || (error instanceof Error ? error.name : 'no cause')})`
    return new ChannelError(`${who} ${what}. Its own log may say more.`, { unsent })
  }
  if (status === 429) {
    const seconds = retryAfter ?? Number(/"retry_after": ?([\d.]+)/.exec(message)?.[1])
    const waitMs = retryAfterMs || Math.ceil(seconds * 1000) || DEFAULT_WAIT_MS
    return new ChannelError(`${who} was asked to slow down.`, { retryAfterMs: waitMs })
  }
  const isForToken = status === 401 || (status === 403 && profile.permissionsPass)
  const detail = `${who} was refused: ${clipped(message, DETAIL_BYTES)}`
  return new ChannelError(isForToken ? `${detail} Check its token.` : detail, { unsent: true, permanent: !isForToken })
}

function statusOf(chain: readonly Failure[]): number {
  const statuses = chain.map(({ code, status }) => STATUSES.get(String(code)) ?? status)
  const written = /^Failed to [^:]+: (\d{3})\b/.exec(chain[0]?.message ?? '')?.[1]
  return statuses.find((status) => typeof status === 'number') ?? Number(written)
}
