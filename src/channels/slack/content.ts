import type { SlackConfig } from '../../config/slack.ts'
import type { IncomingFile, IncomingMessage, Quote } from '../channel.ts'
import { isPermanent } from '../channel-error.ts'
import type { SlackApi } from './api.ts'
import { codeOf } from './failures.ts'
import { download } from './files.ts'
import type { Members } from './members.ts'
import { fileSchema, partsOf, type SlackFile, type SlackMessage } from './payloads.ts'
import { mentionsIn, readText } from './text.ts'

const MOST_NAMES = 10
const LOOKUP_TIME_MS = 5000

/** Reads what a message says: its words, what it passes on or replies to, and its files. */
export class ContentReader {
  readonly #config: SlackConfig
  readonly #api: SlackApi
  readonly #members: Members

  constructor(config: SlackConfig, api: SlackApi, members: Members) {
    this.#config = config
    this.#api = api
    this.#members = members
  }

  /** `parentId` is the message that it replies to, if the agent needs to be shown that. */
  async of(message: SlackMessage, parentId?: string): Promise<Pick<IncomingMessage, 'text' | 'quote' | 'files'>> {
    const ownId = await this.#api.ownId()
    const shared = message.attachments?.filter(({ is_share, is_msg_unfurl }) => is_share || is_msg_unfurl) ?? []
    const parent = parentId && shared.length === 0 ? await this.#parent(parentId) : undefined
    const { links, files } = await this.#attachedTo([message, ...shared])

    let quote: Quote | undefined
    const [first] = shared
    if (first) {
      const text = await this.#words(shared.map(({ text = '' }) => text).join('\n\n'))
      quote = { author: first.author_name, text, forwarded: first.is_share, own: first.author_id === ownId }
    } else if (parentId) {
      const author = parent?.user ? (await this.#members.get(parent.user)).name : parent?.username
      const own = parent?.user === ownId
      const attached = await this.#attachedTo(parent && !own ? [parent] : [])
      const text = [await this.#words(parent?.text ?? '…'), ...attached.links].join('\n')
      quote = { id: parentId, author, text, own, files: attached.files }
    }

    // Without the mention around it, "@app /pause" is a command.
    const { text = '' } = message
    const bare = text.trim().replace(new RegExp(`^<@${ownId}(?:\\|[^<>]*)?>[,:]?|<@${ownId}(?:\\|[^<>]*)?>$`, 'g'), '')
    const isAllMention = bare.trim() === '' && !quote && files.length + links.length === 0
    return {
      text: [await this.#words(isAllMention ? text : bare), ...links].join('\n').trim(),
      quote,
      files,
    }
  }

  /** A file in another service cannot be fetched, so the agent gets its address. */
  async #attachedTo(messages: Pick<SlackMessage, 'files'>[]): Promise<{ links: string[]; files: IncomingFile[] }> {
    const all = await Promise.all(messages.flatMap(({ files = [] }) => files).map((file) => this.#described(file)))
    return {
      links: all.filter(({ is_external }) => is_external).map((file) => [file.name, file.url_private].join(' ')),
      files: all.filter(({ is_external }) => !is_external).map((file) => this.#incoming(file)),
    }
  }

  async #words(text: string): Promise<string> {
    const ids = mentionsIn(text).slice(0, MOST_NAMES)
    const members = await Promise.all(ids.map((id) => this.#members.get(id)))
    return readText(text, new Map(members.map(({ id, name }) => [id, name])))
  }

  /** The reply may be a stop, so it is taken even if its parent cannot be read. */
  async #parent(id: string): Promise<SlackMessage | undefined> {
    const page = await this.#api.page(id, { limit: 1 }, AbortSignal.timeout(LOOKUP_TIME_MS)).catch(() => undefined)
    return page?.messages.find(({ ts }) => ts === partsOf(id).ts)
  }

  /** In a channel that is shared with another organisation, an event has only a file's id. */
  async #described(file: SlackFile): Promise<SlackFile> {
    if (file.file_access !== 'check_file_info') return file
    const info = await this.#api.call('files.info', { file: file.id }).catch((error: unknown) => {
      if (!isPermanent(error) && codeOf(error) !== 'missing_scope') throw error
    })
    return fileSchema.safeParse(info?.file).data ?? file
  }

  #incoming(file: SlackFile): IncomingFile {
    const { name, mimetype = '', size } = file
    return { name, mediaType: mimetype, bytes: size, fetch: (signal) => download(this.#config, file, signal) }
  }
}
