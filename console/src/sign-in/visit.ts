import { createClient, type ServerInfo } from 'turnwise/client'
import type { Server } from '../app/context.ts'
import { freshId } from '../app/plain-http.ts'
import { Shelf } from '../app/shelf.ts'
import { Outbox } from '../outbox/outbox.ts'
import { readSignIn, SERVER_URL, type SignIn, shelfOf } from './record.ts'

const INFO_EVERY_MS = 10_000

/** These carry none of the person's words, and a stop must not wait. */
const UNCHECKED = /\/(?:typing|editing|stop)$/

interface VisitOptions {
  signIn: SignIn
  info: ServerInfo
  /** Ends the visit, and every request of it. */
  signal: AbortSignal
  onChange(server: Server): void
  /** The server no longer takes them for this person. It must abort the signal. */
  onLost(): void
}

/** One person's time in this tab. Nothing is asked or stored in their name once it is over, in any tab. */
export function beginVisit({ signIn, info: first, signal, onChange, onLost }: VisitOptions): void {
  const holds = (): boolean => !signal.aborted && readSignIn().stamp === signIn.stamp
  const shelf = new Shelf(shelfOf(first), holds)
  const isSamePerson = (info: ServerInfo): boolean => shelfOf(info) === shelf.prefix
  // The outbox does the resending.
  const client = createClient({ url: SERVER_URL.href, token: signIn.token, resendForMs: 0, fetch: fetchAsThem })
  const outbox = new Outbox(client, shelf, signal)
  const visitId = freshId()
  let known = ''

  async function fetchAsThem(url: string, init: RequestInit): Promise<Response> {
    // A cookie can become somebody else's at any time, and the browser would send it without a word.
    if (first.tokenId === undefined && init.method && init.method !== 'GET' && !UNCHECKED.test(url)) await refresh()
    if (!holds()) throw new Error('Signed out.')
    const response = await fetch(url, { ...init, signal: AbortSignal.any([signal, init.signal ?? signal]) })
    if (response.status === 401 && holds()) onLost()
    return response
  }

  function show(info: ServerInfo): void {
    if (JSON.stringify(info) === known) return
    known = JSON.stringify(info)
    const may: Server['may'] = (verb) => info.verbs.includes(verb)
    onChange({ client, info, visitId, shelf, outbox, signal, may, isStaff: may('read_internal') })
  }

  async function refresh(): Promise<void> {
    const info = await client.info()
    if (!holds()) return
    if (isSamePerson(info)) show(info)
    else onLost()
  }

  /** The server's problems come and go, and a token can expire. Without an answer, the next round asks again. */
  function refreshIfSeen(): void {
    if (!document.hidden) refresh().catch(() => {})
  }

  const timer = setInterval(refreshIfSeen, INFO_EVERY_MS)
  signal.addEventListener('abort', () => clearInterval(timer))
  addEventListener('focus', refreshIfSeen, { signal })
  document.addEventListener('visibilitychange', refreshIfSeen, { signal })
  show(first)
  outbox.start()
}
