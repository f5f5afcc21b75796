import type { Api, GrammyError, InputFile, RawApi } from 'grammy'
import type { UserFromGetMe } from 'grammy/types'
import type { TelegramConfig } from '../../config/telegram.ts'
import { importOptional } from '../../optional.ts'
import { ChannelError, isUnconnected } from '../channel-error.ts'

type Grammy = typeof import('grammy')
type Args<Method extends keyof RawApi> = Parameters<RawApi[Method]>[0]
type Result<Method extends keyof RawApi> = Awaited<ReturnType<RawApi[Method]>>

/** Longer than a long poll, and enough for an upload. */
const REQUEST_TIME_S = 60
/** Refusals that a group's admin can mend, after which the post should still arrive. */
const MENDABLE = /rights|TOPIC_CLOSED|CHAT_RESTRICTED|CHAT_WRITE_FORBIDDEN/i

const ADVICE: [RegExp, string][] = [
  [/^40[14] /, 'The token is wrong or has been revoked. Set telegram.token to the one that BotFather gives.'],
  [/webhook is active/i, 'A webhook is in the way of polling, and "turnwise doctor" says what to do.'],
  [/other getUpdates/i, 'Another program is polling with this token. Stop it, or give each its own bot.'],
  [
    /chat not found|can't initiate/i,
    'A person must first press Start in their chat with the bot, and a group must add it.',
  ],
]

/** Telegram answered, with an error. */
export class TelegramError extends ChannelError {
  readonly status: number
  readonly description: string
  /** The supergroup that the group has become. */
  readonly movedTo: number | undefined

  constructor(status: number, description: string, parameters: GrammyError['parameters']) {
    const said = `${status} ${description}`
    const advice = ADVICE.find(([pattern]) => pattern.test(said))?.[1]
    super([`Telegram answered "${said}".`, advice].filter(Boolean).join(' '), {
      permanent: [400, 403, 413].includes(status) && !MENDABLE.test(description),
      retryAfterMs: (parameters.retry_after ?? 0) * 1000,
      unsent: status < 500,
    })
    this.status = status
    this.description = description
    this.movedTo = parameters.migrate_to_chat_id
  }
}

/** Whether Telegram refused with these words. It has no codes for its reasons. */
export const saidSo = (error: unknown, words: RegExp): boolean =>
  error instanceof TelegramError && words.test(error.description)

/** The Bot API. The token is in every address, so no error of the libraries leaves here, not even as a cause. */
export class Bot {
  readonly id: number
  readonly #grammy: Grammy
  readonly #api: Api
  readonly #token: string
  readonly #root: string
  #me: Promise<UserFromGetMe> | undefined

  static async open(config: TelegramConfig): Promise<Bot> {
    return new Bot(await importOptional('grammy', () => import('grammy'), 'Telegram'), config)
  }

  private constructor(grammy: Grammy, { token, rootUrl = 'https://api.telegram.org' }: TelegramConfig) {
    this.id = Number.parseInt(token, 10)
    this.#grammy = grammy
    this.#token = token
    this.#root = rootUrl.replace(/\/+$/, '')
    this.#api = new grammy.Api(token, { apiRoot: this.#root, timeoutSeconds: REQUEST_TIME_S })
  }

  call<Method extends keyof RawApi>(method: Method, args: Args<Method>, signal?: AbortSignal): Promise<Result<Method>> {
    // The library's types want a signal of its own polyfill, and cannot follow a method that is a parameter.
    const call = this.#api.raw[method] as (...args: unknown[]) => Promise<Result<Method>>
    return (args ? call(args, signal) : call(signal)).catch((error: unknown) => Promise.reject(this.#cleaned(error)))
  }

  /** The chats of a backlog all ask at once, and share one request. */
  me(): Promise<UserFromGetMe> {
    this.#me ??= this.call('getMe', undefined).catch((error: unknown) => {
      this.#me = undefined
      throw error
    })
    return this.#me
  }

  upload(data: Uint8Array, name: string): InputFile {
    // The library puts the name into a header as it is.
    return new this.#grammy.InputFile(data, name.replace(/[\p{Cc}";\\/]/gu, '_'))
  }

  async download(fileId: string, signal: AbortSignal): Promise<Response> {
    const { file_path: path } = await this.call('getFile', { file_id: fileId }, signal)
    if (!path) throw new ChannelError('Telegram no longer has the file.', { permanent: true })
    const { body, status } = await fetch(`${this.#root}/file/bot${this.#token}/${path}`, { signal }).catch(
      (error: unknown) => Promise.reject(this.#cleaned(error)),
    )
    // A response knows its address.
    return new Response(body, { status })
  }

  /** Something between us and Telegram may quote an address. */
  withoutToken(text: string): string {
    return text.replaceAll(this.#token.replace(/^\d+:/, ''), '…')
  }

  #cleaned(error: unknown): ChannelError {
    const { GrammyError, HttpError } = this.#grammy
    if (error instanceof GrammyError)
      return new TelegramError(error.error_code, this.withoutToken(String(error.description)), error.parameters)
    const inner = error instanceof HttpError ? error.error : error instanceof Error && error.cause
    const code = inner instanceof Error && 'code' in inner && typeof inner.code === 'string' ? inner.code : undefined
    return new ChannelError(`Telegram gave no answer${code ? ` (${code})` : ''}.`, {
      unsent: isUnconnected(code),
    })
  }
}
