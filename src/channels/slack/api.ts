import type { Logger, LogLevel, WebAPICallResult, WebClient, WebClientOptions } from '@slack/web-api'
import type { SlackConfig } from '../../config/slack.ts'
import { importOptional } from '../../optional.ts'
import { type Clock, systemClock } from '../../runtime/clock.ts'
import { failureOf, rateLimited } from './failures.ts'
import { messageSchema, partsOf, type SlackMessage, tsAt } from './payloads.ts'

const CALL_TIME_MS = 30_000
const PAGE_MESSAGES = 100

type WebApi = typeof import('@slack/web-api')

export const loadWebApi = (): Promise<WebApi> =>
  importOptional('@slack/web-api', () => import('@slack/web-api'), 'Slack')

const ignore = (): void => {}

/** The libraries would print people's messages and the socket's ticket. */
export const SILENT: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => 'error' as LogLevel,
}

/** One attempt for each call, which ends with the signal. */
export const clientOptions = ({ rootUrl }: SlackConfig, signal?: AbortSignal): WebClientOptions => ({
  slackApiUrl: `${rootUrl.replace(/\/$/, '')}/api/`,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
  logger: SILENT,
  fetch: (url, init) =>
    fetch(url, {
      ...(init as RequestInit),
      signal: AbortSignal.any([AbortSignal.timeout(CALL_TIME_MS), ...(signal ? [signal] : [])]),
    }),
})

/** The methods that we call, with the types of Slack's own client. */
interface Methods {
  'apps.connections.open': WebClient['apps']['connections']['open']
  'assistant.threads.setStatus': WebClient['assistant']['threads']['setStatus']
  'auth.test': WebClient['auth']['test']
  'chat.delete': WebClient['chat']['delete']
  'chat.postMessage': WebClient['chat']['postMessage']
  'chat.update': WebClient['chat']['update']
  'conversations.history': WebClient['conversations']['history']
  'conversations.info': WebClient['conversations']['info']
  'conversations.replies': WebClient['conversations']['replies']
  'files.completeUploadExternal': WebClient['files']['completeUploadExternal']
  'files.getUploadURLExternal': WebClient['files']['getUploadURLExternal']
  'files.info': WebClient['files']['info']
  'reactions.add': WebClient['reactions']['add']
  'reactions.remove': WebClient['reactions']['remove']
  'users.conversations': WebClient['users']['conversations']
  'users.info': WebClient['users']['info']
}

type Result<Method extends keyof Methods> = Awaited<ReturnType<Methods[Method]>>

/** Slack's Web API. */
export class SlackApi {
  /** The runtime's, once there is one. */
  clock: Clock = systemClock
  readonly #library: WebApi
  readonly #config: SlackConfig
  /** When each method that Slack has limited may be called again, in elapsed time. */
  readonly #freeMs = new Map<string, number>()
  #ownId: string | undefined

  constructor(library: WebApi, config: SlackConfig) {
    this.#library = library
    this.#config = config
  }

  async call<Method extends keyof Methods>(
    method: Method,
    args: Parameters<Methods[Method]>[0],
    signal?: AbortSignal,
  ): Promise<Result<Method>> {
    const waitMs = (this.#freeMs.get(method) ?? 0) - this.clock.elapsed()
    if (waitMs > 0) throw rateLimited(method, waitMs)
    const { appToken, botToken } = this.#config
    // A client takes no signal for a call, and is cheap to make.
    const client = new this.#library.WebClient(
      method.startsWith('apps.') ? appToken : botToken,
      clientOptions(this.#config, signal),
    )
    try {
      return (await client.apiCall(method, { ...args })) as Result<Method>
    } catch (error) {
      const failure = failureOf(method, error)
      if (failure.retryAfterMs > 0) this.#freeMs.set(method, this.clock.elapsed() + failure.retryAfterMs)
      throw failure
    }
  }

  /** The member id of the app's bot. */
  async ownId(signal?: AbortSignal): Promise<string> {
    this.#ownId ??= (await this.call('auth.test', {}, signal)).user_id
    if (!this.#ownId) throw new Error('Slack did not say whose the bot token is.')
    return this.#ownId
  }

  /** A thread's messages, the oldest first, or those of a conversation outside its threads, the newest first. */
  async page(
    address: string,
    { sinceMs, cursor, limit = PAGE_MESSAGES }: { sinceMs?: number; cursor?: string; limit?: number },
    signal?: AbortSignal,
  ): Promise<{ messages: SlackMessage[]; cursor?: string }> {
    const { channel, ts } = partsOf(address)
    const oldest = sinceMs === undefined ? undefined : tsAt(sinceMs)
    const args = { channel, oldest, cursor, limit, inclusive: true, include_all_metadata: true }
    const result = await (ts
      ? this.call('conversations.replies', { ...args, ts }, signal)
      : this.call('conversations.history', args, signal))
    const listed: unknown[] = result.messages ?? []
    return { messages: listed.flatMap((each) => messageSchema.safeParse(each).data ?? []), cursor: cursorOf(result) }
  }
}

export const cursorOf = (result: WebAPICallResult): string | undefined =>
  result.response_metadata?.next_cursor || undefined
