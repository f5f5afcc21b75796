import { createHash, randomBytes } from 'node:crypto'
import { refuse, storeFailed } from '../../core/errors.ts'
import { OPERATOR } from '../../core/people/people.ts'
import { HOUR_MS, toIso, toMs } from '../../core/time.ts'
import { asJson, type RecordChange, type Store } from '../../stores/store.ts'
import type { Clock } from '../clock.ts'
import type { Broadcaster } from '../reading/broadcaster.ts'

export const TOKEN_PREFIX = 'tw2_'

const LIVE = 'tokens'
export const REVOKED = 'revoked-tokens'
/** Long enough for every server to have heard of a revocation, and to have ended that token's streams. */
const REVOCATION_KEPT_MS = 24 * HOUR_MS

/** A token as it is listed, which never includes the token itself. */
export interface TokenInfo {
  id: string
  kind: 'operator' | 'participant' | 'asker'
  name: string
  personId: string
  timeZone?: string
  /** The one session that a participant's token opens. */
  sessionId?: string
  /** These two are not known of the server's own token, or of one that is signed with it. */
  createdAt?: string
  issuedBy?: string
  expiresAt?: string
}

/** `salt` ties it to its session, and not to a later one with the same id. */
export type Grant = Omit<TokenInfo, 'id'> & { salt?: string }

export interface IssuedToken {
  id: string
  name: string
  /** It is shown only this once. */
  token: string
}

/** A signed token stays valid in itself, so its revocation must be remembered for as long as it would last. */
type Stored = Grant & { id: string; hash: string; signerId?: string }

const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex')

export const idOfToken = (token: string): string => hashOf(token).slice(0, 24)

/** The tokens that have been issued. The store has only their hashes, and every server asks it at each request. */
export class Tokens {
  readonly #store: Store
  readonly #clock: Clock
  readonly #broadcaster: Broadcaster
  /** The ids of the servers' own tokens, which come from their settings and are never stored. */
  readonly #own = new Set<string>()
  readonly #watchers = new Set<{ ids: readonly string[]; onRevoked: () => void }>()
  readonly #revoked = new Set<string>()
  #sweptMs = Number.NEGATIVE_INFINITY

  constructor(store: Store, clock: Clock, broadcaster: Broadcaster) {
    this.#store = store
    this.#clock = clock
    this.#broadcaster = broadcaster
  }

  async start(): Promise<void> {
    await this.#hearRevocations()
    // If this fails, the next periodic check of a shared store tries again.
    this.#broadcaster.onRecords(REVOKED, () => void this.#hearRevocations().catch(() => {}))
  }

  addOwn(token: string): void {
    this.#own.add(idOfToken(token))
  }

  isKnownRevoked(id: string): boolean {
    return this.#revoked.has(id)
  }

  async issue(grant: Grant): Promise<IssuedToken> {
    const token = TOKEN_PREFIX + randomBytes(32).toString('base64url')
    const id = idOfToken(token)
    const record = recordOf({ ...grant, id, hash: hashOf(token), createdAt: toIso(this.#clock.now()) })
    await this.#put([...(await this.#outdated()), record])
    return { id, name: grant.name, token }
  }

  async find(token: string): Promise<(Grant & { id: string }) | undefined> {
    const [found] = await this.#read<Stored>(LIVE, idOfToken(token))
    return found?.hash === hashOf(token) ? found : undefined
  }

  /** Puts a signed token on the list at its first use, so that it can be revoked. False if it has been. */
  async admitSigned(token: string, grant: Grant, signerId: string): Promise<boolean> {
    const id = idOfToken(token)
    if (await this.find(token)) return !this.isKnownRevoked(id)
    if ((await this.#read(REVOKED, id)).length > 0) return false
    // On a full disk its holder can still read.
    await this.#put([recordOf({ ...grant, id, hash: hashOf(token), signerId })]).catch(() => {})
    return true
  }

  /** Those that still work, the newest first, and the server's own last. */
  async list(): Promise<TokenInfo[]> {
    const stored = (await this.#read<Stored>(LIVE))
      .filter((token) => !this.#hasExpired(token) && !this.isKnownRevoked(token.id))
      .filter(({ signerId }) => signerId === undefined || this.#liveOwn().includes(signerId))
      .sort((a, b) => (b.createdAt ?? '').localeCompare(a.createdAt ?? ''))
      .map(({ hash, salt, signerId, ...info }) => info)
    const own = { id: OPERATOR.id, kind: 'operator', name: OPERATOR.name, personId: OPERATOR.id } as const
    return this.#liveOwn().length > 0 ? [...stored, own] : stored
  }

  async revoke(id: string): Promise<void> {
    const [token] = await this.#read<Stored>(LIVE, id)
    const ids = id === OPERATOR.id ? this.#liveOwn() : token ? [id] : []
    if (ids.length === 0) refuse('not_found', 'There is no such token. It may have expired or been revoked.')
    const expiresAt = token && (token.signerId ? token.expiresAt : toIso(this.#clock.now() + REVOCATION_KEPT_MS))
    await this.#put(
      ids.flatMap((key): RecordChange[] => [
        { space: LIVE, key, value: null },
        { space: REVOKED, key, value: asJson({ id: key, expiresAt }) },
      ]),
    )
    this.#noteRevoked(ids)
  }

  /** Calls back when one of these tokens is revoked on any server, until the returned function is called. */
  watch(ids: readonly string[], onRevoked: () => void): () => void {
    const watcher = { ids, onRevoked }
    if (ids.some((id) => this.isKnownRevoked(id))) queueMicrotask(onRevoked)
    else this.#watchers.add(watcher)
    return () => void this.#watchers.delete(watcher)
  }

  #liveOwn(): string[] {
    return [...this.#own].filter((id) => !this.isKnownRevoked(id))
  }

  async #hearRevocations(): Promise<void> {
    this.#noteRevoked((await this.#read<{ id: string }>(REVOKED)).map(({ id }) => id))
  }

  #noteRevoked(ids: readonly string[]): void {
    const fresh = new Set(ids.filter((id) => !this.#revoked.has(id)))
    if (fresh.size === 0) return
    for (const id of fresh) this.#revoked.add(id)
    for (const watcher of this.#watchers) if (watcher.ids.some((id) => fresh.has(id))) watcher.onRevoked()
  }

  #hasExpired({ expiresAt }: { expiresAt?: string }): boolean {
    return expiresAt !== undefined && toMs(expiresAt) <= this.#clock.now()
  }

  /** Tokens pile up only as they are issued, so that is when the expired ones go, once an hour at most. */
  async #outdated(): Promise<RecordChange[]> {
    if (this.#clock.now() < this.#sweptMs + HOUR_MS) return []
    this.#sweptMs = this.#clock.now()
    const expiredIn = async (space: string): Promise<RecordChange[]> =>
      (await this.#read<{ id: string; expiresAt?: string }>(space))
        .filter((record) => this.#hasExpired(record))
        .map(({ id }) => ({ space, key: id, value: null }))
    return [...(await expiredIn(LIVE)), ...(await expiredIn(REVOKED))]
  }

  async #read<Value>(space: string, key?: string): Promise<Value[]> {
    return (await this.#store.records(space, key).catch(storeFailed)).map(({ value }) => value as Value)
  }

  #put(changes: readonly RecordChange[]): Promise<void> {
    return this.#store.putRecords(changes).catch(storeFailed)
  }
}

const recordOf = (token: Stored): RecordChange => ({
  space: LIVE,
  key: token.id,
  sessionId: token.sessionId,
  value: asJson(token),
})
