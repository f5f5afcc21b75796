import { useSyncExternalStore } from 'react'
import type { ServerInfo } from 'turnwise/client'
import type { Server } from '../app/context.ts'
import { forgetUnsaved, removeUnder } from '../app/storage.ts'
import { messageOf } from '../ui/refusal.tsx'
import { identify, isRefusal, isUnauthorized, tokenIn } from './identify.ts'
import { fingerprintOf, readSignIn, type SignIn, shelfOf, writeSignIn } from './record.ts'
import { claim, hasUnclaimed, setAsideUnclaimed } from './unclaimed.ts'
import { beginVisit } from './visit.ts'

const RETRY_EVERY_MS = 2000

const BAD_LINK = 'That link is not valid here. It may have expired or been revoked.'
const BAD_TOKEN = 'Your token is no longer valid. It may have expired or been revoked.'
const SIGN_IN_OVER = 'You are no longer signed in to the application. Sign in there again to go on.'

/** Where this tab stands. `offered` is whom the application has signed in, if they must ask before they enter. */
export type SignInStatus = { notice?: string } & (
  | { state: 'checking' }
  | { state: 'unreachable'; hasLink: boolean }
  | { state: 'out'; offered?: { name?: string } }
  | { state: 'in'; server: Server }
)

let status: SignInStatus = { state: 'checking' }
/** The token of a link that the server has yet to pass. It is never stored before that. */
let link: string | undefined
/** What this tab last acted on. */
let signIn: SignIn = {}
let attempt = new AbortController()
const listeners = new Set<() => void>()

function show(next: SignInStatus): void {
  status = next
  for (const listener of listeners) listener()
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export const useSignInStatus = (): SignInStatus => useSyncExternalStore(subscribe, () => status)

export const dismissNotice = (): void => show({ ...status, notice: undefined })

/** Ends the visit, if there is one, and finds out anew who is here. `ifNobody` is said if the answer is nobody. */
function restart(ifNobody?: string): void {
  attempt.abort()
  attempt = new AbortController()
  const { signal } = attempt
  signIn = readSignIn()
  if (status.state === 'in') show({ state: 'checking' })
  admit(signal, ifNobody).catch((error: unknown) => {
    if (!signal.aborted) show({ state: 'out', notice: messageOf(error) })
  })
}

async function admit(signal: AbortSignal, ifNobody?: string): Promise<void> {
  let notice = link === undefined ? undefined : await followLink(link, signal)
  const { token, barred } = signIn
  if (token !== undefined) {
    const found = await ask(token, signal)
    if ('info' in found) return enter(found.info, signal, notice)
    // The token stays, since it may be the only copy, and what refused it a proxy or another server on this port.
    notice ??= isUnauthorized(found.refusal) ? BAD_TOKEN : messageOf(found.refusal)
  }
  // Whoever has signed out is told so at once, even while the server is out of reach.
  if (barred && status.state !== 'out') show({ state: 'out', notice, offered: barred === true ? undefined : {} })
  const found = await ask(undefined, signal)
  if ('refusal' in found)
    return show({
      state: 'out',
      notice: notice ?? (isUnauthorized(found.refusal) ? ifNobody : messageOf(found.refusal)),
    })
  if (token !== undefined || barred === true || barred === fingerprintOf(shelfOf(found.info)))
    return show({ state: 'out', notice, offered: found.info.person })
  enter(found.info, signal, notice)
}

/** Waits for the server's answer, however long that takes. */
async function ask(
  token: string | undefined,
  signal: AbortSignal,
): Promise<{ info: ServerInfo } | { refusal: unknown }> {
  for (;;) {
    const found = await identify(token).then(
      (info) => ({ info }),
      (refusal: unknown) => ({ refusal }),
    )
    noticeOtherTabs()
    signal.throwIfAborted()
    if ('info' in found || isRefusal(found.refusal)) return found
    if (link !== undefined || status.state !== 'out') show({ state: 'unreachable', hasLink: link !== undefined })
    await new Promise((resolve) => setTimeout(resolve, RETRY_EVERY_MS))
  }
}

/** Keeps the link's token, or says why not. */
async function followLink(token: string, signal: AbortSignal): Promise<string | undefined> {
  const found = await ask(token, signal)
  const kept = signIn.token
  if ('info' in found && kept !== undefined && hasUnclaimed(kept)) {
    const before = await ask(kept, signal)
    if ('info' in before) claim(kept, before.info)
  }
  link = undefined
  if ('refusal' in found) return isUnauthorized(found.refusal) ? BAD_LINK : messageOf(found.refusal)
  keep(token, found.info)
  return undefined
}

function keep(token: string | undefined, info: ServerInfo): void {
  const shelf = shelfOf(info)
  if (token !== undefined) claim(token, info)
  if (token !== signIn.token || shelf !== signIn.shelf) signIn = writeSignIn({ token, shelf })
}

function enter(info: ServerInfo, signal: AbortSignal, notice: string | undefined): void {
  keep(signIn.token, info)
  const onChange = (server: Server): void =>
    show({ state: 'in', server, notice: status.state === 'in' ? status.notice : notice })
  beginVisit({ signIn, info, signal, onChange, onLost: () => restart(SIGN_IN_OVER) })
}

export async function signInWith(typed: string): Promise<void> {
  const token = tokenIn(typed) ?? typed.trim()
  keep(token, await identify(token))
  restart()
}

/** Enters as whoever the application has signed in. */
export function continueWithCookie(): void {
  writeSignIn({})
  restart()
}

/** The shelf of whoever is signed in, which is known without the server. */
export const signedInShelf = (): string | undefined => signIn.shelf

/** Needs no server. Other tabs stop with the first write, before they have heard of it. */
export function signOut(): void {
  const { token, shelf = '' } = signIn
  link = undefined
  writeSignIn({ barred: token === undefined ? fingerprintOf(shelf) : true })
  if (shelf) removeUnder(shelf)
  history.replaceState(null, '', location.pathname + location.search)
  restart()
}

function noticeOtherTabs(): void {
  const current = readSignIn()
  if (current.stamp === signIn.stamp) return
  if (current.barred && signIn.shelf) forgetUnsaved(signIn.shelf)
  restart()
}

/** Says whether the address had a token, which it then has no longer. */
function takeLink(): boolean {
  const token = tokenIn(location.hash)
  if (!token) return false
  history.replaceState(null, '', location.pathname + location.search)
  link = token
  return true
}

export function startSignIn(): void {
  setAsideUnclaimed()
  takeLink()
  restart()
  addEventListener('hashchange', () => takeLink() && restart())
  addEventListener('storage', noticeOtherTabs)
  addEventListener('pageshow', noticeOtherTabs)
  // They may be back from signing in to the application, or out of it.
  addEventListener('focus', () => status.state === 'out' && restart(status.notice))
}
