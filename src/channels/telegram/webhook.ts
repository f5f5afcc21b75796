import { createHash, createHmac, timingSafeEqual } from 'node:crypto'
import type { Update } from 'grammy/types'
import type { TelegramConfig } from '../../config/telegram.ts'
import { refuse } from '../../core/errors.ts'
import { sleep } from '../../runtime/clock.ts'
import type { ChannelContext } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import type { Bot } from './bot.ts'
import { UPDATE_KINDS } from './hearing.ts'
import type { StoredUpdates } from './inbox.ts'

const LOOK_EVERY_MS = 500
const MOST_LOOKS = 20

const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest()

/** Takes the updates that Telegram posts. */
export class Webhook {
  readonly #url: string
  readonly #secret: string
  readonly #bot: Bot
  readonly #inbox: StoredUpdates
  readonly #context: ChannelContext
  #takenCount = 0

  constructor(
    { url, secret }: NonNullable<TelegramConfig['webhook']>,
    token: string,
    { bot, inbox, context }: { bot: Bot; inbox: StoredUpdates; context: ChannelContext },
  ) {
    this.#url = url
    // Every server comes to the same one, and it gives nothing of the token away.
    this.#secret = secret ?? createHmac('sha256', token).update('turnwise webhook').digest('hex')
    this.#bot = bot
    this.#inbox = inbox
    this.#context = context
  }

  /** Over several connections, updates may overtake each other. */
  async listen(signal: AbortSignal): Promise<void> {
    const args = { url: this.#url, secret_token: this.#secret, max_connections: 1, allowed_updates: UPDATE_KINDS }
    await this.#bot.call('setWebhook', args, signal)
    this.#context.setProblem('listen', null)
    await this.#inbox.keepSweeping(signal)
  }

  /** Nothing can be fetched while there is a webhook, so this waits until Telegram has delivered what it has now. */
  async poll(signal: AbortSignal): Promise<void> {
    const takenBefore = this.#takenCount
    let owed: number | undefined
    for (let looks = 0; looks < MOST_LOOKS; looks++) {
      const { pending_update_count: pending } = await this.#bot.call('getWebhookInfo', undefined, signal)
      owed ??= pending
      if (pending === 0 || this.#takenCount - takenBefore > owed) return
      await sleep(this.#context.clock, LOOK_EVERY_MS, signal)
      signal.throwIfAborted()
    }
    throw new ChannelError('Telegram has updates that don\'t reach the webhook, and "turnwise doctor" says why.')
  }

  /** The answer is empty: everything that we say goes through the outbox. */
  async answer(request: Request): Promise<Response> {
    const given = request.headers.get('x-telegram-bot-api-secret-token') ?? ''
    if (!timingSafeEqual(digestOf(given), digestOf(this.#secret)))
      refuse('unauthorized', "This is not the secret of Telegram's webhook.")
    const update: unknown = await request.json().catch(() => undefined)
    if (!isUpdate(update)) refuse('invalid_input', 'This is not a Telegram update.')
    await this.#inbox.accept(update)
    this.#takenCount++
    return new Response(null, { status: 200 })
  }
}

const isUpdate = (body: unknown): body is Update => typeof body === 'object' && body !== null && 'update_id' in body
