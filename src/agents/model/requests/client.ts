import { setTimeout as sleep } from 'node:timers/promises'
import type { LanguageModel } from 'ai'
import { modelTuning, type Prices } from '../../../config/agents.ts'
import { describeIssues } from '../../../config/fields.ts'
import { refuse } from '../../../core/errors.ts'
import { traceModelCall } from '../../../traces/model-calls.ts'
import { withoutProvidersTools } from '../tools/participants-tools.ts'
import { type Dialect, dialectOf, inDialect } from './dialects.ts'
import { pauseBeforeRetry, TriedAgain } from './failure.ts'
import { ModelLimits } from './limits.ts'
import { ReasoningTags } from './reasoning-tags.ts'
import { ReplyPriority } from './reply-priority.ts'
import { type ModelCall, type ModelRequest, type ModelSettings, request } from './request.ts'

const DEFAULT_RETRIES = 3
const DEFAULT_IDLE_MS = 2 * 60_000
const REPLIES_TO_UNLEARN = 10
const WITHOUT_TOOLS_MS = 10 * 60_000

export interface ModelOptions {
  /** Any language model of the AI SDK. */
  model: LanguageModel
  /** About how many tokens of history a request may carry. Default: 100,000, or what the model turns out to take. */
  historyTokens?: number
  /** The size of the model's context. Needed only for a server that cuts a long prompt without saying so. */
  contextTokens?: number | ((signal: AbortSignal) => Promise<number | undefined>)
  /** How long the model may be silent before it is asked again, each time with more patience. Default: `2m`. */
  idleTimeout?: string
  /** Set it if the server answers one request at a time, as local ones do. A summary then gives way to a reply. */
  oneAtATime?: boolean
  /** For a million tokens. With them, the usage has a cost. */
  prices?: Prices
  /** Passed to each request: `temperature`, `maxOutputTokens`, `maxRetries` (3), `providerOptions` and so on. */
  settings?: ModelSettings
}

export interface ModelQuery
  extends Pick<ModelRequest, 'messages' | 'tools' | 'signal' | 'onText' | 'onThought' | 'onUsage'> {
  instructions: string
  /** Given if later prompts will start as this one does. */
  sessionId?: string
  /** Whether the provider may run tools of its own, if the settings ask for any. */
  mayUseAnyTool: boolean
  /** Set if it gets one request, whatever goes wrong. */
  isOneTry?: boolean
  /** It can only lower that of the settings. */
  maxOutputTokens?: number
}

/** One model, with what has been learned about it. */
export class ModelClient {
  readonly dialect: Dialect
  readonly limits: ModelLimits
  readonly prices: Prices | undefined
  readonly #model: LanguageModel
  readonly #settings: ModelSettings & { maxRetries: number }
  readonly #idleMs: number
  readonly #replyPriority: ReplyPriority | undefined
  /** For how many more replies in words the text is held back, because the server has opened `<think>` itself. */
  #repliesHeldBack = 0
  #hasTakenTools = false
  #withoutToolsUntilMs = Number.NEGATIVE_INFINITY

  constructor({ model, settings, historyTokens, contextTokens, idleTimeout, oneAtATime, prices }: ModelOptions) {
    if (!model) refuse('invalid_config', "The model agent needs a model, such as anthropic('…') from the AI SDK.")
    const checked = modelTuning.safeParse({ idleTimeout, prices })
    if (!checked.success) refuse('invalid_config', describeIssues(checked.error))
    this.dialect = dialectOf(model)
    this.limits = new ModelLimits({ historyTokens, contextTokens, outputTokens: settings?.maxOutputTokens })
    this.prices = prices
    this.#model = model
    this.#settings = { ...settings, maxRetries: settings?.maxRetries ?? DEFAULT_RETRIES }
    this.#idleMs = checked.data.idleTimeout ?? DEFAULT_IDLE_MS
    this.#replyPriority = oneAtATime ? new ReplyPriority() : undefined
  }

  /** Whether a request would wait behind a reply. */
  get isBusy(): boolean {
    return this.#replyPriority?.hasReply ?? false
  }

  takesTools(nowMs: number): boolean {
    return nowMs >= this.#withoutToolsUntilMs
  }

  /** It has refused tools, and answered without them. If it has taken them before, that was a passing fault. */
  noteToolsRefused(nowMs: number): void {
    if (!this.#hasTakenTools && this.takesTools(nowMs)) this.#withoutToolsUntilMs = nowMs + WITHOUT_TOOLS_MS
  }

  /** Asks for something that a person is waiting for. */
  askForReply(question: ModelQuery): Promise<ModelCall[]> {
    if (!this.#replyPriority) return this.ask(question)
    return this.#replyPriority.forReply((begun) => {
      const noting = (listener: ModelQuery['onText']) => (text: string) => {
        begun()
        listener(text)
      }
      return this.ask({ ...question, onText: noting(question.onText), onThought: noting(question.onThought) })
    })
  }

  /** Runs a task that asks for something that can wait. It may be aborted and run again. */
  inBackground<Value>(signal: AbortSignal, task: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    return this.#replyPriority ? this.#replyPriority.forSummary(signal, task) : task(signal)
  }

  /** Asks the model, and again after a fault that may pass, unless it has given text. */
  ask(query: ModelQuery): Promise<ModelCall[]> {
    return traceModelCall({ model: this.#model, signal: query.signal }, (onPart) => this.#ask({ ...query, onPart }))
  }

  async #ask({
    instructions,
    messages,
    sessionId,
    mayUseAnyTool,
    isOneTry,
    maxOutputTokens,
    onText,
    ...rest
  }: ModelQuery & Pick<ModelRequest, 'onPart'>): Promise<ModelCall[]> {
    const usual = mayUseAnyTool ? this.#settings : withoutProvidersTools(this.#settings)
    const settings = maxOutputTokens
      ? { ...usual, maxOutputTokens: Math.min(maxOutputTokens, usual.maxOutputTokens ?? maxOutputTokens) }
      : usual
    const sent = inDialect(this.dialect, { settings, instructions, messages }, sessionId)
    let hasText = false
    function giveText(text: string): void {
      hasText ||= text.trim() !== ''
      onText(text)
    }
    for (let retries = 0; ; retries++) {
      const tags = new ReasoningTags(giveText, rest.onThought, this.#repliesHeldBack > 0)
      const idleMs = this.#idleMs * (1 + retries / 2)
      try {
        const calls = await request({
          ...rest,
          ...sent,
          model: this.#model,
          idleMs,
          onText: (text) => tags.write(text),
        })
        tags.end()
        this.#hasTakenTools ||= rest.tools !== undefined
        if (tags.beganInReasoning) this.#repliesHeldBack = REPLIES_TO_UNLEARN
        else if (hasText && this.#repliesHeldBack > 0) this.#repliesHeldBack--
        return calls
      } catch (error) {
        const pauseMs = isOneTry || hasText || rest.signal.aborted ? undefined : pauseBeforeRetry(error, retries)
        if (pauseMs === undefined || retries >= this.#settings.maxRetries)
          throw retries > 0 && pauseMs !== undefined ? new TriedAgain(error, retries + 1) : error
        await sleep(pauseMs, undefined, { signal: rest.signal })
      }
    }
  }
}
