import { removeUnder, save, useStored } from './storage.ts'

export const useToken = (): string | undefined => useStored<string>('token')

export const signIn = (token: string): void => save('token', token)

/** Leaves no drafts behind for the next person at this browser. */
export function signOut(): void {
  removeUnder('session/')
  save('token', undefined)
}

/** The token in a link such as the server prints. */
export function tokenIn(link: string): string | undefined {
  const [, token] = /#token=([^&\s]+)/.exec(link) ?? []
  // A plus is a token's own character here, not a space.
  return token && (new URLSearchParams(`token=${token.replaceAll('+', '%2B')}`).get('token') ?? undefined)
}

/** Signs in by the printed link, and keeps the token out of the address bar. */
export function takeTokenFromAddress(): void {
  const token = tokenIn(location.hash)
  if (!token) return
  history.replaceState(null, '', location.pathname + location.search)
  signIn(token)
}
