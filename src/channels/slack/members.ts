import type { ServiceAccount } from '../toolkit/access.ts'
import type { SlackApi } from './api.ts'

/** Slack changes a traveller's time zone by itself. */
const KEPT_MS = 10 * 60_000
const RETRY_MS = 10_000
const LOOKUP_TIME_MS = 5000
const MOST_KEPT = 5000

export type Member = ServiceAccount & { isBot?: boolean }

/** People's names and time zones, which events don't carry. */
export class Members {
  readonly #api: SlackApi
  readonly #known = new Map<string, { untilMs: number; member: Promise<Member> }>()

  constructor(api: SlackApi) {
    this.#api = api
  }

  /** It never rejects, since a stop must not fail for want of a name. */
  get(id: string): Promise<Member> {
    const { clock } = this.#api
    const known = this.#known.get(id)
    if (known && known.untilMs > clock.elapsed()) return known.member
    const member: Promise<Member> = this.#api
      .call('users.info', { user: id }, AbortSignal.timeout(LOOKUP_TIME_MS))
      .then(
        ({ user }) => ({
          id,
          name: user?.profile?.display_name || user?.real_name || user?.name,
          timeZone: user?.tz ?? undefined,
          isBot: user?.is_bot,
        }),
        () => {
          this.#known.set(id, { untilMs: clock.elapsed() + RETRY_MS, member })
          return known?.member ?? { id }
        },
      )
    if (this.#known.size >= MOST_KEPT) this.#known.clear()
    this.#known.set(id, { untilMs: clock.elapsed() + KEPT_MS, member })
    return member
  }
}
