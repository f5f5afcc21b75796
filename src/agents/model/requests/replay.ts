import { createHash, type Hash } from 'node:crypto'
import type { AssistantContent, ModelMessage, ProviderMetadata } from 'ai'

export type SaidPart = Extract<Exclude<AssistantContent, string>[number], { type: 'reasoning' | 'text' }>

/** What a provider wants back with a call until the turn is over. It is stored as the action's `meta`. */
export interface ProviderReplay {
  /** The reasoning and the text that came between the call before and this one, each with the provider's marks. */
  before: SaidPart[]
  providerOptions?: ProviderMetadata
  /** The digest of the prompt that this reply answered, if its reasoning is valid only after that same prompt. */
  boundTo?: string
}

export const isReplay = (meta: unknown): meta is ProviderReplay => Array.isArray(Object(meta).before)

/** Anthropic refuses signed thinking once anything before it has changed. */
export const isBound = ({ type, providerOptions }: SaidPart): boolean =>
  type === 'reasoning' && providerOptions?.anthropic !== undefined

/** OpenAI marks text as commentary or as the answer, and wants that mark back for good. */
export function lastingMarks(meta: unknown): ProviderMetadata | undefined {
  const phase = isReplay(meta) && meta.before.findLast(({ type }) => type === 'text')?.providerOptions?.openai?.phase
  return phase ? { openai: { phase } } : undefined
}

/** Digests a prompt as it grows. It costs nothing until it is asked, and then reads each message once. */
export class PromptDigest {
  readonly #head: string
  #hash: Hash | undefined
  #count = 0

  /** `head` stands for the instructions and the tools. */
  constructor(head: string) {
    this.#head = head
  }

  of(messages: readonly ModelMessage[]): string {
    this.#hash ??= createHash('sha256').update(this.#head)
    for (const message of messages.slice(this.#count)) this.#hash.update(JSON.stringify(message))
    this.#count = messages.length
    return this.#hash.copy().digest('base64url')
  }
}
