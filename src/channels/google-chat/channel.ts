import { resolve } from 'node:path'
import type { GoogleChatConfig } from '../../config/channels.ts'
import { refuse } from '../../core/errors.ts'
import type { Channel } from '../channel.ts'
import { cardMessage } from './card.ts'
import { ChatApi } from './chat-api.ts'
import { Google, loadAuthLibrary, readKey } from './google.ts'
import { Hearing } from './hearing.ts'
import { spaceOf } from './payloads.ts'
import { Poller } from './polling.ts'
import { Subscription } from './subscription.ts'
import { formatText } from './text.ts'
import { Webhook } from './webhook.ts'

/** Chat allows a write a second in a space, and 3,000 a minute in a project. A margin covers the network's jitter. */
const SPACE_GAP_MS = 1100
const PROJECT_GAP_MS = 22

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
      hearing = new Hearing(config, context)
      webhook = config.webhook && new Webhook(config.webhook, library, google, context)
      subscription = config.pubsub && new Subscription(config.pubsub.subscription, google, hearing, context)
      poller = config.poll && new Poller(api, hearing, context, config.poll.spaces)
    },
    async send({ key, to, text, card }, signal) {
      const { content, shortened } = card ? cardMessage(card, target) : { content: { text }, shortened: false }
      return { ...(await api.create(key, to, content, signal)), shortened }
    },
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
      const everyMs = config.poll?.everyMs
      try {
        await Promise.all([subscription?.listen(signal), everyMs && poller?.listen(everyMs, signal)])
      } finally {
        failed.abort()
      }
    },
    async poll(signal) {
      await subscription?.drain(signal)
      await poller?.poll(signal)
    },
    webhook: async (request) =>
      webhook?.answer(request, hearing) ?? refuse('not_found', 'Google Chat has no webhook in the config.'),
  }
}
