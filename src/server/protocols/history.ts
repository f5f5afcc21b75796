import { refuse } from '../../core/errors.ts'
import type { Attachment } from '../../core/vocabulary.ts'
import type { SessionView } from '../../view/types.ts'

export interface SaidMessage {
  id: string
  text: string
  attachments: Attachment[]
  /** From the message's own metadata, which unlike a request's options stays with it if it is sent again. */
  internal?: boolean
}

/** A message that a client holds: a person's, or else only its text. */
export type HistoryItem = SaidMessage | string

/** A message that the session lacks. */
export interface NewMessage extends SaidMessage {
  /** Whether it may have been written before the undo notice or the question that is open now. */
  isLate: boolean
  /** Whether the request, and so its options, were made for this message. */
  isSubject: boolean
  /** Whether the client holds something that was said after it, as it would a reply. */
  isAnswered: boolean
}

/** More than anybody writes during an outage. */
const MOST_NEWS = 100

/** Stands in for the URL of a file that a request had no room for. */
export const LEFT_OUT = 'turnwise:left-out'

export const isSaid = (item: HistoryItem | undefined): item is SaidMessage => typeof item === 'object'

/**
 * A client sends its whole history each time. The news is what follows the last message that the session knows. If it
 * knows none, an imported past is left alone. `isRepeat` says that the request was not made for a new message.
 */
export function newsIn(history: readonly HistoryItem[], view: SessionView, isRepeat = false): NewMessage[] {
  const ids = new Set(view.messages.map(({ id }) => id))
  const lastKnown = history.findLastIndex((item) => isSaid(item) && ids.has(item.id))
  const start = (lastKnown < 0 ? history.findLastIndex((item) => !isSaid(item)) : lastKnown) + 1
  const news = history.slice(start).filter(isSaid)
  if (news.length > MOST_NEWS)
    refuse('too_large', `A request can bring ${MOST_NEWS} new messages at most, and this one has ${news.length}.`)
  const lastReply = history.findLastIndex((item) => !isSaid(item))
  // A message that failed to go stays in the history, with no time, and the reply above it may have grown since.
  return news.map((said) => {
    const isSubject = !isRepeat && said === news.at(-1)
    return {
      ...said,
      isSubject,
      isAnswered: history.indexOf(said) < lastReply,
      isLate: !isSubject || !showsPrompts(history, said, view),
    }
  })
}

/** Whether the client shows, above this message, all that a short reply could be taken to answer. */
function showsPrompts(history: readonly HistoryItem[], said: SaidMessage, view: SessionView): boolean {
  // A client that is set up to send only its newest message says nothing of what it shows.
  if (history.length === 1) return true
  const above = history.slice(0, history.indexOf(said))
  const prompts = promptsOf(view)
  return prompts
    .filter(({ isOpen }) => isOpen)
    .every(({ text, seq }) => {
      // The same words may have been said before, so they are counted, from the last turn that this client began.
      const openers = new Map(view.turns.filter((turn) => turn.seq < seq).map((turn) => [turn.messageIds[0], turn.seq]))
      const opener = above.filter(isSaid).findLast(({ id }) => openers.has(id))
      const sinceSeq = (opener && openers.get(opener.id)) ?? seq
      const shown = above.slice(opener ? above.indexOf(opener) : 0).filter((item) => !isSaid(item))
      const times = prompts.filter((prompt) => prompt.text === text && prompt.seq >= sinceSeq).length
      return shown.join('\n').split(text).length > times
    })
}

/** The undo notices and the agent's questions. */
function promptsOf({ notices, actions, questions }: SessionView): { text: string; seq: number; isOpen: boolean }[] {
  const isPending = (actionId: string): boolean =>
    actions.some(({ id, state }) => id === actionId && (state === 'undo_window' || state === 'held'))
  return [
    ...notices
      .filter(({ kind }) => kind === 'undo')
      .map(({ text, seq, actionIds = [] }) => ({ text, seq, isOpen: actionIds.some(isPending) })),
    ...questions
      .filter(({ stepId }) => stepId !== undefined)
      .map(({ text, seq, state }) => ({ text, seq, isOpen: state === 'open' })),
  ]
}

/** Enough for several thousand messages with their tools' results. */
export const MOST_HISTORY_VALUES = 150_000

export const refuseHistory = (bodyBytes: number): never =>
  refuse('too_large', `A request with a chat's history can be ${bodyBytes} bytes at most. Send only the history's end.`)
