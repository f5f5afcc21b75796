import type { FilePart, ModelMessage, TextPart, ToolCallPart, ToolResultPart } from 'ai'
import type { HistoryEntry, HistoryReply } from '../../view/history.ts'
import * as remarks from '../adapters/remarks.ts'
import { asToolName } from '../tools/tool-name.ts'
import { attachmentPart, unseen } from './attachments.ts'
import { currentTurn } from './budget.ts'
import { ASK, QUESTION_RESULTS } from './own-tools.ts'
import type { Call, Replay } from './request.ts'
import { resultOf } from './results.ts'

export interface Exchange extends Call {
  output: ToolResultPart['output']
}

/**
 * The history as providers take it: a person speaks first and last, no text is blank, and every call is followed at
 * once by its one result. A `lean` one leaves out what a provider may have refused: reasoning, and earlier files.
 */
export function toModelMessages(history: readonly HistoryEntry[], lean: boolean): ModelMessage[] {
  const isSigned = remarks.hasSeveralAuthors(history)
  const turn = currentTurn(history)
  const messages: ModelMessage[] = []
  const say = (text: string): void => addToUser(messages, { type: 'text', text })
  for (const entry of history) {
    const isCurrent = entry.turn === turn
    if (entry.type === 'answer') say(remarks.answerText(entry))
    else if (entry.type === 'message') {
      say(remarks.messageText(entry, isSigned))
      for (const attachment of entry.attachments) {
        const part = attachmentPart(attachment)
        addToUser(messages, part.type === 'file' && lean && !isCurrent ? unseen(attachment) : part)
      }
    } else {
      if (messages.length === 0) say(remarks.OPENING_REMARK)
      messages.push(...replyMessages(entry.text, exchangesOf(entry, isCurrent && !lean)))
      say(remarks.REPLY_REMARKS[entry.state])
    }
  }
  if ((messages.at(-1)?.role ?? 'assistant') === 'assistant') say(remarks.CLOSING_REMARK)
  return messages
}

/** What the model said and called, and then each call's result. */
export function replyMessages(text: string, exchanges: readonly Exchange[]): ModelMessage[] {
  const reasoning = exchanges.flatMap(({ replay }) => replay?.reasoning ?? [])
  const said: TextPart[] = text.trim() ? [{ type: 'text', text: text.toWellFormed() }] : []
  if (exchanges.length === 0) return said.length > 0 ? [{ role: 'assistant', content: said }] : []
  const idsOf = ({ id, tool }: Call): Pick<ToolCallPart, 'toolCallId' | 'toolName'> => ({
    toolCallId: asToolName(id),
    toolName: asToolName(tool),
  })
  const calls = exchanges.map(
    (call): ToolCallPart => ({
      type: 'tool-call',
      ...idsOf(call),
      input: isObject(call.args) ? call.args : { invalid: call.args },
      providerOptions: call.replay?.providerOptions,
    }),
  )
  return [
    { role: 'assistant', content: [...reasoning, ...said, ...calls] },
    { role: 'tool', content: exchanges.map((each) => ({ type: 'tool-result', ...idsOf(each), output: each.output })) },
  ]
}

export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Calls go by our own ids, which are unique in the session; some providers number theirs from 0 in each reply. */
function exchangesOf({ actions, questions }: HistoryReply, withReplay: boolean): Exchange[] {
  const acted = actions.map((action) => ({
    id: action.actionId,
    tool: action.tool,
    args: action.args,
    replay: withReplay ? (action.meta as Replay | undefined) : undefined,
    output: resultOf(action),
  }))
  const asked = questions.map(
    ({ id, text, options, context, state }): Exchange => ({
      id,
      tool: ASK,
      args: { text, options, context },
      output: { type: 'text', value: QUESTION_RESULTS[state] },
    }),
  )
  return [...acted, ...asked]
}

/** Neighbouring texts are joined, since small servers want one text, and one person's message between two replies. */
function addToUser(messages: ModelMessage[], part: TextPart | FilePart): void {
  if (part.type === 'text' && part.text.trim() === '') return
  const clean = part.type === 'text' ? { ...part, text: part.text.toWellFormed() } : part
  const last = messages.at(-1)
  if (last?.role !== 'user' || typeof last.content === 'string') {
    messages.push({ role: 'user', content: [clean] })
    return
  }
  const before = last.content.at(-1)
  if (before?.type === 'text' && clean.type === 'text') before.text += `\n${clean.text}`
  else last.content.push(clean)
}
