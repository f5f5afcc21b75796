import type { OAuth2Client } from 'google-auth-library'
import { z } from 'zod'
import type { GoogleChatConfig } from '../../config/channels.ts'
import { refuse } from '../../core/errors.ts'
import type { ChannelContext } from '../channel.ts'
import type { AuthLibrary, Google } from './google.ts'
import type { Hearing } from './hearing.ts'
import { readInteraction } from './payloads.ts'

const CHAT_ACCOUNT = 'chat@system.gserviceaccount.com'
const ID_TOKEN_ISSUERS = ['https://accounts.google.com', 'accounts.google.com']
const ID_TOKEN_CERTS = 'https://www.googleapis.com/oauth2/v1/certs'
const CHAT_CERTS = `https://www.googleapis.com/service_accounts/v1/metadata/x509/${CHAT_ACCOUNT}`
/** Google publishes a key long before it signs with it. */
const CERTS_KEPT_MS = 10 * 60_000
const CERTS_RETRY_MS = 5000

type Certs = Record<string, string>
type WebhookConfig = NonNullable<GoogleChatConfig['webhook']>

/** Takes events that Google posts, once their token shows that Chat sent them to this app. */
export class Webhook {
  readonly #config: WebhookConfig
  readonly #google: Google
  readonly #context: ChannelContext
  readonly #verifier: OAuth2Client
  readonly #certs = new Map<string, { untilMs: number; certs: Promise<Certs> }>()

  constructor(config: WebhookConfig, library: AuthLibrary, google: Google, context: ChannelContext) {
    this.#config = config
    this.#google = google
    this.#context = context
    this.#verifier = new library.OAuth2Client()
  }

  /** The answer is empty: everything that we say goes through the outbox. */
  async answer(request: Request, hearing: Hearing): Promise<Response> {
    const [, token] = /^Bearer (\S+)$/i.exec(request.headers.get('authorization') ?? '') ?? []
    if (!token || !(await this.#isFromChat(token)))
      refuse('unauthorized', 'This is not a token of Google Chat for this app.')
    const interaction = readInteraction(await request.text()) ?? refuse('invalid_input', 'This is not a Chat event.')
    await hearing.interaction(interaction)
    return Response.json({})
  }

  async #isFromChat(token: string): Promise<boolean> {
    const { url, projectNumber, addOnAccount } = this.#config
    if (projectNumber && (await this.#verified(token, CHAT_CERTS, projectNumber, [CHAT_ACCOUNT]))) return true
    const claims = url ? await this.#verified(token, ID_TOKEN_CERTS, url, ID_TOKEN_ISSUERS) : undefined
    // Any Google account can get an ID token for any audience, so it matters whose it is.
    return claims?.email_verified === true && claims.email === (addOnAccount ?? CHAT_ACCOUNT)
  }

  async #verified(
    token: string,
    certsUrl: string,
    audience: string,
    issuers: string[],
  ): Promise<{ email?: string; email_verified?: boolean } | undefined> {
    const certs = await this.#certsAt(certsUrl)
    return this.#verifier.verifySignedJwtWithCertsAsync(token, certs, audience, issuers).then(
      (ticket) => ticket.getPayload(),
      () => undefined,
    )
  }

  /** Kept, a failure too, so that forged requests cannot make us call Google over and over. */
  #certsAt(url: string): Promise<Certs> {
    const { clock, setProblem } = this.#context
    const known = this.#certs.get(url)
    if (known && known.untilMs > clock.now()) return known.certs
    const fetchCerts = async (): Promise<Certs> => {
      try {
        const certs = z.record(z.string(), z.string()).parse(await (await this.#google.fetch(url)).json())
        setProblem('webhook', null)
        return certs
      } catch {
        fresh.untilMs = clock.now() + CERTS_RETRY_MS
        const message = "Google's signing keys cannot be fetched, so events from Chat cannot be verified."
        setProblem('webhook', message)
        return refuse('closed', message)
      }
    }
    const fresh = { untilMs: clock.now() + CERTS_KEPT_MS, certs: fetchCerts() }
    this.#certs.set(url, fresh)
    return fresh.certs
  }
}
