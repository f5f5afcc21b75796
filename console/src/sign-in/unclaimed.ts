import type { ServerInfo } from 'turnwise/client'
import { NOTIFICATIONS } from '../app/notifications.ts'
import { SESSIONS, sessionPrefix } from '../app/shelf.ts'
import { keysUnder, load, moveUnder, removeUnder, save } from '../app/storage.ts'
import { fingerprintOf, shelfOf, writeSignIn } from './record.ts'

// A browser may hold a token with drafts and unsent messages beside it that name no person. They wait under that
// token's fingerprint until the server has said whose it is.

const unclaimedOf = (token: string): string => `unclaimed/${fingerprintOf(token)}/`

/** It must run before any other token can be kept. */
export function setAsideUnclaimed(): void {
  const token = load<string>('token')
  if (!token) return
  const shelf = unclaimedOf(token)
  for (const prefix of [SESSIONS, NOTIFICATIONS]) moveUnder(prefix, shelf + prefix)
  save('token', undefined)
  writeSignIn({ token, shelf })
}

export const hasUnclaimed = (token: string): boolean => keysUnder(unclaimedOf(token)).length > 0

/** What a session's token has of other sessions was left by somebody who was signed in before. */
export function claim(token: string, info: ServerInfo): void {
  const theirs = info.sessionId === undefined ? '' : sessionPrefix(info.sessionId)
  moveUnder(unclaimedOf(token) + theirs, shelfOf(info) + theirs)
  removeUnder(unclaimedOf(token))
}
