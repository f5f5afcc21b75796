import { hash } from 'node:crypto'
import type { FilePart, ModelMessage, TextPart, ToolCallPart, ToolResultPart } from 'ai'
import { OPERATORS } from '../../../core/people/people.ts'
import { toMs } from '../../../core/time.ts'
import type { Person } from '../../../core/vocabulary.ts'
import type { HistoryAction, HistoryEntry, HistoryMessage, HistoryReply, HistoryWake } from '../../../view/history.ts'
import * as remarks from '../../adapters/remarks.ts'
import { hasParticipants } from '../../audience.ts'
import { asToolName } from '../../tools/tool-name.ts'
import { isReplay, lastingMarks, PromptDigest, type SaidPart } from '../requests/replay.ts'
import type { ModelCall } from '../requests/request.ts'
import { ASK, questionResult } from '../tools/own-tools.ts'
import { isWithheld } from '../tools/participants-tools.ts'
import { reminderCalls } from '../tools/reminder-tools.ts'
import type { AttachmentParts } from './attachments.ts'
import { type CallResult, resultOf } from './results.ts'
import { localTime } from './times.ts'

/** Messages this close together share a signature. */
const BURST_MS = 60_000
/** A step that begins later than this after the last time shown is told the time. */
const STALE_MS = 5 * 60_000
const NO_WORDS = '[Read.]'

export interface AnsweredCall extends ModelCall {
  output: CallResult
}

export interface PromptStyle {
  /** The instructions and the tools, as one text. */
  head: string
  timeZone: string
  people: readonly Person[]
  /** Without tools, earlier calls are told in words. */
  hasTools: boolean
  /** Strict servers, such as Mistral's, want the model to speak between a tool and a person. */
  speaksAfterTools: boolean
  /** The turn whose replies go back with their reasoning, if any. */
  replaysTurn: number | undefined
}

/**
 * A conversation as providers take it: a person speaks first and last, no text is blank, and every call is followed at
 * once by its one result. What it says of an entry never depends on a later one, so each prompt extends the last.
 */
export class Prompt {
  readonly messages: ModelMessage[] = []
  readonly #style: PromptStyle
  readonly #digest: PromptDigest
  readonly #takeOver = new remarks.TakeOverFrame()
  #shown = { day: '', ms: Number.NEGATIVE_INFINITY }
  #signedBy: HistoryMessage | undefined

  constructor(style: PromptStyle) {
    this.#style = style
    this.#digest = new PromptDigest(style.head)
  }

  /** Only when the prompt is complete, or a reply is next. */
  digest(): string {
    return this.#digest.of(this.messages)
  }

  addEntry(entry: HistoryEntry, attachments: AttachmentParts): void {
    const { people, replaysTurn } = this.#style
    const frame = this.#takeOver.remarkBefore(entry)
    this.say(frame)
    if (frame) this.#signedBy = undefined
    if (entry.type === 'message') this.#addMessage(entry, attachments)
    else if (entry.type === 'answer') this.say(remarks.answerText(entry, people))
    else if (entry.type === 'wake') this.#addWake(entry)
    else if (entry.type === 'remark') this.say(remarks.remarkText(entry))
    else {
      this.awaitReply(entry.at)
      const exchanges = exchangesOf(entry, this.#style, entry.turn === replaysTurn)
      // A step goes on after a question, so its words follow that call. Then no stand-in for them is needed.
      const endsInWords = entry.actions.every(isWithheld)
      this.addReply(endsInWords ? '' : entry.text, exchanges, lastingMarks(entry.actions[0]?.meta))
      if (endsInWords) this.addReply(entry.text, [])
      for (const action of entry.actions.filter(isWithheld)) this.say(withheldRemark(action))
    }
    this.say(remarks.remarkAfter(entry))
    if (entry.type !== 'message' || entry.stoppedAfter) this.#signedBy = undefined
  }

  /** Makes it the model's turn to speak, in a step that began at that instant. */
  awaitReply(at: string): void {
    if (this.messages.length === 0) this.say(remarks.OPENING_REMARK)
    if (this.messages.at(-1)?.role === 'assistant') this.say(remarks.CLOSING_REMARK)
    const ms = toMs(at)
    if (ms - this.#shown.ms <= STALE_MS) return
    const { day, full } = localTime(ms, this.#style.timeZone)
    this.#shown = { day, ms }
    const remark = `[It is now ${full}.]`
    const last = this.messages.at(-1)
    const result = last?.role === 'tool' ? last.content.at(-1) : undefined
    // After a person's word some models start their reasoning afresh, so the time goes with the result.
    if (result?.type !== 'tool-result') this.say(remark)
    else
      result.output = { ...(result.output as CallResult), value: `${(result.output as CallResult).value}\n${remark}` }
  }

  /** What the model said and called, and then each call's result. */
  addReply(text: string, exchanges: readonly AnsweredCall[], providerOptions?: TextPart['providerOptions']): void {
    const said: SaidPart[] = text.trim() ? [{ type: 'text', text: text.toWellFormed(), providerOptions }] : []
    if (exchanges.length === 0 || !this.#style.hasTools) {
      if (said.length > 0) this.messages.push({ role: 'assistant', content: said })
      for (const { tool, args, output } of exchanges)
        this.say(`[You called ${tool} with ${this.#printed(args)}. The result:]\n${output.value}`)
      return
    }
    const boundTo = exchanges[0]?.replay?.boundTo
    const replays = exchanges.every(({ replay }) => replay) && (boundTo === undefined || boundTo === this.digest())
    const content = replays
      ? exchanges.flatMap((call) => [...(call.replay?.before ?? []), callPart(call, call.replay?.providerOptions)])
      : [...said, ...exchanges.map((call) => callPart(call))]
    this.messages.push(
      { role: 'assistant', content },
      {
        role: 'tool',
        content: exchanges.map((each) => ({ type: 'tool-result', ...idsOf(each), output: each.output })),
      },
    )
  }

  /** Adds to the person's side. Neighbouring texts are joined, since small servers want one text between two replies. */
  say(text: string): void {
    if (text.trim() === '') return
    const content = this.#userContent()
    const before = content.at(-1)
    if (before?.type === 'text') before.text += `\n${text.toWellFormed()}`
    else content.push({ type: 'text', text: text.toWellFormed() })
  }

  #addMessage(message: HistoryMessage, attachments: AttachmentParts): void {
    const ms = toMs(message.at)
    const signed = this.#signedBy
    const isSamePerson = signed?.author === message.author && signed.role === message.role
    if (!isSamePerson || Math.abs(ms - this.#shown.ms) > BURST_MS) {
      const { day, full } = localTime(ms, this.#style.timeZone)
      if (day !== this.#shown.day) this.say(`[Today is ${day}.]`)
      this.say(remarks.signature(message, full))
      this.#shown = { day, ms }
      this.#signedBy = message
    }
    this.say(remarks.messageText(message))
    for (const attachment of message.attachments) {
      const part = attachments.get(attachment)
      if (part?.type === 'text') this.say(part.text)
      else if (part) this.#userContent().push(part)
    }
  }

  #addWake(wake: HistoryWake): void {
    this.say(remarks.wakeText(wake, this.#style.people))
    if (!wake.reminder || wake.told) this.say(`[If there is nothing worth telling, reply with only ${remarks.SILENCE}]`)
  }

  #printed(args: unknown): string {
    return hasParticipants(this.#style.people) ? remarks.inert(JSON.stringify(args)) : JSON.stringify(args)
  }

  #userContent(): (TextPart | FilePart)[] {
    const last = this.messages.at(-1)
    if (last?.role === 'user') return last.content as (TextPart | FilePart)[]
    if (last?.role === 'tool' && this.#style.speaksAfterTools)
      this.messages.push({ role: 'assistant', content: [{ type: 'text', text: NO_WORDS }] })
    const content: (TextPart | FilePart)[] = []
    this.messages.push({ role: 'user', content })
    return content
  }
}

export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Mistral takes only ids of nine letters or digits, and every other provider takes those too. */
export const callIdOf = (id: string): string =>
  hash('sha256', id, 'base64')
    .replace(/[^a-zA-Z0-9]/g, '')
    .slice(0, 9)

const idsOf = ({ id, tool }: ModelCall): Pick<ToolResultPart, 'toolCallId' | 'toolName'> => ({
  toolCallId: callIdOf(id),
  toolName: asToolName(tool),
})

const callPart = (call: ModelCall, providerOptions?: ToolCallPart['providerOptions']): ToolCallPart => ({
  type: 'tool-call',
  ...idsOf(call),
  input: isObject(call.args) ? call.args : { invalid: call.args },
  providerOptions,
})

const withheldRemark = ({ description, state }: HistoryAction): string =>
  `[Here you made a call for an operator, which is not shown in a participant's turn: ${remarks.named(description)} (${state}).]`

/** Calls go by our own ids, which are unique in the session; some providers number theirs from 0 in each reply. */
function exchangesOf(reply: HistoryReply, { people, timeZone }: PromptStyle, withReplay: boolean): AnsweredCall[] {
  const { actions, questions } = reply
  const acted = actions
    .filter((action) => !isWithheld(action))
    .map((action) => ({
      id: action.actionId,
      tool: action.tool,
      args: action.args,
      replay: withReplay && isReplay(action.meta) ? action.meta : undefined,
      output: resultOf(action, people),
    }))
  const asked = questions.map(
    ({ id, text, options, context, state, to }): AnsweredCall => ({
      id,
      tool: ASK,
      args: { text, options, context, ...(to === OPERATORS && { to }) },
      output: { type: 'text', value: questionResult(state, remarks.isInternalQuestion(to, people)) },
      // The actions' replay has all that was said.
      replay: acted[0]?.replay && { before: [] },
    }),
  )
  const reminded = reminderCalls(reply, timeZone).map(
    ({ id, tool, args, result }, index): AnsweredCall => ({
      id: [id, reply.turn, reply.at, index].join('/'),
      tool,
      args,
      output: { type: 'text', value: result },
      replay: acted[0]?.replay && { before: [] },
    }),
  )
  return [...acted, ...asked, ...reminded]
}
