/** A text that is being streamed, and how many of its last characters only deltas have brought. */
export type Streamed = readonly [text: string, ahead: number | undefined]

/** Part of a streamed text. One from the log has a `seq`, and a delta has none. */
export interface Piece {
  offset: number
  text: string
  seq?: number
}

/** What is left when the stream ends: deltas that never reached the log, as in a crash, are not part of the record. */
export const loggedPart = ([text, ahead = 0]: Streamed): string => text.slice(0, text.length - ahead)

/** Adds a piece at its offset. A delta only ever adds to the end, and the log overrules it. */
export function withPiece(streamed: Streamed, { offset, text, seq }: Piece): Streamed {
  const [whole, ahead = 0] = streamed
  const end = offset + text.length
  if (offset > whole.length) return streamed
  if (seq === undefined) {
    return end > whole.length ? [whole + text.slice(whole.length - offset), ahead + end - whole.length] : streamed
  }
  if (offset === whole.length) return [whole + text, undefined]
  if (!whole.startsWith(text, offset)) return [whole.slice(0, offset) + text, undefined]
  return [whole, Math.min(ahead, whole.length - end) || undefined]
}
