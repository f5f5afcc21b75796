import type { SkippedFile } from '../core/state/forks.ts'
import type { MessageView, SessionView } from '../view/types.ts'

/** Whether the agent got it in a turn, so that there is a point before it to go back to. */
export const isInTurn = ({ state, turnId, control }: MessageView): boolean =>
  state === 'delivered' && turnId !== undefined && control === undefined

/** A fork starts before a whole turn, so these are what it leaves behind, in the order in which to send them again. */
export const messagesOfTurn = ({ messages }: SessionView, turnId: string): MessageView[] =>
  messages
    .filter((message) => isInTurn(message) && message.turnId === turnId)
    .sort((a, b) => a.placedSeq - b.placedSeq || (a.place ?? a.number) - (b.place ?? b.number))

/** Why a restore leaves a file as it is. */
export const SKIP_REASONS: Record<SkippedFile['reason'], string> = {
  in_the_way: 'something that no checkpoint holds is in its place',
  not_held: 'it was ignored, unreadable or too large at the time',
  changed: 'somebody changed it during the restore',
  failed: 'the system refused',
}
