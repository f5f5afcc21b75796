import { hash } from 'node:crypto'
import type { LanguageModel, ModelMessage } from 'ai'
import type { ModelRequest } from './request.ts'

const CACHE_MARK = { cacheControl: { type: 'ephemeral' } }
/** Anthropic looks for a cached prompt only 20 blocks back from a mark. */
const BLOCKS_WITHIN_REACH = 16

/** The wire formats that need more than the AI SDK does for them by default. */
export type Dialect = 'anthropic' | 'responses' | 'other'

export function dialectOf(model: LanguageModel): Dialect {
  const provider = typeof model === 'string' ? model : model.provider
  if (/^anthropic|\.anthropic/.test(provider)) return 'anthropic'
  return /^(?:openai|azure)\.responses$/.test(provider) ? 'responses' : 'other'
}

type Sent = Pick<ModelRequest, 'settings' | 'instructions' | 'messages'> & { instructions: string }

/** The request with its provider's options. A user's own options win. `sessionId` is given if the prompt will recur. */
export function inDialect(dialect: Dialect, sent: Sent, sessionId?: string): Pick<ModelRequest, keyof Sent> {
  const { settings, instructions, messages } = sent
  const withOptions = (provider: string, defaults: object): ModelRequest['settings'] => ({
    ...settings,
    providerOptions: {
      ...settings.providerOptions,
      [provider]: { ...defaults, ...settings.providerOptions?.[provider] },
    },
  })
  if (dialect === 'responses') {
    // With nothing stored at the provider, a request carries all that it refers to, and nothing can have expired.
    const promptCacheKey = sessionId && hash('sha256', sessionId, 'base64url')
    return { ...sent, settings: withOptions('openai', { store: false, promptCacheKey }) }
  }
  if (dialect === 'other' || sessionId === undefined) return sent
  return {
    // This marks the end of the prompt. The mark on the instructions serves all sessions, and outlasts a summary.
    settings: withOptions('anthropic', CACHE_MARK),
    instructions: { role: 'system', content: instructions, providerOptions: { anthropic: CACHE_MARK } },
    messages: withMarkOnLastCached(messages),
  }
}

/** After a long turn, or many calls at once, the cached part ends too far back to be found without a mark. */
function withMarkOnLastCached(messages: ModelMessage[]): ModelMessage[] {
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant')
  // A new turn drops the last one's reasoning, so only what came before that turn's first reply is still cached.
  const startsTurn = messages[lastReply + 1]?.role === 'user'
  const marked = startsTurn ? messages.slice(0, lastReply).findLastIndex(({ role }) => role === 'user') : lastReply - 1
  const blocks = messages.slice(marked + 1).reduce((sum, { content }) => sum + content.length, 0)
  const message = messages[marked]
  if (!message || blocks <= BLOCKS_WITHIN_REACH) return messages
  return messages.with(marked, { ...message, providerOptions: { anthropic: CACHE_MARK } })
}
