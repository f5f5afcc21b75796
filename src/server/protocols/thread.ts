import { fill } from '../../core/language/sentences.ts'
import { isSamePerson } from '../../core/people/people.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { Sentences } from '../../extended-core.ts'
import { isUndelivered } from '../../view/reducers/messages.ts'
import type { MessageView, SessionView } from '../../view/types.ts'
import type { ReplyPart } from './parts.ts'
import { destinationOf, isPauseNotice, type Reply, repliesOf } from './replies.ts'

export interface ThreadReader {
  by: Person
  sentences: Sentences
}

/** A message on the reader's side of the thread, or anything that is said to them. */
export type ThreadMessage = MessageView | Reply

export const isReply = (item: ThreadMessage): item is Reply => 'parts' in item

/** Whether the reader wrote it, or relayed it. Their name in a session may not be their own, as with a second "Ann". */
export function isWrittenBy(by: Person, { people }: SessionView, { author, role, relayedBy }: MessageView): boolean {
  const writer = relayedBy ?? author
  const known = people.find((person) => isSamePerson(person, by))
  if (known) return known.name === writer
  return writer === by.name && role === by.role && !people.some(({ name }) => name === writer)
}

/** The reader's last message that has yet to be delivered. */
export const awaitedBy = (by: Person, view: SessionView): MessageView | undefined =>
  view.messages.findLast((message) => isUndelivered(message) && isWrittenBy(by, view, message))

/** All that a thread shows, in order. A reply may have no parts yet, or none any more. */
export function threadOf(
  view: SessionView,
  reader: ThreadReader,
  replies: readonly Reply[] = repliesOf(view),
): ThreadMessage[] {
  function placeOf(item: ThreadMessage): number {
    if (isReply(item)) return item.spoken ? item.seq : item.seq + 0.5
    return isUndelivered(item) ? view.seq + item.number : item.placedSeq
  }
  const messages = view.messages.flatMap((message): ThreadMessage[] => {
    if (message.state === 'withdrawn') return []
    if (!isSaidTo(reader.by, view, message)) return [message]
    // Until then it can be edited or withdrawn.
    return isUndelivered(message) || message.state === 'held' ? [] : [spokenReply(message, reader.sentences)]
  })
  return [...messages, ...replies].sort((a, b) => placeOf(a) - placeOf(b))
}

/** Whether it answers no message on the reader's side, so that no request for a reply brings it. */
export function isUnasked(reply: Reply, thread: readonly ThreadMessage[], view: SessionView): boolean {
  if (reply.spoken) return true
  const replies = thread.filter(isReply).filter(({ spoken }) => !spoken)
  return !thread.some((item) => !isReply(item) && destinationOf(view, replies, item.id) === reply)
}

/**
 * Finds the replies that came after a pause or a hold had ended a client's streams. `sinceSeq` is the client's last
 * message: if the agent had moved on by then, that message's stream brought them.
 */
export function leftByHalt({ notices, turns, messages }: SessionView, sinceSeq: number): (reply: Reply) => boolean {
  const movedSeq = turns.flatMap(({ steps }) => steps).findLast(({ seq }) => seq < sinceSeq)?.seq ?? 0
  const pause = notices.find((notice) => isPauseNotice(notice) && notice.seq > movedSeq)
  const onceHeld = new Set(notices.flatMap(({ messageIds = [] }) => messageIds))
  const sentOn = messages.filter(({ id, placedSeq }) => onceHeld.has(id) && placedSeq > sinceSeq)
  return ({ seq, turnId, steps }) =>
    (pause !== undefined && (seq >= pause.seq || (turnId !== undefined && turnId === pause.turnId))) ||
    sentOn.some(({ stepId }) => steps.some(({ id }) => id === stepId))
}

function isSaidTo(by: Person, view: SessionView, message: MessageView): boolean {
  if (message.control === 'internal') return true
  if (isWrittenBy(by, view, message)) return false
  return message.control === 'take_over' || (message.role === 'operator' && by.role !== message.role)
}

/** Chat protocols have no role for another person, so their words come as an answer that begins with their name. */
function spokenReply(message: MessageView, sentences: Sentences): Reply {
  const { id, author, role, control, text, attachments, placedSeq } = message
  const label = control === 'internal' ? sentences.internalNoteLabel : sentences[`${role}Label`]
  const words: ReplyPart[] = text === '' ? [] : [{ type: 'text', id: `text-${id}`, text, isDone: true }]
  const parts: ReplyPart[] = [
    { type: 'text', id: `speaker-${id}`, text: `${fill(label, { name: author })} `, isDone: true, kind: 'speaker' },
    ...words,
    ...attachments.map((file, index): ReplyPart => ({ type: 'file', id: `file-${index}-${id}`, file })),
  ]
  return { id, seq: placedSeq, state: 'done', steps: [], actions: [], parts, spoken: message }
}

/** Who speaks, for a UI that shows it in its own way. */
export const speakerOf = ({ author, role, control }: MessageView): Record<string, string | true> => ({
  author,
  role,
  ...(control === 'internal' && { internal: true }),
})
