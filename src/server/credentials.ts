import { refuse } from '../core/errors.ts'
import { isFirstOperator, isSamePerson, OPERATOR } from '../core/people/people.ts'
import type { Actor } from '../core/people/rights.ts'
import { toMs } from '../core/time.ts'
import type { Person, PersonInput } from '../core/vocabulary.ts'
import { repeat } from '../runtime/clock.ts'
import { toPerson } from '../runtime/people/person.ts'
import { type Grant, idOfToken, TOKEN_PREFIX } from '../runtime/people/tokens.ts'
import type { RuntimeHost } from '../runtime/plugins/host.ts'
import type { Belonging } from '../view/types.ts'
import { isSecret, readSignedToken, SIGNED_PREFIX } from './signed-tokens.ts'

const SHORTEST_TOKEN = 16
/** Turnwise is not told when somebody signs out of an application, so it asks again while their stream is open. */
const SIGN_IN_CHECK_MS = 30_000

/** A session that somebody wants to read or write in. With `isNew` it doesn't exist, and they would open it. */
export interface SessionToEnter extends Belonging {
  id: string
  isNew: boolean
}

export interface SignedIn extends PersonInput {
  /** Default: an operator may enter every session, and a participant their own and new ones. */
  mayEnter?(session: SessionToEnter): boolean | Promise<boolean>
}

/** Says who sent a request, from its headers. It must leave the body unread. */
export type Authenticate = (request: Request) => SignedIn | null | undefined | Promise<SignedIn | null | undefined>

/** Who sent a request, and what their way of proving it opens. */
export interface Credential {
  by: Person
  /** Whom the table of rights is asked about. It differs from `by` only for an asker. */
  actor: Actor
  /** As it is listed. Undefined for somebody whom the application signed in. */
  tokenId?: string
  /** The tokens whose revocation ends it. */
  restsOn: readonly string[]
  expiresMs?: number
  /** The one session that a participant's token opens. */
  session?: { id: string; salt: string }
  mayEnter?: SignedIn['mayEnter']
}

/** Its holder is somebody else, who would become the first operator of a server that was started with it. */
export const isIssuedToken = (token: string): boolean =>
  token.startsWith(TOKEN_PREFIX) || token.startsWith(SIGNED_PREFIX)

const refuseToken = (): never =>
  refuse('unauthorized', 'That token is not valid. It may have expired or been revoked, or its session been deleted.')

/** The ways in: the server's own token, those that it has issued, and the application's sign-in. */
export class Credentials {
  readonly #host: RuntimeHost
  readonly #own: { token: string; id: string; credential: Credential } | undefined
  readonly #authenticate: Authenticate | undefined

  static check(operatorToken: unknown): asserts operatorToken is string {
    if (typeof operatorToken !== 'string' || operatorToken.length < SHORTEST_TOKEN || !/^[!-~]+$/.test(operatorToken)) {
      refuse(
        'invalid_config',
        `The operator's token needs at least ${SHORTEST_TOKEN} characters of printable ASCII, without spaces.`,
      )
    }
    if (isIssuedToken(operatorToken))
      refuse(
        'invalid_config',
        "That token was issued to a person or a script. The first operator's must be a secret of its own.",
      )
  }

  constructor(host: RuntimeHost, token: string | undefined, authenticate: Authenticate | undefined) {
    this.#host = host
    this.#authenticate = authenticate
    if (token === undefined && authenticate) return
    Credentials.check(token)
    const id = idOfToken(token)
    this.#own = { token, id, credential: { by: OPERATOR, actor: OPERATOR, tokenId: OPERATOR.id, restsOn: [id] } }
    host.tokens.addOwn(token)
  }

  async verify(request: Request): Promise<Credential> {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1]
    const own = this.#own
    if (token && own && isSecret(token, own.token))
      return this.#host.tokens.isKnownRevoked(own.id) ? refuseToken() : own.credential
    if (token?.startsWith(TOKEN_PREFIX)) return this.#issued(token)
    if (token?.startsWith(SIGNED_PREFIX)) return this.#signed(token)
    if (this.#authenticate) return (await this.#signedIn(request)) ?? refuse('unauthorized', 'Sign in first.')
    return token ? refuseToken() : refuse('unauthorized', 'This needs a token: send "Authorization: Bearer TOKEN".')
  }

  /** A request's body can take long to arrive, and its token may have ended meanwhile. */
  requireStillValid({ restsOn, expiresMs = Infinity }: Credential): void {
    const { tokens, clock } = this.#host
    if (expiresMs <= clock.now() || restsOn.some((id) => tokens.isKnownRevoked(id))) refuseToken()
  }

  /**
   * Calls `end` once the credential no longer holds, until the returned function is called. `stillMay` is asked about
   * somebody whom the application has just signed in anew.
   */
  watch(
    request: Request,
    credential: Credential,
    end: () => void,
    stillMay?: (fresh: Credential) => Promise<boolean>,
  ): () => void {
    const { clock, tokens } = this.#host
    const { by, tokenId, restsOn, expiresMs } = credential
    if (tokenId === undefined) {
      const holds = async (): Promise<boolean> => {
        const fresh = await this.#signedIn(request)
        return fresh !== undefined && isSamePerson(fresh.by, by) && ((await stillMay?.(fresh)) ?? true)
      }
      const check = (): Promise<void> => holds().then((doesHold) => (doesHold ? undefined : end()), end)
      return repeat(clock, SIGN_IN_CHECK_MS, check, { background: true })
    }
    const stopWatching = tokens.watch(restsOn, end)
    const cancelExpiry =
      expiresMs === undefined ? undefined : clock.after(expiresMs - clock.now(), end, { background: true })
    return () => {
      stopWatching()
      cancelExpiry?.()
    }
  }

  async #issued(token: string): Promise<Credential> {
    const grant = (await this.#host.tokens.find(token)) ?? refuseToken()
    return this.#granted(grant, [grant.id])
  }

  async #signed(token: string): Promise<Credential> {
    const { tokens } = this.#host
    const own = this.#own
    const grant = own && !tokens.isKnownRevoked(own.id) ? readSignedToken(token, own.token) : undefined
    if (!own || !grant) return refuseToken()
    const credential = await this.#granted(grant, [idOfToken(token), own.id])
    return (await tokens.admitSigned(token, grant, own.id)) ? credential : refuseToken()
  }

  async #granted(grant: Grant, restsOn: readonly string[]): Promise<Credential> {
    const { kind, personId: id, name, timeZone, sessionId, salt = '', expiresAt } = grant
    const expiresMs = expiresAt === undefined ? undefined : toMs(expiresAt)
    if (expiresMs !== undefined && expiresMs <= this.#host.clock.now())
      refuse('unauthorized', 'That token has expired.')
    if (sessionId !== undefined && (await this.#host.state(sessionId))?.salt !== salt) refuseToken()
    return {
      by: { id, name, role: kind === 'operator' ? kind : 'participant', timeZone },
      actor: { id, role: kind },
      tokenId: restsOn[0],
      restsOn,
      expiresMs,
      session: sessionId === undefined ? undefined : { id: sessionId, salt },
    }
  }

  async #signedIn(request: Request): Promise<Credential | undefined> {
    const given = await this.#authenticate?.(request)
    if (!given) return undefined
    const person = toPerson(given)
    // Only the server's own token makes the first operator, whatever an application calls one of its users.
    const by = isFirstOperator(person) ? { ...person, id: `signed-in ${person.id}` } : person
    return { by, actor: by, restsOn: [], mayEnter: given.mayEnter?.bind(given) }
  }
}
