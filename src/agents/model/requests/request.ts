import {
  type FinishReason,
  type LanguageModel,
  type LanguageModelCallOptions,
  type LanguageModelUsage,
  type ModelMessage,
  type ProviderMetadata,
  type SystemModelMessage,
  experimental_streamLanguageModelCall as streamOneCall,
  streamText,
  type ToolSet,
} from 'ai'
import { formatDuration } from '../../../config/duration.ts'
import type { ProviderReplay, SaidPart } from './replay.ts'

export interface ModelCall {
  id: string
  tool: string
  args: unknown
  replay?: ProviderReplay
}

export type ModelSettings = LanguageModelCallOptions &
  Pick<Parameters<typeof streamText>[0], 'providerOptions' | 'headers' | 'maxRetries' | 'telemetry'>

export interface ModelRequest {
  model: LanguageModel
  settings: ModelSettings
  instructions: string | SystemModelMessage
  messages: ModelMessage[]
  tools?: ToolSet
  signal: AbortSignal
  /** How long the provider may be silent. */
  idleMs: number
  onText(text: string): void
  onThought(text: string): void
  onUsage(usage: LanguageModelUsage): void
  onPart?(part: StreamPart): void
}

/** The provider took the request, and its reply did not come to an end. Another try may well pass. */
export class BrokenReply extends Error {}

export class Silence extends BrokenReply {}

/** The provider ended the reply on purpose, so another try would end the same way. */
export class EndedEarly extends Error {
  /** Set if it ran out of tokens. */
  readonly usage: LanguageModelUsage | undefined

  constructor(message: string, usage?: LanguageModelUsage) {
    super(message)
    this.usage = usage
  }
}

/** Makes one request, with no second try, streaming its text. Calls come back only from a reply that reached its end; otherwise it throws. */
export async function request(options: ModelRequest): Promise<ModelCall[]> {
  const { signal, idleMs } = options
  const controller = new AbortController()
  const abort = (): void => controller.abort(signal.reason)
  const idle = setTimeout(
    () => controller.abort(new Silence(`The model was silent for ${formatDuration(idleMs)}.`)),
    idleMs,
  )
  signal.throwIfAborted()
  signal.addEventListener('abort', abort)
  try {
    const stream = await openStream(options, controller.signal)
    const reply = new Reply(options)
    for await (const part of stream) {
      controller.signal.throwIfAborted()
      idle.refresh()
      options.onPart?.(part)
      reply.add(part)
    }
    controller.signal.throwIfAborted()
    return reply.calls()
  } catch (error) {
    const cause: unknown = controller.signal.reason ?? error
    // A reply that nobody reads any more must not go on being written, and paid for.
    controller.abort()
    throw cause
  } finally {
    clearTimeout(idle)
    signal.removeEventListener('abort', abort)
  }
}

type PartOf<Result extends { stream: unknown }> = Result['stream'] extends AsyncIterable<infer Part> ? Part : never
type StreamPart = PartOf<ReturnType<typeof streamText<ToolSet>> | Awaited<ReturnType<typeof streamOneCall<ToolSet>>>>

/** The SDK would fetch an attachment's address from this machine, for whoever sent it. */
const downloadNothing = async (files: unknown[]): Promise<null[]> => files.map(() => null)

/** The loop of `streamText` is a fifth of a turn's CPU, and of use to us only for the SDK's telemetry. */
async function openStream(request: ModelRequest, abortSignal: AbortSignal): Promise<AsyncIterable<StreamPart>> {
  const { maxRetries, telemetry, ...settings } = request.settings
  const { model, instructions, messages, tools } = request
  const call = { ...settings, model, instructions, messages, tools, abortSignal }
  if (!telemetry && !globalThis.AI_SDK_TELEMETRY_INTEGRATIONS?.length)
    return (await streamOneCall({ ...call, download: downloadNothing })).stream
  // Without an `onError` it would print the error, with the whole conversation.
  return streamText({ ...call, telemetry, maxRetries: 0, experimental_download: downloadNothing, onError() {} }).stream
}

class Reply {
  readonly #listener: Pick<ModelRequest, 'onText' | 'onThought' | 'onUsage'>
  readonly #calls: Required<ModelCall>[] = []
  /** The reasoning and the text since the last call, by the provider's ids. */
  #said = new Map<string, SaidPart>()
  #hasBegun = false
  #finish: { reason: FinishReason; isStated: boolean; usage: LanguageModelUsage } | undefined

  constructor(listener: ModelRequest) {
    this.#listener = listener
  }

  add(part: StreamPart): void {
    switch (part.type) {
      case 'model-call-start':
      case 'start-step':
        this.#hasBegun = true
        return
      case 'error':
        throw this.#hasBegun ? new BrokenReply("The model's reply failed", { cause: part.error }) : part.error
      case 'text-delta':
        this.#listener.onText(part.text)
        this.#note('text', part, part.text)
        return
      case 'reasoning-delta':
        this.#listener.onThought(part.text)
        this.#note('reasoning', part, part.text)
        return
      case 'text-start':
      case 'text-end':
        this.#note('text', part, '')
        return
      case 'reasoning-start':
      case 'reasoning-end':
        this.#note('reasoning', part, '')
        return
      case 'tool-call': {
        const before = [...this.#said.values()].filter(({ type, text }) => type === 'reasoning' || text.trim() !== '')
        const replay = { before, providerOptions: part.providerMetadata }
        this.#calls.push({ id: part.toolCallId, tool: part.toolName, args: part.input, replay })
        this.#said = new Map()
        return
      }
      case 'model-call-end':
      case 'finish-step':
        this.#finish = { reason: part.finishReason, isStated: part.rawFinishReason !== undefined, usage: part.usage }
        this.#listener.onUsage(part.usage)
    }
  }

  calls(): ModelCall[] {
    const { reason, isStated, usage } = this.#finish ?? {}
    if (reason === 'length')
      throw new EndedEarly(
        "The model's reply reached its limit of tokens. Ask for less at once, or raise maxOutputTokens.",
        usage,
      )
    if (reason === 'content-filter') throw new EndedEarly("The model's provider declined to finish this reply.")
    // A server's own word for the end is good enough for text, but not for a call.
    const isWhole = reason === 'other' ? isStated && this.#calls.length === 0 : WHOLE.has(reason)
    if (!isWhole) throw new BrokenReply("The model's reply broke off before its end.")
    const isMarked = ({ replay }: Required<ModelCall>): boolean =>
      Boolean(replay.providerOptions) || replay.before.some((each) => each.type === 'reasoning' || each.providerOptions)
    return this.#calls.some(isMarked) ? this.#calls : this.#calls.map(({ replay, ...call }) => call)
  }

  #note(type: SaidPart['type'], from: { id: string; providerMetadata?: ProviderMetadata }, text: string): void {
    const key = `${type}/${from.id}`
    const part: SaidPart = this.#said.get(key) ?? { type, text: '' }
    part.text += text
    part.providerOptions = from.providerMetadata ?? part.providerOptions
    this.#said.set(key, part)
  }
}

const WHOLE = new Set<FinishReason | undefined>(['stop', 'tool-calls'])
