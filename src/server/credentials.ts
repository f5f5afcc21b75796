import { createHmac, timingSafeEqual } from 'node:crypto'
import { refuse } from '../core/errors.ts'
import type { Person } from '../core/vocabulary.ts'
import { OPERATOR } from '../runtime/inputs.ts'

const SHORTEST_TOKEN = 16
const PREFIX = 'tw1'

export type Credential =
  | { kind: 'operator' }
  /** `salt` ties it to this session, and not to a later one with the same id. */
  | { kind: 'participant'; name: string; sessionId: string; salt: string; expiresMs?: number }
  /** It may ask questions and wait for their answers, and nothing else. */
  | { kind: 'asker'; name: string; expiresMs?: number }

export type LesserCredential = Exclude<Credential, { kind: 'operator' }>

/** How long it takes tells nothing of `secret` but its length. */
function isSecret(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)]
  return a.length === b.length && timingSafeEqual(a, b)
}

/** Lesser tokens are signed with the operator's. So they need no storage, work on every server, and end when it changes. */
export class Credentials {
  readonly #secret: string

  static check(operatorToken: unknown): void {
    if (typeof operatorToken !== 'string' || operatorToken.length < SHORTEST_TOKEN || !/^[!-~]+$/.test(operatorToken)) {
      refuse(
        'invalid_config',
        `The operator's token needs at least ${SHORTEST_TOKEN} characters of printable ASCII, without spaces.`,
      )
    }
  }

  constructor(operatorToken: string) {
    Credentials.check(operatorToken)
    this.#secret = operatorToken
  }

  issue(credential: LesserCredential): string {
    const claims = Buffer.from(JSON.stringify(credential)).toString('base64url')
    return `${PREFIX}.${claims}.${this.#sign(claims)}`
  }

  verify(authorization: string | undefined, nowMs: number): Credential {
    const token = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1]
    if (!token) refuse('unauthorized', 'This needs a token: send "Authorization: Bearer TOKEN".')
    if (isSecret(token, this.#secret)) return { kind: 'operator' }
    const [, claims = ''] = token.split('.')
    if (!isSecret(token, `${PREFIX}.${claims}.${this.#sign(claims)}`))
      refuse('unauthorized', 'That token is not valid.')
    const credential: LesserCredential = JSON.parse(Buffer.from(claims, 'base64url').toString())
    if (credential.expiresMs !== undefined && credential.expiresMs <= nowMs)
      refuse('unauthorized', 'That token has expired.')
    return credential
  }

  #sign(claims: string): string {
    return createHmac('sha256', this.#secret).update(`${PREFIX}.${claims}`).digest('base64url')
  }
}

export const personOf = (credential: Credential): Person =>
  credential.kind === 'operator' ? OPERATOR : { name: credential.name, role: 'participant' }
