import type { UIMessageChunk } from 'ai'
import type { SessionView } from '../../../view/types.ts'
import { isHalted, isOver, type Reply } from '../replies.ts'
import { CUT_OFF } from '../streaming.ts'
import { awaitedBy, isReply, isUnasked, isWrittenBy, leftByHalt, type ThreadReader, threadOf } from '../thread.ts'
import { ChunkWriter, ending } from './chunks.ts'
import { withFailure } from './messages.ts'

/**
 * The replies that a resumed stream brings. It is not told what the client holds, but one that it has is replaced in
 * place. So these are all that are under way, and all that may have come or changed while it had no request open.
 */
export function dueIn(view: SessionView, reader: ThreadReader): Reply[] {
  const thread = threadOf(view, reader)
  const replies = thread.filter(isReply)
  const sinceSeq = view.messages.findLast((message) => isWrittenBy(reader.by, view, message))?.seq ?? 0
  const turn = view.turns.at(-1)
  const hadApproval = view.actions.some(({ turnId, gate }) => turnId === turn?.id && gate === 'approve')
  const wasTakenOver = ({ parts }: Reply): boolean => parts.some((part) => 'kind' in part && part.kind === 'taken_over')
  const isUnsure = (reply: Reply): boolean => hadApproval || reply.state === 'failed' || wasTakenOver(reply)
  const isLeft = leftByHalt(view, sinceSeq)
  return replies.filter(
    (reply) =>
      !isOver(reply) ||
      isLeft(reply) ||
      (turn !== undefined && reply.turnId === turn.id && isUnsure(reply)) ||
      (reply.seq > sinceSeq && isUnasked(reply, thread, view)),
  )
}

/** The chunks of a resumed stream: the replies that are due and those that follow, until none is live or awaited. */
export async function* resume(
  views: AsyncIterable<SessionView>,
  reader: ThreadReader,
  due: readonly Reply[],
  afterSeq: number,
): AsyncGenerator<UIMessageChunk[]> {
  const writer = new ChunkWriter()
  const dueIds = new Set(due.map(({ id }) => id))
  for await (const view of views) {
    const replies = threadOf(view, reader)
      .filter(isReply)
      .filter(({ id, seq }) => dueIds.has(id) || seq > afterSeq)
    const isEnd = replies.every(({ state }) => state !== 'live') && (isHalted(view) || !awaitedBy(reader.by, view))
    const last = replies.at(-1)
    const hasJustFailed = isEnd && last?.state === 'failed' && view.seq > afterSeq
    yield replies.flatMap((reply) => writer.write(hasJustFailed && reply === last ? reply : withFailure(reply)))
    if (isEnd) return yield ending(last?.state === 'failed' && !hasJustFailed ? undefined : last)
  }
  yield [{ type: 'error', errorText: CUT_OFF }]
}
