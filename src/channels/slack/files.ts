import type { SlackConfig } from '../../config/slack.ts'
import { ChannelError } from '../channel-error.ts'
import { missingScopes, unreachable } from './failures.ts'
import type { SlackFile } from './payloads.ts'

const MOST_REDIRECTS = 3
/** Slack may send a download on to these, whose addresses are signed and need no token. */
const STORAGE = /^https:\/\/(?:[\w-]+\.)*slack-(?:files|edge)\.com\//
const UPLOAD_TIME_MS = 5 * 60_000

/** An address in an event may be anybody's, as that of a file in another service is. */
function slackUrl({ rootUrl }: SlackConfig, address: string | undefined, path: string): URL {
  const root = new URL(rootUrl)
  const url = URL.parse(address ?? '')
  const isSlack = url?.protocol === root.protocol && (url.host === root.host || url.host.endsWith(`.${root.host}`))
  if (url && isSlack && url.pathname.startsWith(path) && !url.username && !url.password) return url
  throw new ChannelError("A file's address is not one of Slack's.", { permanent: true })
}

const request = (url: URL, init: RequestInit): Promise<Response> =>
  fetch(url, { ...init, redirect: 'manual' }).catch((error: unknown) => Promise.reject(unreachable(error)))

export async function download(config: SlackConfig, file: SlackFile, signal: AbortSignal): Promise<Response> {
  const headers = { authorization: `Bearer ${config.botToken}` }
  let address = file.url_private_download ?? file.url_private
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const stored = redirects > 0 && address && STORAGE.test(address) ? new URL(address) : undefined
    const url = stored ?? slackUrl(config, address, '/files-')
    const response = await request(url, { headers: stored ? {} : headers, signal })
    const location = response.headers.get('location')
    // To a token that may not read the file, Slack shows its sign-in page.
    const isSignIn =
      response.ok &&
      response.headers.get('content-type')?.startsWith('text/html') &&
      !response.headers.has('content-disposition') &&
      file.mimetype !== 'text/html'
    if (!location && !isSignIn) return response
    await response.body?.cancel()
    if (!location) throw new ChannelError(missingScopes('files:read'), { permanent: true })
    address = URL.parse(location, url.href)?.href
  }
  throw new ChannelError('A file was redirected too often.', { permanent: true })
}

/** The address has its own ticket, so it gets no token. */
export async function upload(
  config: SlackConfig,
  address: string | undefined,
  data: Uint8Array,
  signal: AbortSignal,
): Promise<void> {
  const response = await request(slackUrl(config, address, '/upload/'), {
    method: 'POST',
    headers: { 'content-type': 'application/octet-stream' },
    body: new Uint8Array(data),
    signal: AbortSignal.any([signal, AbortSignal.timeout(UPLOAD_TIME_MS)]),
  })
  await response.body?.cancel()
  if (!response.ok) throw new ChannelError(`Slack did not take a file (${response.status}).`, { unsent: true })
}
