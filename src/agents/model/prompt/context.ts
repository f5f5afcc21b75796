import type { ToolSet } from 'ai'
import { toMs } from '../../../core/time.ts'
import type { Step } from '../../../runtime/agent/agent.ts'
import { isStoredText, tokensIn } from '../../../runtime/history/history-size.ts'
import type { HistoryEntry } from '../../../view/history.ts'
import { OPENING_REMARK, summaryText } from '../../adapters/remarks.ts'
import { isParticipantsCall } from '../../audience.ts'
import type { ModelClient, ModelQuery } from '../requests/client.ts'
import { explainFailure, isAboutContent, overflowIn, refusesTools } from '../requests/failure.ts'
import type { SessionLimits } from '../requests/limits.ts'
import { isBound, isReplay } from '../requests/replay.ts'
import { EndedEarly, type ModelCall } from '../requests/request.ts'
import { factsRemark } from '../tools/memory-tools.ts'
import { attachmentParts } from './attachments.ts'
import { currentTurn, fit, totalOf, unreadInput } from './fitting.ts'
import { PURPOSE_REMARKS } from './instructions.ts'
import { STUCK } from './loops.ts'
import { meanwhileRemark } from './meanwhile.ts'
import { type AnsweredCall, Prompt } from './prompt.ts'
import { capTokens } from './shortening.ts'

/** Each try is much smaller than the last, so this many reach any size. */
const MOST_TRIES = 16
const SUMMARY_SHARE = 1 / 3
const FACTS_SHARE = 1 / 4
const LATE_RESULTS_SHARE = 1 / 4
/** While summaries fail, the window of turns moves on by this many at once, and not by one in every turn. */
const TURNS_DROPPED_AT_ONCE = 50

/** The instructions and the tools, with which every request starts. */
export interface RequestStart {
  instructions: string
  tools: ToolSet | undefined
  /** Whether any of the tools is more than a way to speak to the runtime. */
  hasActions: boolean
  /** Both, as they are sent. */
  text: string
}

/** Something of this step that the history does not show yet: what the model said and called, and what it is told. */
export interface Aside {
  text: string
  exchanges: AnsweredCall[]
  remark: string
}

/** The new messages are more than the model can take, even with all else left out. */
export class InputTooLong extends Error {}

/** The reply met the end of the model's context. The next request will leave it more room. */
export class ContextFilled extends Error {}

type Listeners = Pick<ModelQuery, 'signal' | 'onText' | 'onThought' | 'onUsage'>

interface Attempt {
  limits: SessionLimits
  hasTools: boolean
  replays: boolean
}

interface Built {
  head: RequestStart
  prompt: Prompt
  history: HistoryEntry[]
  tokens: number
}

/** What one step shows the model. A request that is refused is made smaller or plainer, until one passes. */
export class ModelContext {
  history: HistoryEntry[] = []
  readonly asides: Aside[] = []
  /** Set once its calls are getting nowhere. */
  mustUseWords = false
  readonly #step: Step
  readonly #client: ModelClient
  readonly #headFor: (hasTools: boolean) => RequestStart
  #attempt: Attempt

  constructor(step: Step, client: ModelClient, headFor: (hasTools: boolean) => RequestStart) {
    this.#step = step
    this.#client = client
    this.#headFor = headFor
    const hasTools = client.takesTools(toMs(step.now))
    this.#attempt = { limits: client.limits.of(step.sessionId), hasTools, replays: true }
  }

  /** `hasShown` says whether this request has written any text, after which it cannot be made again. */
  async ask(listeners: Listeners, hasShown: () => boolean): Promise<ModelCall[]> {
    const client = this.#client
    const { sessionId } = this.#step
    await client.limits.prepare(listeners.signal)
    let built = await this.#build()
    for (let tries = 1; ; tries++) {
      const { head, prompt, tokens } = built
      const { givenContextTokens = Number.POSITIVE_INFINITY } = client.limits
      if (tokens > givenContextTokens) throw this.#cannotFit(built, 'Its context is full.')
      try {
        let countedTokens = 0
        const calls = await client.askForReply({
          ...listeners,
          instructions: head.instructions,
          tools: head.tools,
          messages: prompt.messages,
          sessionId,
          mayUseAnyTool: !isParticipantsCall(this.#step),
          onUsage(usage) {
            countedTokens = usage.inputTokens ?? 0
            listeners.onUsage(usage)
          },
        })
        this.#learnFromSuccess(built, countedTokens)
        const [first] = calls
        if (first?.replay && calls.some(({ replay }) => replay?.before.some(isBound)))
          first.replay.boundTo = prompt.digest()
        return calls
      } catch (error) {
        listeners.signal.throwIfAborted()
        if (error instanceof EndedEarly && error.usage && client.limits.filledContext(error.usage)) {
          // A local server takes any prompt that is shorter than its context, however little that leaves for the reply.
          const smaller = await this.#rebuildWith({ limits: client.limits.below(this.#attempt.limits, tokens) })
          if (smaller.tokens < tokens) throw new ContextFilled()
        }
        const next = hasShown() || tries === MOST_TRIES ? undefined : await this.#afterRefusal(error, built)
        if (!next) throw new Error(explainFailure(error), { cause: error })
        built = next
      }
    }
  }

  #learnFromSuccess({ history, tokens }: Built, countedTokens: number): void {
    const step = this.#step
    const client = this.#client
    const { limits, hasTools } = this.#attempt
    // A document can take any number of tokens, so a prompt that has one says nothing about the size of others.
    const learned = history.some(hasFiles)
      ? { ...client.limits.of(step.sessionId), filesFromTurn: limits.filesFromTurn }
      : client.limits.counted(limits, tokens, countedTokens)
    client.limits.keep(step.sessionId, learned)
    if (hasTools) return
    client.noteToolsRefused(toMs(step.now))
    const title = 'The model refuses tools, so it can only talk'
    if (this.#headFor(true).hasActions) step.report({ id: 'tools', kind: 'tool', title, state: 'failed' })
  }

  /** The next request to try, if there is one that might pass. */
  async #afterRefusal(error: unknown, refused: Built): Promise<Built | undefined> {
    const { limits } = this.#client
    const attempt = this.#attempt
    const turn = currentTurn(this.history)
    const hasOldFiles = refused.history.some((entry) => entry.turn !== turn && hasFiles(entry))
    const withoutOldFiles = { ...attempt.limits, filesFromTurn: turn }
    const overflow = overflowIn(error)
    if (overflow) {
      limits.learnContext(overflow.contextTokens)
      // What a file costs is only a guess, so files are the first suspects where the sums looked right.
      const blamesFiles = hasOldFiles && limits.promptTokens(attempt.limits) >= refused.tokens
      const next = await this.#rebuildWith({
        limits: blamesFiles ? withoutOldFiles : limits.below(attempt.limits, refused.tokens),
      })
      if (blamesFiles || next.tokens < refused.tokens) return next
      throw this.#cannotFit(next, explainFailure(error))
    }
    if (refused.head.tools && refusesTools(error)) return this.#rebuildWith({ hasTools: false })
    // One file or one piece of reasoning that a provider refuses must not fail every later turn.
    const hasReplay = attempt.replays && this.#hasReplay(refused.history, turn)
    if (!isAboutContent(error) || !(hasOldFiles || hasReplay)) return undefined
    return this.#rebuildWith({ limits: hasOldFiles ? withoutOldFiles : attempt.limits, replays: false })
  }

  #hasReplay(history: readonly HistoryEntry[], turn: number): boolean {
    const stored = history.flatMap((entry) => (entry.type === 'reply' && entry.turn === turn ? entry.actions : []))
    return stored.some(({ meta }) => isReplay(meta)) || this.asides.some(({ exchanges }) => exchanges[0]?.replay)
  }

  #cannotFit({ head }: Built, cause: string): Error {
    const input = unreadInput(this.history)
    if (input.some(hasFiles) || totalOf(input) > tokensIn(head.text) / 4) return new InputTooLong()
    return new Error(`The model has no room beside its instructions and tools. Give it a larger context. ${cause}`)
  }

  #rebuildWith(change: Partial<Attempt>): Promise<Built> {
    this.#attempt = { ...this.#attempt, ...change }
    return this.#build()
  }

  async #build(): Promise<Built> {
    const step = this.#step
    const { limits, dialect } = this.#client
    const { replays, limits: own } = this.#attempt
    // Not every server heeds `toolChoice`, so the tools are taken away.
    const hasTools = this.#attempt.hasTools && !this.mustUseWords
    const head = this.#headFor(hasTools)
    const givenTokens = tokensIn(head.text) + (this.asides.length > 0 ? tokensIn(JSON.stringify(this.asides)) : 0)
    const meanwhile = meanwhileRemark(step, this.history, {
      mostTokens:
        Math.max(0, Math.min(limits.promptTokens(own) - givenTokens, limits.historyTokens)) * LATE_RESULTS_SHARE,
      hasActions: head.hasActions,
    })
    const facts = factsRemark(step.memory, (limits.promptTokens(own) - givenTokens) * FACTS_SHARE)
    const fixedTokens = givenTokens + tokensIn(meanwhile) + tokensIn(facts)
    const roomTokens = Math.max(0, limits.promptTokens(own) - fixedTokens)
    const summary = step.summary && capTokens(step.summary.text, roomTokens * SUMMARY_SHARE)
    const window = steadyWindow(this.history, step.summary?.throughTurn ?? 0)
    const { history, tokens, isCut, omittedSteps } = fit(window, {
      wantedTokens: limits.historyTokens,
      mostTokens: roomTokens - tokensIn(summary),
      filesFromTurn: own.filesFromTurn,
    })

    const prompt = new Prompt({
      head: head.text,
      timeZone: step.timeZone,
      people: step.people,
      hasTools,
      speaksAfterTools: dialect === 'other',
      replaysTurn: replays ? currentTurn(history) : undefined,
    })
    prompt.say(facts)
    if (summary) prompt.say(summaryText(summary, step.people))
    if (isCut || window !== this.history) prompt.say(OPENING_REMARK)
    const attachments = await attachmentParts(history, step)
    const turn = currentTurn(history)
    const firstStep = history.find((entry) => entry.type === 'reply' && entry.turn === turn)
    for (const entry of history) {
      if (entry === firstStep) prompt.say(omittedSteps)
      prompt.addEntry(entry, attachments)
    }
    prompt.say(meanwhile)
    prompt.awaitReply(step.now)
    prompt.say(PURPOSE_REMARKS[step.purpose])
    for (const { text, exchanges, remark } of this.asides) {
      prompt.addReply(text, replays ? exchanges : exchanges.map(({ replay, ...plain }) => plain))
      prompt.say(remark)
    }
    if (this.mustUseWords) prompt.say(STUCK)
    return { head, prompt, history, tokens: fixedTokens + tokensIn(summary) + tokens }
  }
}

const hasFiles = (entry: HistoryEntry): boolean =>
  entry.type === 'message' && entry.attachments.some((each) => !isStoredText(each))

function steadyWindow(history: HistoryEntry[], summarizedTurn: number): HistoryEntry[] {
  const first = history.find(({ turn }) => turn !== undefined)?.turn ?? 0
  if (first <= summarizedTurn + 1) return history
  const from = Math.min(Math.ceil(first / TURNS_DROPPED_AT_ONCE) * TURNS_DROPPED_AT_ONCE, currentTurn(history))
  return history.slice(history.findIndex(({ turn = 0 }) => turn >= from))
}
