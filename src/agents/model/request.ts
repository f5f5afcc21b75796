import {
  type AssistantContent,
  type FinishReason,
  type LanguageModel,
  type LanguageModelCallOptions,
  type ModelMessage,
  type ProviderMetadata,
  streamText,
  type ToolSet,
} from 'ai'
import type { Usage } from '../../core/vocabulary.ts'

type ReasoningPart = Extract<Exclude<AssistantContent, string>[number], { type: 'reasoning' }>

/** What a provider wants back with a call until the turn is over, such as signed reasoning. */
export interface Replay {
  reasoning?: ReasoningPart[]
  providerOptions?: ProviderMetadata
}

export interface Call {
  id: string
  tool: string
  args: unknown
  replay?: Replay
}

export type Settings = LanguageModelCallOptions &
  Pick<Parameters<typeof streamText>[0], 'providerOptions' | 'headers' | 'maxRetries' | 'telemetry'>

export interface Request {
  model: LanguageModel
  settings: Settings
  instructions: string
  messages: ModelMessage[]
  tools: ToolSet
  signal: AbortSignal
  onText(text: string): void
  onThought(text: string): void
  onUsage(usage: Usage): void
}

/** Makes one request, streaming its text. Calls come back only from a reply that reached its end; otherwise it throws. */
export async function request({ settings, signal, onText, onThought, onUsage, ...prompt }: Request): Promise<Call[]> {
  const { stream } = streamText({
    ...settings,
    ...prompt,
    abortSignal: signal,
    // The SDK would fetch an attachment's address from this machine, for whoever sent it.
    experimental_download: async (files) => files.map(() => null),
    // The error is thrown below. By default the SDK also prints it, with the whole conversation.
    onError: () => {},
  })
  const calls: Call[] = []
  const thoughts = new Map<string, ReasoningPart>()
  let finish: { reason: FinishReason; isStated: boolean } | undefined
  for await (const part of stream) {
    signal.throwIfAborted()
    if (part.type === 'error') throw part.error
    if (part.type === 'text-delta') onText(part.text)
    else if (part.type === 'reasoning-start' || part.type === 'reasoning-delta' || part.type === 'reasoning-end') {
      const text = part.type === 'reasoning-delta' ? part.text : ''
      const before = thoughts.get(part.id)
      const providerOptions = part.providerMetadata ?? before?.providerOptions
      thoughts.set(part.id, { type: 'reasoning', text: (before?.text ?? '') + text, providerOptions })
      onThought(text)
    } else if (part.type === 'tool-call') {
      const reasoning = calls.length === 0 && thoughts.size > 0 ? [...thoughts.values()] : undefined
      const providerOptions = part.providerMetadata
      const replay = reasoning || providerOptions ? { reasoning, providerOptions } : undefined
      calls.push({ id: part.toolCallId, tool: part.toolName, args: part.input, replay })
    } else if (part.type === 'finish-step') {
      finish = { reason: part.finishReason, isStated: part.rawFinishReason !== undefined }
      onUsage({ inputTokens: part.usage.inputTokens ?? 0, outputTokens: part.usage.outputTokens ?? 0 })
    }
  }
  signal.throwIfAborted()
  // A server's own word for the end is good enough for text, but not for a call.
  const isWhole = finish?.reason === 'other' ? finish.isStated && calls.length === 0 : WHOLE.has(finish?.reason)
  if (!isWhole)
    throw new BrokenReply(WHY_BROKEN[finish?.reason ?? 'error'] ?? "The model's reply broke off before its end.")
  return calls
}

export class BrokenReply extends Error {}

const WHOLE = new Set<FinishReason | undefined>(['stop', 'tool-calls'])

const WHY_BROKEN: Partial<Record<FinishReason, string>> = {
  length: "The model's reply reached its limit of tokens. Ask for less at once, or raise maxOutputTokens.",
  'content-filter': "The model's provider declined to finish this reply.",
}
