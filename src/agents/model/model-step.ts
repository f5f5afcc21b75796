import { endsWithQuestion } from '../../addenda/closing.ts'
import type { Json } from '../../core/vocabulary.ts'
import type { Step } from '../../runtime/agent/agent.ts'
import { capText } from '../../runtime/agent/output.ts'
import { SILENCE } from '../adapters/remarks.ts'
import { ContextFilled, InputTooLong, ModelContext, type RequestStart } from './prompt/context.ts'
import { currentTurn } from './prompt/fitting.ts'
import { isStuck } from './prompt/loops.ts'
import { ALREADY_WAITING, isCallWaiting } from './prompt/meanwhile.ts'
import { type AnsweredCall, isObject } from './prompt/prompt.ts'
import type { ModelClient, ModelQuery } from './requests/client.ts'
import type { ProviderReplay } from './requests/replay.ts'
import type { ModelCall } from './requests/request.ts'
import { usageMeter } from './requests/usage.ts'
import type { OwnTool } from './tools/own-tool.ts'
import { ASK, TAKE_OVER } from './tools/own-tools.ts'
import { withOnlyCallsOf } from './tools/participants-tools.ts'
import { mayStaySilent } from './tools/reminder-tools.ts'

/** A step asks again only to tell the model of calls that are no actions, or of a reply that won't do. */
const MOST_REQUESTS = 4
const LONGEST_REASON = 400
const MALFORMED = 'Nothing in that reply was run: the arguments of a call were not a JSON object. Make the calls again.'
const SILENT = '[Your reply was empty, and the person is waiting. Answer them now, in words.]'
const CUT_OFF = '[Your reply was cut off. Go on from where it stopped.]'

export interface StepSetup {
  client: ModelClient
  headFor(hasTools: boolean): RequestStart
  ownTools: Map<string, OwnTool>
  /** In a participant's turn, the tools that it has. */
  onlyTools: ReadonlySet<string> | undefined
  closing: string
  tooLong: string
}

/** One step of the model agent. */
export class ModelStep {
  readonly #step: Step
  readonly #setup: StepSetup
  readonly #conversation: ModelContext
  readonly #onUsage: ModelQuery['onUsage']
  #text = ''

  constructor(step: Step, setup: StepSetup) {
    this.#step = step
    this.#setup = setup
    this.#conversation = new ModelContext(step, setup.client, setup.headFor)
    this.#onUsage = usageMeter(setup.client.prices, (usage) => step.usage(usage))
  }

  async run(): Promise<void> {
    for (let count = 1; ; count++) {
      const earlierText = this.#text
      const hasOnlyCalled = this.#isSilent() && this.#conversation.asides.some(({ exchanges }) => exchanges.length > 0)
      if (count === MOST_REQUESTS && hasOnlyCalled) this.#conversation.mustUseWords = true
      try {
        const calls = count === 1 ? await this.#firstRequest() : await this.#request(this.#step.signal)
        if (this.#handle(calls, earlierText, count === MOST_REQUESTS)) return
      } catch (error) {
        if (error instanceof InputTooLong) return this.#write(opening(this.#text, this.#setup.tooLong))
        if (!(error instanceof ContextFilled)) throw error
        if (count === MOST_REQUESTS) throw new Error("The model's reply does not fit in its context.")
        const text = this.#text.slice(earlierText.length)
        if (text !== '') this.#conversation.asides.push({ text, exchanges: [], remark: CUT_OFF })
      }
    }
  }

  /** Starts over whenever a message extends the turn before anything is written. A later one is the next step's. */
  async #firstRequest(): Promise<ModelCall[]> {
    const step = this.#step
    for (;;) {
      const overtaken = new AbortController()
      const stopListening = step.onInput(() => {
        if (this.#text === '' && step.takeInput().length > 0) overtaken.abort()
      })
      try {
        const history = await step.history()
        const { onlyTools } = this.#setup
        this.#conversation.history = onlyTools ? withOnlyCallsOf(onlyTools, history, currentTurn(history)) : history
        this.#conversation.mustUseWords = isStuck(history)
        const calls = await this.#request(AbortSignal.any([step.signal, overtaken.signal]))
        if (!overtaken.signal.aborted) return calls
      } catch (error) {
        if (!overtaken.signal.aborted || step.signal.aborted) throw error
      } finally {
        stopListening()
      }
    }
  }

  #request(signal: AbortSignal): Promise<ModelCall[]> {
    const before = this.#text
    const hasShown = (): boolean => this.#text.length > before.length
    // A model that was once told the word may also use it where it must speak. That counts as an empty reply.
    const mayBeSilent = this.#conversation.history.some(({ type }) => type === 'wake')
    let unshown = ''
    const onText = (text: string): void => {
      unshown = mayBeSilent ? unshown + text : text
      if (hasShown()) this.#write(text)
      else if (!mayBeSilent || !SILENCE.startsWith(unshown.trim().toLowerCase())) this.#write(opening(before, unshown))
    }
    return this.#conversation.ask(
      {
        signal,
        onText,
        onThought: (text) => this.#step.think(text),
        onUsage: this.#onUsage,
      },
      hasShown,
    )
  }

  /** Acts on a whole reply. Gives false if the model must be asked again. */
  #handle(calls: readonly ModelCall[], earlierText: string, isLast: boolean): boolean {
    const { asides } = this.#conversation
    const text = this.#text.slice(earlierText.length)
    if (calls.length > 0 && this.#conversation.mustUseWords)
      throw new Error('The model keeps repeating calls that get nowhere.')
    // A provider's own ids may repeat from one reply to the next.
    const unique = calls.map((call, index) => ({ ...call, id: `${asides.length}/${index}` }))
    if (calls.some(({ args }) => !isObject(args))) {
      if (isLast) throw new Error('The model keeps making malformed tool calls.')
      asides.push({ text, exchanges: unique.map((call) => answered(call, MALFORMED)), remark: '' })
      return false
    }
    const exchanges = this.#act(unique, text, earlierText)
    const hasProposed = exchanges.length < calls.length
    if (calls.length === 0 && this.#isSilent()) {
      if (isLast) throw new Error('The model gave an empty reply, each time that it was asked.')
      if (asides.at(-1)?.remark !== SILENT) asides.push({ text, exchanges, remark: SILENT })
      return false
    }
    if (!hasProposed && calls.length > 0 && !isLast) {
      asides.push({ text, exchanges, remark: '' })
      return false
    }
    if (!hasProposed || this.#step.purpose === 'report') this.#close()
    return true
  }

  /** A question that went out speaks for itself, and so does a request for a person. A wake may need no words. */
  #isSilent(): boolean {
    if (this.#text !== '' || mayStaySilent(this.#conversation.history)) return false
    return ![ASK, TAKE_OVER].some((name) => this.#setup.ownTools.get(name)?.hasRun)
  }

  /** Proposes the calls that are actions, and answers the others. */
  #act(calls: readonly ModelCall[], said: string, earlierText: string): AnsweredCall[] {
    const { ownTools } = this.#setup
    const lastParagraph = said
      .trim()
      .split(/\n\s*\n/)
      .at(-1)
    const reason = lastParagraph ? capText(lastParagraph, LONGEST_REASON) : undefined
    const called = calls.filter(({ tool }) => !ownTools.has(tool))
    // The runtime adds nothing for a repeated call, so no step would follow, and the participant would get no answer.
    const onlyRepeats = called.every((call) => isCallWaiting(this.#step, call))
    const actions = onlyRepeats ? [] : called
    for (const [index, { tool, args, replay }] of actions.entries()) {
      // The history gives our own tools' calls back in another shape, and a provider takes a reply whole or not at all.
      const meta =
        replay && actions.length === calls.length ? withText(replay, index === 0 ? earlierText : '') : undefined
      this.#step.propose(tool, args, { reason, meta: meta as Json | undefined })
    }
    return calls.flatMap((call) => {
      const result = ownTools.get(call.tool)?.call(call.args) ?? (onlyRepeats ? ALREADY_WAITING : undefined)
      return result === undefined ? [] : [answered(call, result)]
    })
  }

  #close(): void {
    const { history } = this.#conversation
    const turn = currentTurn(history)
    const earlier = history.findLast((entry) => entry.type === 'reply' && entry.turn === turn && entry.text !== '')
    if (this.#step.addenda && endsWithQuestion(this.#text || (earlier?.text ?? '')))
      this.#write(opening(this.#text, this.#setup.closing))
  }

  #write(text: string): void {
    this.#text += text
    this.#step.write(text)
  }
}

const answered = (call: ModelCall, value: string): AnsweredCall => ({ ...call, output: { type: 'text', value } })

const withText = (replay: ProviderReplay, text: string): ProviderReplay =>
  text === '' ? replay : { ...replay, before: [{ type: 'text', text }, ...replay.before] }

/** The start of a paragraph. Models often open with blank lines, which must not count as having shown something. */
function opening(before: string, text: string): string {
  const start = text.replace(/^\s*\n/, '')
  return start.trim() === '' ? '' : before === '' ? start : `\n\n${start}`
}
