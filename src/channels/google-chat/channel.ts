import { resolve } from 'node:path'
import type { GoogleChatConfig } from '../../config/channels.ts'
import { refuse } from '../../core/errors.ts'
import type { Channel } from '../channel.ts'
import { cardMessage } from './card.ts'
import { ChatApi, SPACE_GAP_MS } from './chat-api.ts'
import { chatProbes } from './checks.ts'
import { Google, loadAuthLibrary, readKey } from './google.ts'
import { Hearing } from './hearing.ts'
import { spaceOf } from './payloads.ts'
import { Poller } from './polling.ts'
import { Subscription } from './subscription.ts'
import { formatText } from './text.ts'
import { Webhook } from './webhook.ts'

/** Chat allows 3,000 writes a minute in a project. */
const PROJECT_GAP_MS = 22
/** A draft leaves every other write of its space's to others. */
const DRAFT_GAP_MS = 2 * SPACE_GAP_MS

/** An add-on's buttons name its endpoint, so over Pub/Sub it has none. A plain Chat app's may name anything. */
function buttonTarget({ webhook, pubsub }: GoogleChatConfig): string | undefined {
  return webhook?.url ?? (webhook || pubsub?.addOn === false ? 'press' : undefined)
}

export async function openGoogleChat(config: GoogleChatConfig, dir: string, name = 'google-chat'): Promise<Channel> {
  const keyPath = resolve(dir, config.credentials)
  await readKey(keyPath)
  const library = await loadAuthLibrary()
  const google = new Google(library, keyPath, config.rootUrl)
  const api = new ChatApi(google)
  const target = buttonTarget(config)
  let hearing: Hearing
  let webhook: Webhook | undefined
  let subscription: Subscription | undefined
  let poller: Poller | undefined

  return {
    name,
    home: config.space,
    buttons: target !== undefined,
    start(context) {
      hearing = new Hearing(config, api, context)
      webhook = config.webhook && new Webhook(config.webhook, library, google, context)
      subscription = config.pubsub && new Subscription(config.pubsub.subscription, google, hearing, context)
      poller = config.poll && new Poller(api, hearing, context, config)
    },
    async send({ key, to, text, card }, signal) {
      const { content, shortened } = card ? cardMessage(card, target) : { content: { text }, shortened: false }
      return { ...(await api.create(key, to, content, signal)), shortened }
    },
    edit: ({ key, to, text }, signal) => api.replaceText(key, to, text, signal),
    draftGapMs: DRAFT_GAP_MS,
    update: ({ key, to, card }, signal) => api.replaceCard(key, to, cardMessage(card, target).content, signal),
    remove: ({ key, to }, signal) => api.delete(key, to, signal),
    format: (text, syntax) => formatText(text, syntax),
    limits: (to) => [
      { scope: spaceOf(to), gapMs: SPACE_GAP_MS },
      { scope: 'project', gapMs: PROJECT_GAP_MS },
    ],
    async listen(leading) {
      // When one way of listening fails, both start again.
      const failed = new AbortController()
      const signal = AbortSignal.any([leading, failed.signal])
      try {
        await Promise.all([subscription?.listen(signal), poller?.listen(signal)])
      } finally {
        failed.abort()
      }
    },
    async poll(signal, thread) {
      await subscription?.drain(signal)
      // An undo window runs only in a direct conversation, which no list has.
      if (thread === undefined) await poller?.poll(signal)
    },
    checks: () => chatProbes(config, dir),
    webhook: async (request) =>
      webhook?.answer(request, hearing) ?? refuse('not_found', 'Google Chat has no webhook in the config.'),
  }
}
