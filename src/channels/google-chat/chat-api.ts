import type { Posted } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import { pagesOf } from '../toolkit/catching-up.ts'
import { type Google, hasStatus, SCOPES } from './google.ts'
import { type ChatMessage, message, messagePage, type Space, space, spaceOf } from './payloads.ts'

const ROOT = 'https://chat.googleapis.com/v1'

/** Chat allows a write a second in a space. A margin covers the network's jitter. */
export const SPACE_GAP_MS = 1100

/** A message's own id lets it be found again after a crash. */
const nameOf = (key: string, to: string): string => `${ROOT}/${spaceOf(to)}/messages/client-${key}`

const asUuid = (key: string): string => key.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')

/** The calls of the Chat API that the channel makes. An address is a thread's name, or a space's for a new thread. */
export class ChatApi {
  readonly #google: Google
  readonly #spaces = new Map<string, Space>()

  /** The app's own user, once one of its posts has shown it. */
  appName: string | undefined

  constructor(google: Google) {
    this.#google = google
  }

  async create(key: string, to: string, content: object, signal: AbortSignal): Promise<Posted> {
    const isReply = to !== spaceOf(to)
    const query = {
      requestId: asUuid(key),
      messageId: `client-${key}`,
      messageReplyOption: isReply ? 'REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD' : undefined,
    }
    const body = isReply ? { ...content, thread: { name: to } } : content
    const answer = await this.#google
      .call(SCOPES.post, `${ROOT}/${spaceOf(to)}/messages`, { method: 'POST', query, body, signal })
      .catch((error: unknown) => (hasStatus(error, 409) ? undefined : Promise.reject(error)))
    // The answer to a repeated request may be an error, or lack the thread.
    let created = message.safeParse(answer).data
    if (!created?.thread?.name)
      created = message.parse(await this.#google.call(SCOPES.post, nameOf(key, to), { signal }))
    this.appName = created.sender?.name ?? this.appName
    return { id: created.name, thread: created.thread?.name ?? to }
  }

  async replaceCard(key: string, to: string, body: object, signal: AbortSignal): Promise<void> {
    const query = { updateMask: 'cards_v2' }
    await this.#google.call(SCOPES.post, nameOf(key, to), { method: 'PATCH', query, body, signal }).catch(unlessMissing)
  }

  async replaceText(key: string, to: string, text: string, signal: AbortSignal): Promise<void> {
    const query = { updateMask: 'text' }
    await this.#google.call(SCOPES.post, nameOf(key, to), { method: 'PATCH', query, body: { text }, signal })
  }

  /** The address that a message gives for a file is for people. An app fetches it by its reference. */
  download(resourceName: string, signal: AbortSignal): Promise<Response> {
    const path = resourceName.split('/').map(encodeURIComponent).join('/')
    if (/(?:^|\/)\.\.?(?:\/|$)/.test(path)) throw new ChannelError('That is no name of a file.', { permanent: true })
    return this.#google.request(SCOPES.post, `${ROOT}/media/${path}`, { query: { alt: 'media' }, signal })
  }

  async delete(key: string, to: string, signal: AbortSignal): Promise<void> {
    await this.#google.call(SCOPES.post, nameOf(key, to), { method: 'DELETE', signal }).catch(unlessMissing)
  }

  async space(name: string, signal?: AbortSignal): Promise<Space> {
    const found =
      this.#spaces.get(name) ?? space.parse(await this.#google.call(SCOPES.post, `${ROOT}/${name}`, { signal }))
    this.#spaces.set(name, found)
    return found
  }

  /** The messages of a space that match, oldest first. Google refuses this for a direct conversation. */
  async *list(spaceName: string, filter: string, signal?: AbortSignal): AsyncIterable<ChatMessage> {
    const pages = pagesOf(async (pageToken) => {
      const query = { filter, pageSize: '100', pageToken, showDeleted: 'true' }
      const answer = await this.#google.call(SCOPES.read, `${ROOT}/${spaceName}/messages`, { query, signal })
      const { messages, nextPageToken } = messagePage.parse(answer)
      return { messages, cursor: nextPageToken }
    })
    for await (const { messages } of pages) yield* messages
  }
}

function unlessMissing(error: unknown): void {
  if (!hasStatus(error, 404)) throw error
}
