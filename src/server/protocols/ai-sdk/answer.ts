import type { UIMessageChunk } from 'ai'
import type { SessionView } from '../../../view/types.ts'
import type { ClientRequests, OpenRequest } from '../open-requests.ts'
import { type Destination, destinationOf, isHalted, type Reply, repliesOf } from '../replies.ts'
import { CUT_OFF } from '../streaming.ts'
import { ChunkWriter, ending } from './chunks.ts'
import type { Missed } from './missed.ts'

/** A browser has six connections to a host, and Stop needs one. */
const MOST_OPEN_FOR_ONE_REPLY = 3

/** A reply, or the message whose reply is wanted, with the client's other open requests and what it has missed. */
export type Wanted = { replyId: string } | { self: OpenRequest; requests: ClientRequests; missedIn: Missed }

/**
 * The chunks of one response. Of a client's requests that lead to the same reply, one carries it. The others stay open
 * and silent, since `useChat` calls itself ready as soon as any of them ends.
 */
export async function* answer(views: AsyncGenerator<SessionView>, wanted: Wanted): AsyncGenerator<UIMessageChunk[]> {
  const writer = new ChunkWriter()
  let replyId = 'replyId' in wanted ? wanted.replyId : undefined
  for await (const view of 'requests' in wanted ? wanted.requests.repeat(views) : views) {
    const replies = repliesOf(view)
    const reply: Destination =
      replies.find(({ id }) => id === replyId) ??
      ('self' in wanted ? destinationOf(view, replies, wanted.self.messageId) : 'none')
    // Nothing follows the reply itself, since in Vue a second start overwrites the message before it.
    if ('self' in wanted && !(replyId && writer.has(replyId)))
      yield wanted.missedIn(view, replies, wanted.requests.open).flatMap((missed) => writer.write(missed))
    const duty = 'self' in wanted ? dutyOf(wanted.self, wanted.requests.open, view, replies) : 'show'
    if (reply === 'none' || duty === 'leave') return yield ending()
    if (reply === 'pending' && isHalted(view)) return yield [{ type: 'finish', finishReason: 'other' }]
    if (reply === 'pending') continue
    replyId = reply.id
    if (duty === 'show') {
      if ('self' in wanted) wanted.self.showing = reply.id
      yield writer.write(reply)
    }
    if (reply.state !== 'live') return yield ending(reply)
  }
  yield [{ type: 'error', errorText: CUT_OFF }]
}

function dutyOf(
  self: OpenRequest,
  requests: readonly OpenRequest[],
  view: SessionView,
  replies: Reply[],
): 'show' | 'wait' | 'leave' {
  if (self.showing) return 'show'
  function headingOf({ messageId, showing }: OpenRequest): string | undefined {
    const destination = destinationOf(view, replies, messageId)
    if (destination === 'pending') return view.messages.find(({ id }) => id === messageId)?.batchId
    return showing ?? (destination === 'none' ? undefined : destination.id)
  }
  const alike = requests.filter((other) => headingOf(other) === headingOf(self))
  const carrier = alike.find(({ showing }) => showing) ?? alike.at(-1)
  if (carrier === self) return 'show'
  const waiting = alike.filter((other) => other !== carrier)
  return waiting.slice(1 - MOST_OPEN_FOR_ONE_REPLY).includes(self) ? 'wait' : 'leave'
}
