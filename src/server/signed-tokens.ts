import { createHmac, timingSafeEqual } from 'node:crypto'
import { toIso } from '../core/time.ts'
import type { Grant } from '../runtime/people/tokens.ts'

// Participants and askers may hold tokens that were signed with the first operator's, and never stored. None is issued
// now, but those that exist last until they expire or are revoked, or until that token changes.

export const SIGNED_PREFIX = 'tw1.'

interface Claims extends Pick<Grant, 'name' | 'sessionId' | 'salt'> {
  kind: 'participant' | 'asker'
  expiresMs?: number
}

/** How long it takes tells nothing of `secret` but its length. */
export function isSecret(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)]
  return a.length === b.length && timingSafeEqual(a, b)
}

/** What the token grants; undefined if it was not signed with this secret. */
export function readSignedToken(token: string, secret: string): Grant | undefined {
  const [, claims = ''] = token.split('.')
  const signed = SIGNED_PREFIX + claims
  if (!isSecret(token, `${signed}.${createHmac('sha256', secret).update(signed).digest('base64url')}`)) return undefined
  const { expiresMs, ...grant }: Claims = JSON.parse(Buffer.from(claims, 'base64url').toString())
  return { ...grant, personId: grant.name, expiresAt: expiresMs === undefined ? undefined : toIso(expiresMs) }
}
