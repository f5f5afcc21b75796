import type { Clock } from '../../runtime/clock.ts'
import { sleep } from '../../runtime/clock.ts'
import type { ChannelContext, Records } from '../channel.ts'
import { unlessPermanent } from '../channel-error.ts'
import { keyOf } from '../records.ts'
import { type ChatApi, SPACE_GAP_MS } from './chat-api.ts'
import { type ChatMessage, spaceOf } from './payloads.ts'

const ALIAS = 'users/app'
const PROBE_TIME_MS = 30_000

export type IsOurs = (mention: { name?: string }) => boolean

const isPlainlyOurs: IsOurs = ({ name = ALIAS }) => name === ALIAS

/** The apps that a message mentions, and where in its text. */
export const appMentions = ({ annotations = [] }: ChatMessage): { name?: string; start: number; end: number }[] =>
  annotations
    .filter(({ userMention }) => userMention?.user?.type === 'BOT')
    .map(({ userMention, startIndex, length }) => ({
      name: userMention?.user?.name,
      start: startIndex,
      end: startIndex + length,
    }))

/** Which of a space's apps is ours. Chat has no call that says so, but an event or one of our own posts shows it. */
export class Identity {
  readonly #api: ChatApi
  readonly #clock: Clock
  readonly #records: Records<string>

  constructor(api: ChatApi, context: ChannelContext) {
    this.#api = api
    this.#clock = context.clock
    this.#records = context.records('identity')
  }

  /** In a space, an event comes only for a mention of this app. */
  learnFromEvent(message: ChatMessage): void {
    const [only, another] = appMentions(message)
    if (!another && !message.slashCommand) this.#api.appName ??= only?.name
  }

  /** Like `testFor`, by what is known already. If that is nothing, every mention may be ours. */
  knownTest(): IsOurs {
    const own = this.#api.appName
    return (mention) => own === undefined || isPlainlyOurs(mention) || mention.name === own
  }

  /** Whether a mention in this message is of our app. */
  async testFor(message: ChatMessage): Promise<IsOurs> {
    const own = appMentions(message).every(isPlainlyOurs) ? ALIAS : await this.#ownName(message)
    return (mention) => isPlainlyOurs(mention) || mention.name === own
  }

  async #ownName(message: ChatMessage): Promise<string | undefined> {
    const stored = await this.#records.get('app')
    if ((this.#api.appName ?? stored) === undefined) await this.#probe(message).catch(unlessPermanent)
    const name = this.#api.appName ?? stored
    if (name !== undefined && name !== stored) await this.#records.put('app', name)
    return name
  }

  /** For an app that has never posted: a message that only the sender could see, which is taken down at once. */
  async #probe({ name, sender }: ChatMessage): Promise<void> {
    const [key, space, signal] = [keyOf('identity', name), spaceOf(name), AbortSignal.timeout(PROBE_TIME_MS)]
    await this.#api.create(key, space, { text: '…', privateMessageViewer: { name: sender?.name } }, signal)
    await sleep(this.#clock, SPACE_GAP_MS, signal)
    await this.#api.delete(key, space, signal)
    await sleep(this.#clock, SPACE_GAP_MS, signal)
  }
}
