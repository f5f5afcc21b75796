import type { Attachment, Json } from '../../core/vocabulary.ts'
import type { HistoryEntry } from '../../view/history.ts'

/** No tokenizer fits every model, so this errs on the high side for prose, and is about right for code. */
export const BYTES_PER_TOKEN = 3
const TOKENS_PER_FILE = 1600
/** What frames an entry or a call in a prompt: roles, ids, and who wrote it when. */
const TOKENS_PER_ITEM = 24

const TEXTUAL = /^text\/|^application\/(?:json|xml|(?:x-)?yaml|x-ndjson|x-sh|javascript|toml)$|\+(?:json|xml)$/

export const plainTypeOf = ({ mediaType }: Attachment): string => mediaType.replace(/;.*/s, '').trim().toLowerCase()

/** Whether Turnwise holds its content and that is text, which costs tokens by its length. */
export const isStoredText = (attachment: Attachment): boolean =>
  attachment.bytes !== undefined && TEXTUAL.test(plainTypeOf(attachment))

export function tokensIn(value: Json | undefined): number {
  if (value === undefined) return 0
  return Math.ceil(Buffer.byteLength(typeof value === 'string' ? value : JSON.stringify(value)) / BYTES_PER_TOKEN)
}

/** The first lines that fit. */
export function linesWithin(mostTokens: number, lines: Iterable<string>): string[] {
  const kept: string[] = []
  let tokens = 0
  for (const line of lines) {
    tokens += tokensIn(line)
    if (tokens > mostTokens) break
    kept.push(line)
  }
  return kept
}

/** About how many tokens the entry takes in a prompt. */
export function tokensOf(entry: HistoryEntry): number {
  let tokens = TOKENS_PER_ITEM + tokensIn(entry.text)
  if (entry.type === 'answer') return tokens + tokensIn(entry.question)
  if (entry.type === 'wake' || entry.type === 'remark') return tokens + 2 * TOKENS_PER_ITEM
  if (entry.type === 'message') {
    for (const each of entry.attachments)
      tokens += isStoredText(each) ? Math.ceil((each.bytes ?? 0) / BYTES_PER_TOKEN) : TOKENS_PER_FILE
    return tokens
  }
  for (const { args, output, reason } of entry.actions)
    tokens += TOKENS_PER_ITEM + tokensIn(args) + tokensIn(output) + tokensIn(reason)
  for (const { text, context } of entry.questions) tokens += TOKENS_PER_ITEM + tokensIn(text) + tokensIn(context)
  for (const { set } of entry.wakeChanges ?? []) tokens += 3 * TOKENS_PER_ITEM + tokensIn(set?.note)
  return tokens
}
