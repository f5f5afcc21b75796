import { asKnownIn } from '../../core/people/admission.ts'
import { sameJson } from '../../core/same-json.ts'
import type { Attachment } from '../../core/vocabulary.ts'
import type { SessionEvent } from '../../extended-core.ts'
import { detach } from '../../stores/contents.ts'
import { hashIn } from '../../view/attachment-urls.ts'
import { toJson } from '../agent/output.ts'
import type { Session } from '../sessions/session.ts'
import type { CheckedMessage } from './checking.ts'

type Received = SessionEvent<'message_received'>

export const brings = (event: SessionEvent, id: string): boolean => event.type === 'message_received' && event.id === id

export async function findMessage(session: Session, id: string): Promise<Received | undefined> {
  const { store } = session.env
  // The first copy may still be on its way to the store, and may yet fail to get there.
  if (session.uncommitted().some((event) => brings(event, id))) await session.dispatch({ type: 'tick' })
  const searchedSeq = session.committed.seq
  const seq = searchedSeq === 0 ? undefined : await store.findMessage(session.id, id)
  // Another process may have brought it meanwhile, and then no conflict would show that.
  if (seq === undefined)
    return store.cluster && session.committed.seq > searchedSeq ? findMessage(session, id) : undefined
  const [event] = await store.read(session.id, seq - 1, 1)
  return event?.type === 'message_received' ? event : undefined
}

/** Content is compared by its hash, so it may come again as a `data:` URL or as its address. */
export function isSame(
  earlier: Received,
  { by, author, internal = false, text, attachments }: CheckedMessage,
  { head }: Session,
): boolean {
  const comparable = (list: Attachment[] = []): ReturnType<typeof toJson> =>
    toJson(detach(list).attachments.map(({ url, mediaType, name }) => [hashIn(url) ?? { url }, mediaType, name]))
  return (
    earlier.text === text &&
    earlier.author === (author ?? asKnownIn(head, by).name) &&
    (earlier.control === 'internal') === internal &&
    sameJson(comparable(earlier.attachments), comparable(attachments))
  )
}
