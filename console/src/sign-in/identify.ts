import {
  type ClientOptions,
  ConnectionError,
  createClient,
  hasCode,
  type ServerInfo,
  TurnwiseError,
} from 'turnwise/client'
import { SERVER_URL } from './record.ts'

export const isUnauthorized = (error: unknown): boolean => hasCode(error, 'unauthorized')

/** Whether the server has said no, as opposed to nothing or "not now". */
export const isRefusal = (error: unknown): boolean =>
  error instanceof TurnwiseError
    ? ['unauthorized', 'forbidden'].includes(error.code)
    : !(error instanceof ConnectionError)

const askWho = (options: Omit<ClientOptions, 'url'>): Promise<ServerInfo> =>
  createClient({ url: SERVER_URL.href, ...options }).info()

/** Whose this token is, or without one whom the application has signed in. Refuses those who have no use for a console. */
export async function identify(token: string | undefined): Promise<ServerInfo> {
  let info = await askWho({ token })
  // A token that Turnwise doesn't know goes to the application's sign-in, where a cookie must not vouch for it.
  if (token !== undefined && info.tokenId === undefined)
    info = await askWho({ token, fetch: (url, init) => fetch(url, { ...init, credentials: 'omit' }) })
  if (!info.verbs.includes('read'))
    throw new TurnwiseError(
      'forbidden',
      "That is an asker's token. It lets a script ask questions, and opens no console.",
    )
  return info
}

/** The token in a link such as the server prints. */
export function tokenIn(link: string): string | undefined {
  const [, token] = /#token=([^&\s]+)/.exec(link) ?? []
  // A plus is a token's own character here, not a space.
  return token && (new URLSearchParams(`token=${token.replaceAll('+', '%2B')}`).get('token') ?? undefined)
}

export const linkWith = (token: string): string => `${SERVER_URL.href}#token=${encodeURIComponent(token)}`
