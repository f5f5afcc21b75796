import type { ChatUpdateArguments } from '@slack/web-api'
import type { SlackConfig } from '../../config/slack.ts'
import type { ChannelContext, FilePost, Post, Posted, Records, UnconfirmedPost } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import { pagesOf } from '../toolkit/catching-up.ts'
import type { SlackApi } from './api.ts'
import { cardContent, type SlackContent, textContent } from './blocks.ts'
import { codeOf, isGone, SlackFailure } from './failures.ts'
import { upload } from './files.ts'
import { idOf, messageAt, partsOf, placeOf, type SlackMessage } from './payloads.ts'

/** Our clock may be ahead of Slack's. A webhook's signature allows as much. */
const CLOCK_SKEW_MS = 5 * 60_000

type Settings = Pick<ChatUpdateArguments, 'parse' | 'link_names' | 'metadata'>

/** An edit that doesn't say `parse` is read as if a person had typed it, mentions included. */
const fieldsOf = (key: string, { text, blocks, shortened = false }: SlackContent): SlackContent & Settings => ({
  text,
  blocks,
  parse: 'none',
  link_names: false,
  metadata: { event_type: 'turnwise_post', event_payload: { key, shortened } },
})

/** Writes posts, each with its key in its metadata, by which it can be found again. */
export class Posts {
  readonly #config: SlackConfig
  readonly #api: SlackApi
  /** A file's post can have no metadata, so the file's id is kept for its key. */
  readonly #uploads: Records<string>

  constructor(config: SlackConfig, api: SlackApi, context: ChannelContext) {
    this.#config = config
    this.#api = api
    this.#uploads = context.records('uploads')
  }

  async send({ key, to, text, card }: Post, signal: AbortSignal): Promise<Posted> {
    const { channel, ts: thread_ts } = partsOf(to)
    const content = card ? cardContent(card) : textContent(text)
    // For a preview Slack would fetch the address, and with it whatever the agent was talked into putting there.
    const args = { ...fieldsOf(key, content), channel, thread_ts, unfurl_links: false, unfurl_media: false }
    const { ts } = await this.#api.call('chat.postMessage', args, signal)
    if (!ts) throw new ChannelError('Slack did not say where it put a post.')
    const { id, thread } = placeOf(channel, { ts, thread_ts })
    return { id, thread, shortened: content.shortened }
  }

  async replace(key: string, { id }: Posted, content: SlackContent, signal: AbortSignal): Promise<void> {
    const { channel, ts } = messageAt(id)
    await this.#api.call('chat.update', { ...fieldsOf(key, content), channel, ts }, signal)
  }

  async remove({ id }: Posted, signal: AbortSignal): Promise<void> {
    const { channel, ts } = messageAt(id)
    await this.#api.call('chat.delete', { channel, ts }, signal).catch((error: unknown) => {
      if (codeOf(error) !== 'message_not_found') throw error
    })
  }

  async sendFile({ key, to, sessionId, file }: FilePost, signal: AbortSignal): Promise<Posted> {
    const { channel, ts } = partsOf(to)
    const size = { filename: file.name, length: file.data.length }
    const { upload_url, file_id: id } = await this.#api.call('files.getUploadURLExternal', size, signal)
    if (!id) throw new ChannelError('Slack gave a file no id.', { unsent: true })
    await upload(this.#config, upload_url, file.data, signal)
    await this.#uploads.put(key, id, sessionId)
    const place = ts ? { channel_id: channel, thread_ts: ts } : { channel_id: channel }
    await this.#api.call('files.completeUploadExternal', { files: [{ id, title: file.name }], ...place }, signal)
    return { id: idOf(channel, id), thread: to }
  }

  async find({ key, to, sinceMs }: UnconfirmedPost, signal: AbortSignal): Promise<Posted | undefined> {
    const [ownId, fileId] = await Promise.all([this.#api.ownId(signal), this.#uploads.get(key)])
    const isIt = ({ user, metadata, files }: SlackMessage): boolean =>
      (user === ownId && metadata?.event_payload.key === key) || (files?.some(({ id }) => id === fileId) ?? false)
    const pages = pagesOf((cursor) =>
      this.#api.page(to, { sinceMs: sinceMs - CLOCK_SKEW_MS, cursor }, signal).catch(forGood),
    )
    for await (const page of pages) {
      const found = page.messages.find(isIt)
      if (found) {
        const { id, thread } = placeOf(partsOf(to).channel, found)
        return { id, thread, shortened: found.metadata?.event_payload.shortened }
      }
    }
    return undefined
  }
}

/** A post must not wait for ever because the app may not read where it goes. */
function forGood(error: unknown): never {
  const isBarred = error instanceof SlackFailure && (isGone(error) || error.code === 'missing_scope')
  throw isBarred ? new SlackFailure(error.message, error.code, { permanent: true }) : error
}
