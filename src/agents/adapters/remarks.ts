import type { HistoryAnswer, HistoryEntry, HistoryMessage, HistoryReply } from '../../view/history.ts'

// How a history reads to a model. What is in square brackets is ours; the rest is what people wrote.

export function hasSeveralAuthors(history: readonly HistoryEntry[]): boolean {
  return new Set(history.flatMap((entry) => (entry.type === 'message' ? [entry.author] : []))).size > 1
}

const STATE_REMARKS = {
  delivered: '',
  held: '[This was held back by a stop. It is context, not something to act on by itself.]\n',
  stop: '[This stopped you.]\n',
  taken_over: '[This was said while an operator had taken over from you. It needs no answer.]\n',
}

export const signature = ({ author, role }: HistoryMessage, time?: string): string =>
  `[From ${JSON.stringify(author)}, ${role}${time ? `, ${time}` : ''}]`

/** A line that would pass for a signature is escaped, so that nobody can write under another's name. */
export const unsigned = (text: string): string => text.replace(/\[(?=\s*From\s+["“'])/gi, '\\[')

export const messageText = ({ state, text }: HistoryMessage): string => STATE_REMARKS[state] + unsigned(text)

export function answerText({ by, question, choice, label, text, late }: HistoryAnswer): string {
  const remark = `[${JSON.stringify(by)} answered your question ${JSON.stringify(question)}${late ? ', after its deadline' : ''}]`
  return [remark, choice && `${choice}) ${label}`, text && unsigned(text)].filter(Boolean).join('\n')
}

const STATE_OF_REPLY: Record<HistoryReply['state'], string> = {
  done: '',
  live: '[You are still writing the reply above.]',
  stopped: '[Your reply above was stopped before its end.]',
  failed: '[Your reply above was cut off by an error.]',
}

const RETRIED = '[The person has since pressed Retry. Try again what was stopped or did not finish.]'

const STOPPED = '[A person stopped you here. Do not go on with the above unless they ask.]'

/** What follows a reply that did not reach its end, or an entry after which a person stopped or retried the turn. */
export function remarkAfter(entry: HistoryEntry): string {
  if (entry.type !== 'reply') return entry.stoppedAfter ? STOPPED : ''
  const ending = STATE_OF_REPLY[entry.state] || (entry.stoppedAfter ? STOPPED : '')
  return entry.retried ? `${ending}\n${RETRIED}`.trimStart() : ending
}

export const summaryText = (summary: string): string =>
  `[Your notes on the earlier conversation, which is not shown:]\n${unsigned(summary)}\n[End of your notes.]`

/** Providers want a person to speak first and last. */
export const OPENING_REMARK = '[The earlier conversation is not shown.]'
export const CLOSING_REMARK = '[Go on.]'
