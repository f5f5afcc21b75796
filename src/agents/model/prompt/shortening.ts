import type { Json } from '../../../core/vocabulary.ts'
import { capText } from '../../../runtime/agent/output.ts'
import { isStoredText, tokensIn } from '../../../runtime/history/history-size.ts'
import type { HistoryAction, HistoryEntry } from '../../../view/history.ts'
import { leftOut } from './attachments.ts'

/** Providers refuse a request of more than 20 to 32 MB, and base64 adds a third. */
const MOST_FILE_BYTES = 12_000_000

/** Like `capText`, for a limit in tokens, which a character of many scripts takes more of. */
export function capTokens(text: string, mostTokens: number): string {
  const tokens = tokensIn(text)
  return tokens <= mostTokens ? text : capText(text, (text.length * mostTokens) / tokens)
}

/** The entry with each text cut to its head and tail, and its attachments only named. */
export function shortened(entry: HistoryEntry, textChars: number, outputChars: number): HistoryEntry {
  if (entry.type === 'answer') return { ...entry, text: entry.text && capText(entry.text, textChars) }
  const text = capText(entry.text, textChars)
  if (entry.type === 'wake' || entry.type === 'remark') return { ...entry, text }
  if (entry.type === 'message') return withoutAttachments({ ...entry, text }, () => true)
  return { ...entry, text, actions: entry.actions.map((action) => shortenedAction(action, outputChars)) }
}

function shortenedAction(action: HistoryAction, mostChars: number): HistoryAction {
  const { args, output, reason } = action
  const printed = typeof output === 'string' || output === undefined ? output : JSON.stringify(output)
  return {
    ...action,
    args: shortenedArguments(args, mostChars),
    output: printed && capText(printed, mostChars),
    reason: reason && capText(reason, mostChars),
  }
}

/** Arguments stay an object, as providers demand. */
function shortenedArguments(args: Json, mostChars: number): Json {
  const printed = JSON.stringify(args, (_, value: Json) =>
    typeof value === 'string' ? capText(value, mostChars) : value,
  )
  return printed.length <= 4 * mostChars ? JSON.parse(printed) : { shortened: capText(printed, mostChars) }
}

/** Pictures and documents are few tokens but many bytes, so they have a limit of their own. */
export function withinFileLimits(history: readonly HistoryEntry[], filesFromTurn: number): HistoryEntry[] {
  const sent: { index: number; turn: number | undefined; bytes: number }[] = []
  let bytes = 0
  // What belongs to no turn, such as a take-over's talk, goes by its place.
  let from = filesFromTurn > 0 ? history.findIndex(({ turn = 0 }) => turn >= filesFromTurn) : 0
  for (const [index, entry] of history.entries()) {
    if (entry.type !== 'message' || index < from || entry.attachments.length === 0) continue
    const own = entry.attachments.reduce((sum, each) => sum + (isStoredText(each) ? 0 : (each.bytes ?? 0)), 0)
    sent.push({ index, turn: entry.turn, bytes: own })
    bytes += own
    if (bytes <= MOST_FILE_BYTES) continue
    for (let oldest = sent[0]; oldest && bytes > MOST_FILE_BYTES / 2; oldest = sent[0]) {
      if (oldest.turn !== undefined && oldest.turn === entry.turn) break
      bytes -= oldest.bytes
      from = oldest.index + 1
      sent.shift()
    }
  }
  return history.map((entry, index) =>
    index < from ? withoutAttachments(entry, (each) => !isStoredText(each)) : entry,
  )
}

function withoutAttachments(entry: HistoryEntry, goes: typeof isStoredText): HistoryEntry {
  if (entry.type !== 'message' || entry.attachments.length === 0) return entry
  const text = [entry.text, ...entry.attachments.filter(goes).map(leftOut)].filter(Boolean).join('\n')
  return { ...entry, text, attachments: entry.attachments.filter((each) => !goes(each)) }
}
