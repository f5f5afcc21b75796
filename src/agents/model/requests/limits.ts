import { DEFAULT_HISTORY_TOKENS } from '../../../runtime/history/summarizing.ts'

const REPLY_SHARE = 0.25
const MOST_REPLY_TOKENS = 32_000
/** How much of a refused prompt is tried next, where the provider's words give no better guess. */
const NEXT_TRY_SHARE = 0.6
/** Contexts come in multiples of one of these. */
const CONTEXT_UNITS = [256, 1000]
/** Prose comes to about this many real tokens for each that we reckon. Under half of it, a count is not believed. */
const LEAST_DENSITY = 0.7
/** A new density moves the cuts in a long prompt, so small changes are passed over. */
const DENSITY_STEP = 0.1
const MOST_SESSIONS = 10_000

/** What one session's prompts have shown. Text in some scripts takes far more tokens than we reckon. */
export interface SessionLimits {
  promptTokens: number
  /** How many tokens the provider counted for each that we reckon. */
  density: number
  /** The provider refused a file from before this turn. */
  filesFromTurn: number
}

const NO_LIMITS: SessionLimits = { promptTokens: Number.POSITIVE_INFINITY, density: 1, filesFromTurn: 0 }

interface Given {
  historyTokens?: number
  contextTokens?: number | ((signal: AbortSignal) => Promise<number | undefined>)
  outputTokens?: number
}

/** How much a model takes, in tokens as we reckon them. It is learned from refusals, and again after a restart. */
export class ModelLimits {
  readonly historyTokens: number
  /** The context's size if it was given, in which case the provider may cut a longer prompt rather than refuse it. */
  givenContextTokens: number | undefined
  readonly #given: Given
  readonly #sessions = new Map<string, SessionLimits>()
  #statedContextTokens: number | undefined

  constructor(given: Given) {
    this.#given = given
    this.historyTokens = given.historyTokens ?? DEFAULT_HISTORY_TOKENS
    if (typeof given.contextTokens === 'number') this.givenContextTokens = given.contextTokens
  }

  /** Asks for the context's size, where there is a way to and it is not yet known. */
  async prepare(signal: AbortSignal): Promise<void> {
    const { contextTokens } = this.#given
    if (typeof contextTokens === 'function') this.givenContextTokens ??= await contextTokens(signal)
  }

  of(sessionId: string): SessionLimits {
    return this.#sessions.get(sessionId) ?? NO_LIMITS
  }

  /** The largest prompt to send under these limits. It leaves room for the reply. */
  promptTokens({ promptTokens, density }: SessionLimits): number {
    const context = this.#statedContextTokens ?? this.givenContextTokens
    if (context === undefined) return promptTokens
    const reply = this.#given.outputTokens ?? Math.min(context * REPLY_SHARE, MOST_REPLY_TOKENS)
    return Math.min(promptTokens, (context - Math.min(reply, context / 2)) / density)
  }

  /** A size that the provider names holds for every session. */
  learnContext(contextTokens: number | undefined): void {
    this.#statedContextTokens = contextTokens ?? this.#statedContextTokens
  }

  /** The limits to try after a prompt of this size was too long. */
  below(limits: SessionLimits, refusedTokens: number): SessionLimits {
    if (this.promptTokens(limits) < refusedTokens) return limits
    return { ...limits, promptTokens: Math.floor(refusedTokens * NEXT_TRY_SHARE) }
  }

  /** The limits once the provider has counted a prompt. In a small context, the third that we reckon too much matters. */
  counted(limits: SessionLimits, reckonedTokens: number, countedTokens: number): SessionLimits {
    const measured = countedTokens / reckonedTokens
    const density = Math.max(LEAST_DENSITY, measured)
    const isNews = measured > LEAST_DENSITY / 2 && Math.abs(density / limits.density - 1) > DENSITY_STEP
    return isNews ? { ...limits, density } : limits
  }

  /** Only limits that led to a reply are kept, so that one paste that can never fit narrows nothing. */
  keep(sessionId: string, limits: SessionLimits): void {
    if (limits === NO_LIMITS) return
    this.#sessions.delete(sessionId)
    this.#sessions.set(sessionId, limits)
    const [oldest] = this.#sessions.keys()
    if (oldest !== undefined && this.#sessions.size > MOST_SESSIONS) this.#sessions.delete(oldest)
  }

  forget(sessionId: string): void {
    this.#sessions.delete(sessionId)
  }

  /**
   * Whether a reply that ran out of tokens met the end of the context, rather than a limit on replies. Providers give
   * one word for both, but only in the first case do the prompt and the reply add up to a round number.
   */
  filledContext({ inputTokens = 0, outputTokens = 0 }: { inputTokens?: number; outputTokens?: number }): boolean {
    const isRound = CONTEXT_UNITS.some((unit) => (inputTokens + outputTokens + 2) % unit <= 4)
    return isRound && outputTokens < (this.#given.outputTokens ?? inputTokens) && outputTokens < inputTokens / 2
  }
}
