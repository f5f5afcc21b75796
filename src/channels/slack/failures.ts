import type { WebAPICallError } from '@slack/web-api'
import { ChannelError } from '../channel-error.ts'

const RATE_WAIT_MS = 30_000
const NOT_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']
const WRONG_TOKEN = /^(?:invalid_auth|not_authed|token_revoked|token_expired|account_inactive|not_allowed_token_type)$/
/** After any other code, such as `internal_error`, Slack may have done what was asked. */
const FOR_GOOD =
  /^(?:invalid_|cant_|cannot_|restricted_action|msg_|too_many_|already_|no_(?:text|reaction|permission)|is_archived|edit_window_closed|messages_tab_disabled|not_reactable|thread_locked|file_|missing_argument|unknown_method|method_deprecated)|_not_found$/
const GONE = ['channel_not_found', 'thread_not_found', 'not_in_channel']

type Verdict = ConstructorParameters<typeof ChannelError>[1]

/** Its `code` is Slack's own name for the fault, if there is one. */
export class SlackFailure extends ChannelError {
  readonly code: string | undefined

  constructor(message: string, code?: string, verdict?: Verdict) {
    super(message, verdict)
    this.code = code
  }
}

export const codeOf = (error: unknown): string | undefined => (error instanceof SlackFailure ? error.code : undefined)

/** Whether the place that was asked for is out of the app's reach. */
export const isGone = (error: unknown): boolean => GONE.includes(codeOf(error) ?? '')

export const rateLimited = (method: string, retryAfterMs: number): SlackFailure =>
  new SlackFailure(`Slack has asked us to wait before the next ${method}.`, 'ratelimited', { retryAfterMs })

export const missingScopes = (scopes: string): string =>
  `The bot token lacks the scope ${scopes}. Add that under "OAuth & Permissions", and reinstall the app.`

/** Only what looks like a code is quoted, since an answer or a library's error may repeat the request and its token. */
const asCode = (text: unknown): string | undefined =>
  typeof text === 'string' && /^[\w:,.]{1,200}$/.test(text) ? text : undefined

export function unreachable(error: unknown): SlackFailure {
  const { cause, name } = Object(error) as { cause?: { code?: unknown }; name?: unknown }
  const code = asCode(cause?.code) ?? asCode(name) ?? 'no answer'
  return new SlackFailure(`Slack could not be reached (${code}).`, undefined, { unsent: NOT_CONNECTED.includes(code) })
}

/** Says what to fix, and whether the call may have had its effect. */
export function failureOf(method: string, thrown: unknown): SlackFailure {
  const error = Object(thrown) as WebAPICallError
  if ('retryAfter' in error) return rateLimited(method, Math.max(1, error.retryAfter) * 1000)
  if ('statusCode' in error) return new SlackFailure(`Slack answered ${method} with the status ${error.statusCode}.`)
  if (!('data' in error)) return unreachable('original' in error ? error.original : error)
  const code = asCode(error.data.error) ?? 'unreadable'
  const mendable = (message: string): SlackFailure => new SlackFailure(message, code, { unsent: true })
  const isAppToken = method.startsWith('apps.')
  if (code === 'ratelimited' || code === 'rate_limited') return rateLimited(method, RATE_WAIT_MS)
  if (WRONG_TOKEN.test(code)) {
    const [key, page] = isAppToken ? ['appToken', 'Basic Information'] : ['botToken', 'OAuth & Permissions']
    return mendable(`Slack refuses slack.${key} (${code}). Copy it again from the app's page "${page}".`)
  }
  if (code === 'missing_scope' && isAppToken)
    return mendable('slack.appToken lacks the scope connections:write. Make a new one under "Basic Information".')
  if (code === 'missing_scope')
    return mendable(missingScopes(asCode(Reflect.get(error.data, 'needed')) ?? `for ${method}`))
  if (code === 'not_in_channel') return mendable('The app is not in that channel. Add it there with /invite.')
  const hint = code === 'channel_not_found' ? ' Check the id, and add the app to a private channel with /invite.' : ''
  return new SlackFailure(`Slack refused ${method} (${code}).${hint}`, code, { permanent: FOR_GOOD.test(code) })
}
