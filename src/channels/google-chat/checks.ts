import { resolve } from 'node:path'
import type { GoogleChatConfig } from '../../config/channels.ts'
import { ChatApi } from './chat-api.ts'
import { Google, loadAuthLibrary, readKey, SCOPES } from './google.ts'
import { isDirect } from './payloads.ts'
import { createdAfter, directIsUnread } from './polling.ts'
import { subscriptionUrl } from './subscription.ts'

const CONSUME = 'pubsub.subscriptions.consume'

/** Each thing that Chat needs, by name. A probe says what it found, or throws. None posts or takes a message. */
export function chatProbes(config: GoogleChatConfig, dir: string): Record<string, () => Promise<string>> {
  const keyPath = resolve(dir, config.credentials)
  const connect = async (): Promise<Google> => new Google(await loadAuthLibrary(), keyPath, config.rootUrl)
  const spaces = new Set([...(config.space ? [config.space] : []), ...(config.poll?.spaces ?? [])])
  const probes: Record<string, () => Promise<string>> = {
    async 'Google Chat credentials'() {
      const { client_email: account } = await readKey(keyPath)
      await (await connect()).call(SCOPES.post, 'https://chat.googleapis.com/v1/spaces', { query: { pageSize: '1' } })
      return `Signed in as ${account}.`
    },
  }
  for (const space of spaces) {
    probes[`Google Chat ${space}`] = async () => {
      const api = new ChatApi(await connect())
      if (isDirect(await api.space(space))) {
        if (!(config.webhook ?? config.pubsub)) throw new Error(directIsUnread(space))
        return 'The app is a member.'
      }
      if (config.poll) await api.list(space, createdAfter(Date.now()))[Symbol.asyncIterator]().next()
      return config.poll ? 'The app is a member, and can read it.' : 'The app is a member.'
    }
  }
  const subscription = config.pubsub?.subscription
  if (subscription) {
    probes['Google Chat subscription'] = async () => {
      const url = `${subscriptionUrl(subscription)}:testIamPermissions`
      const granted = await (await connect()).call(SCOPES.pull, url, {
        method: 'POST',
        body: { permissions: [CONSUME] },
      })
      if (!JSON.stringify(granted).includes(CONSUME))
        throw new Error(`Give the service account the role Pub/Sub Subscriber on ${subscription}.`)
      return `${subscription} can be pulled.`
    }
  }
  return probes
}
