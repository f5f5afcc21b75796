import type { LanguageModel, ModelMessage, ToolSet } from 'ai'
import { endsWithQuestion } from '../../addenda/closing.ts'
import type { Json } from '../../core/vocabulary.ts'
import type { Step } from '../../runtime/agent.ts'
import { capText } from '../../runtime/output.ts'
import type { HistoryEntry } from '../../view/history.ts'
import { currentTurn, withinBudget } from './budget.ts'
import { explainFailure, isAboutContent } from './failure.ts'
import { type Exchange, isObject, replyMessages, toModelMessages } from './messages.ts'
import type { OwnTool } from './own-tools.ts'
import { type Call, request, type Settings } from './request.ts'

/** A step makes a second request only to tell the model of calls that are no actions. */
const MOST_REQUESTS = 4
const LONGEST_REASON = 400
const MALFORMED = 'Nothing in that reply was run: the arguments of a call were not a JSON object. Make the calls again.'

export interface StepSetup {
  model: LanguageModel
  settings: Settings
  instructions: string
  historyTokens: number
  closing: string
  ownTools: Map<string, OwnTool>
  /** All tools, as the model is told of them. */
  offered: ToolSet
}

/** One step of the model agent. */
export class ModelStep {
  readonly #step: Step
  readonly #setup: StepSetup
  readonly #usage = { inputTokens: 0, outputTokens: 0 }
  /** What this step has said and called, which the history does not show yet. */
  readonly #sofar: ModelMessage[] = []
  #history: HistoryEntry[] = []
  #text = ''

  constructor(step: Step, setup: StepSetup) {
    this.#step = step
    this.#setup = setup
  }

  async run(): Promise<void> {
    for (let count = 1; ; count++) {
      const from = this.#text.length
      const calls = count === 1 ? await this.#firstRequest() : await this.#request(this.#step.signal)
      const said = this.#text.slice(from)
      const isMalformed = calls.some(({ args }) => !isObject(args))
      const exchanges = isMalformed ? calls.map((call) => answered(call, MALFORMED)) : this.#act(calls, said)
      const hasProposed = exchanges.length < calls.length
      if (isMalformed && count === MOST_REQUESTS) throw new Error('The model keeps making malformed tool calls.')
      if (hasProposed || calls.length === 0 || count === MOST_REQUESTS) return this.#finish(hasProposed)
      this.#sofar.push(...replyMessages(said, exchanges))
    }
  }

  /** Starts over whenever a message extends the turn before anything is written. A later one is the next step's. */
  async #firstRequest(): Promise<Call[]> {
    const step = this.#step
    for (;;) {
      const overtaken = new AbortController()
      const stopListening = step.onInput(() => {
        if (this.#text === '' && step.takeInput().length > 0) overtaken.abort()
      })
      try {
        this.#history = withinBudget(await step.history(), this.#setup.historyTokens)
        const calls = await this.#request(AbortSignal.any([step.signal, overtaken.signal]))
        if (!overtaken.signal.aborted) return calls
      } catch (error) {
        if (!overtaken.signal.aborted || step.signal.aborted) throw error
      } finally {
        stopListening()
      }
    }
  }

  /** One file that a provider refuses must not fail every later turn, so a refusal gets one leaner try. */
  async #request(signal: AbortSignal, lean = false): Promise<Call[]> {
    signal.throwIfAborted()
    const { model, settings, instructions, offered } = this.#setup
    const messages = toModelMessages(this.#history, lean)
    const before = this.#text
    try {
      return await request({
        model,
        settings,
        instructions,
        messages: [...messages, ...this.#sofar],
        tools: offered,
        signal,
        onText: (text) => this.#write(this.#text === before ? opening(before, text) : text),
        onThought: (text) => this.#step.think(text),
        onUsage: ({ inputTokens, outputTokens }) => {
          this.#usage.inputTokens += inputTokens
          this.#usage.outputTokens += outputTokens
          this.#step.usage({ ...this.#usage })
        },
      })
    } catch (error) {
      const mayRetry = this.#text === before && isAboutContent(error)
      if (mayRetry && countParts(toModelMessages(this.#history, true)) < countParts(messages))
        return this.#request(signal, true)
      throw new Error(explainFailure(error), { cause: error })
    }
  }

  /** Proposes the calls that are actions, and answers the others. */
  #act(calls: readonly Call[], said: string): Exchange[] {
    const reason =
      capText(
        said
          .trim()
          .split(/\n\s*\n/)
          .at(-1) ?? '',
        LONGEST_REASON,
      ) || undefined
    const reasoning = calls[0]?.replay?.reasoning
    const { ownTools } = this.#setup
    for (const [index, { tool, args, replay }] of calls.filter(({ tool }) => !ownTools.has(tool)).entries()) {
      const meta = index === 0 && reasoning ? { ...replay, reasoning } : replay
      this.#step.propose(tool, args, { reason, meta: meta as Json | undefined })
    }
    return calls.flatMap((call) => {
      const result = ownTools.get(call.tool)?.call(call.args)
      return result === undefined ? [] : [answered(call, result)]
    })
  }

  #finish(hasProposed: boolean): void {
    const { addenda, purpose, results } = this.#step
    if (hasProposed && purpose !== 'report') return
    const turn = currentTurn(this.#history)
    const earlier = this.#history.findLast(
      (entry) => entry.type === 'reply' && entry.turn === turn && entry.text !== '',
    )
    const isEmpty = this.#text === '' && this.#sofar.length === 0 && results.length === 0 && !hasProposed
    if (isEmpty) throw new Error('The model gave an empty reply.')
    if (addenda && endsWithQuestion(this.#text || (earlier?.text ?? '')))
      this.#write(opening(this.#text, this.#setup.closing))
  }

  #write(text: string): void {
    this.#text += text
    this.#step.write(text)
  }
}

const answered = (call: Call, value: string): Exchange => ({ ...call, output: { type: 'text', value } })

/** The start of a paragraph. Models often open with blank lines, which must not count as having shown something. */
function opening(before: string, text: string): string {
  const start = text.replace(/^\s*\n/, '')
  return start.trim() === '' ? '' : before === '' ? start : `\n\n${start}`
}

/** How much of a prompt a leaner one would leave out. */
const countParts = (messages: readonly ModelMessage[]): number =>
  messages
    .flatMap(({ content }): { type: string }[] => (typeof content === 'string' ? [] : content))
    .filter((part) => part.type === 'file' || part.type === 'reasoning' || Object(part).providerOptions).length
