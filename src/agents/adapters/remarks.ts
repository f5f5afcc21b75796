import type { HistoryAnswer, HistoryEntry, HistoryMessage, HistoryReply } from '../../view/history.ts'

// How a history reads to a model. What is in square brackets is ours; the rest is what people wrote.

/** Messages are signed only where several people have written. */
export function hasSeveralAuthors(history: readonly HistoryEntry[]): boolean {
  return new Set(history.flatMap((entry) => (entry.type === 'message' ? [entry.author] : []))).size > 1
}

const STATE_REMARKS = {
  delivered: '',
  held: '[This was held back by a stop. It is context, not something to act on by itself.]',
  stop: '[This stopped you.]',
}

export function messageText({ author, role, state, text }: HistoryMessage, isSigned: boolean): string {
  return [isSigned && `[From ${JSON.stringify(author)}, ${role}]`, STATE_REMARKS[state], text]
    .filter(Boolean)
    .join('\n')
}

export function answerText({ by, question, choice, label, text, late }: HistoryAnswer): string {
  const remark = `[${JSON.stringify(by)} answered your question ${JSON.stringify(question)}${late ? ', after its deadline' : ''}]`
  return [remark, choice && `${choice}) ${label}`, text].filter(Boolean).join('\n')
}

/** What follows a reply that did not reach its end. */
export const REPLY_REMARKS: Record<HistoryReply['state'], string> = {
  done: '',
  live: '[You are still writing the reply above.]',
  stopped: '[Your reply above was stopped before its end.]',
  failed: '[Your reply above was cut off by an error.]',
}

/** Providers want a person to speak first and last. */
export const OPENING_REMARK = '[The earlier conversation is not shown.]'
export const CLOSING_REMARK = '[Go on.]'
