import type { ServerInfo } from 'turnwise/client'
import { freshId } from '../app/plain-http.ts'
import { loadAnew, save } from '../app/storage.ts'

/** Who is signed in at this browser. All tabs share it. */
export interface SignIn {
  /** New with each change, so that a tab can tell that the sign-in it began with is over. */
  stamp?: string
  /** Missing where the application's own cookie says who it is. */
  token?: string
  /** Where their things are kept. Knowing it lets them sign out while the server is out of reach. */
  shelf?: string
  /** After signing out, a cookie opens the console again only if asked to: anybody's, or that of this fingerprint. */
  barred?: true | string
}

/** Servers under different paths share the browser's storage, but not their people. */
export const SERVER_URL = new URL('.', location.href)

const KEY = `sign-in${SERVER_URL.pathname}`

export const readSignIn = (): SignIn => loadAnew(KEY) ?? {}

export function writeSignIn(signIn: Omit<SignIn, 'stamp'>): SignIn {
  const stamped = { ...signIn, stamp: freshId() }
  save(KEY, stamped)
  return stamped
}

/** The name in a session's token says nothing beyond that session: another customer may have the same. */
export const shelfOf = ({ person, sessionId = '' }: ServerInfo): string =>
  `person/${[SERVER_URL.pathname, person.role, person.id, sessionId].map(encodeURIComponent).join('/')}/`

/** Recognises a text without keeping it. It is FNV-1a, since pages served over plain HTTP have no `crypto.subtle`. */
export function fingerprintOf(text: string): string {
  const mix = (hash: bigint, byte: number): bigint => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n)
  return new TextEncoder().encode(text).reduce(mix, 0xcbf29ce484222325n).toString(36)
}
