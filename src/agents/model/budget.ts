import type { Json } from '../../core/vocabulary.ts'
import type { HistoryAction, HistoryEntry } from '../../view/history.ts'
import { isInlineText } from './attachments.ts'

/** No tokenizer fits every provider, so this errs on the high side for prose, and is about right for code. */
const BYTES_PER_TOKEN = 3
const TOKENS_PER_FILE = 1600
const TOKENS_PER_ENTRY = 12
const LEFT_OUT = '[This output is left out, to save room.]'

const tokensIn = (value: Json | undefined): number =>
  Math.ceil(Buffer.byteLength(typeof value === 'string' ? value : (JSON.stringify(value) ?? '')) / BYTES_PER_TOKEN)

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0)
const outputTokens = ({ output, reason }: HistoryAction): number => tokensIn(output) + tokensIn(reason)

function tokensOf(entry: HistoryEntry): number {
  const own = TOKENS_PER_ENTRY + tokensIn(entry.text)
  if (entry.type === 'answer') return own + tokensIn(entry.question)
  if (entry.type === 'message')
    return own + sum(entry.attachments.map((each) => (isInlineText(each) ? tokensIn(each.url) : TOKENS_PER_FILE)))
  const actions = entry.actions.map((action) => TOKENS_PER_ENTRY + tokensIn(action.args) + outputTokens(action))
  return own + sum(actions) + sum(entry.questions.map(({ text, context }) => tokensIn(text) + tokensIn(context)))
}

/**
 * The history cut to a budget. Tools' output goes first, the oldest first, since it is large and can be had again.
 * Then whole turns go. The current turn's messages, and the results that the model has not seen yet, always stay.
 */
export function withinBudget(history: readonly HistoryEntry[], mostTokens: number): HistoryEntry[] {
  const entries = [...history]
  let excess = sum(entries.map(tokensOf)) - mostTokens
  const turn = currentTurn(history)
  const unread = entries.findLastIndex((entry) => entry.type === 'reply' && entry.turn === turn)
  for (const [index, entry] of entries.entries()) {
    if (excess <= 0) return entries
    if (entry.type !== 'reply' || index === unread) continue
    const shorter = { ...entry, actions: entry.actions.map(withoutOutput) }
    excess -= tokensOf(entry) - tokensOf(shorter)
    entries[index] = shorter
  }
  const cut = entries.findIndex((entry, index) => {
    const startsTurn = index === 0 || entries[index - 1]?.turn !== entry.turn
    if (entry.turn === turn || (excess <= 0 && startsTurn)) return true
    excess -= tokensOf(entry)
    return false
  })
  return entries.slice(Math.max(0, cut))
}

export const currentTurn = (history: readonly HistoryEntry[]): number | undefined =>
  history.findLast((entry) => entry.turn !== undefined)?.turn

function withoutOutput(action: HistoryAction): HistoryAction {
  const isLong = (value: Json | undefined): boolean => tokensIn(value) > 4 * tokensIn(LEFT_OUT)
  const { output, reason, state } = action
  // A failed command's output is its reason. Any other reason is a person's or the runtime's.
  return {
    ...action,
    output: isLong(output) ? LEFT_OUT : output,
    reason: state === 'failed' && isLong(reason) ? LEFT_OUT : reason,
  }
}
