import type { Json } from '../../core/vocabulary.ts'
import { BYTES_PER_TOKEN, isStoredText, tokensOf } from '../../runtime/history-size.ts'
import { capText } from '../../runtime/output.ts'
import type { HistoryAction, HistoryEntry } from '../../view/history.ts'
import { leftOut } from './attachments.ts'

// Each cut changes the start of the prompt, which costs the provider's cache. So the cuts are found by going through
// the history as it grew: the same ones come out at every step, and each frees half of the room at once.

const KEPT_SHARE = 0.5
const OLD_TEXT_CHARS = 1200
const OLD_OUTPUT_CHARS = 240
const FEWEST_CHARS = 120
/** Providers refuse a request of more than 20 to 32 MB, and base64 adds a third. */
const MOST_FILE_BYTES = 12_000_000
const STEPS_DROPPED_AT_ONCE = 4

export interface Room {
  /** What the history should stay within. The current turn's messages and unread results may exceed it. */
  wantedTokens: number
  /** What the model can take. Only unread messages, which are never cut, can leave the history larger. */
  mostTokens: number
  /** The files of earlier turns are only named. */
  filesFromTurn: number
}

export interface Fitted {
  history: HistoryEntry[]
  tokens: number
  /** Whether whole turns were left out at the start. */
  isCut: boolean
}

interface Slot {
  entry: HistoryEntry
  tokens: number
  isShortened: boolean
}

export const currentTurn = (history: readonly HistoryEntry[]): number =>
  history.findLast((entry) => entry.turn !== undefined)?.turn ?? 0

/** The messages of the current turn that no reply follows yet. */
export function unreadInput(history: readonly HistoryEntry[]): HistoryEntry[] {
  const turn = currentTurn(history)
  return history.slice(history.findLastIndex(({ type }) => type === 'reply') + 1).filter((each) => each.turn === turn)
}

/** Old output and long old texts go first, since they are large and can often be had again. Then whole turns go. */
export function fit(history: readonly HistoryEntry[], room: Room): Fitted {
  const budget = Math.min(room.wantedTokens, room.mostTokens)
  const slots: Slot[] = []
  let tokens = 0
  const entries = withinFileLimits(history, room.filesFromTurn)
  const isNeededNow = neededAtEndOf(entries)
  for (const entry of entries) {
    const whole = slotOf(entry)
    // What is larger than all the room must not push out the turns before it for good.
    const slot = whole.tokens > budget && !isNeededNow(entry) ? shortenedSlot(entry) : whole
    slots.push(slot)
    tokens += slot.tokens
    if (tokens > budget && entry.turn !== undefined) tokens = makeRoom(slots, tokens, budget * KEPT_SHARE)
  }
  const kept = slots.map(({ entry }) => entry)
  const isCut = kept.length < history.length
  if (tokens <= room.mostTokens) return { history: kept, tokens, isCut }
  const squeezed = squeezeTurn(kept, room.mostTokens)
  return { history: squeezed, tokens: totalOf(squeezed), isCut }
}

const slotOf = (entry: HistoryEntry): Slot => ({ entry, tokens: tokensOf(entry), isShortened: false })
const shortenedSlot = (entry: HistoryEntry): Slot => ({
  ...slotOf(shortened(entry, OLD_TEXT_CHARS, OLD_OUTPUT_CHARS)),
  isShortened: true,
})

/** A step needs its turn's messages, and the results that it has not read yet. */
function neededAtEndOf(history: readonly HistoryEntry[]): (entry: HistoryEntry) => boolean {
  const turn = currentTurn(history)
  const lastReply = history.findLast(({ type }) => type === 'reply')
  return (entry) => entry.turn === turn && (entry.type !== 'reply' || entry === lastReply)
}

export const totalOf = (entries: readonly HistoryEntry[]): number =>
  entries.reduce((sum, entry) => sum + tokensOf(entry), 0)

/** Shortens and removes slots, as if the last one were the newest entry. Gives the tokens that are left. */
function makeRoom(slots: Slot[], tokensBefore: number, wanted: number): number {
  const turn = slots.at(-1)?.entry.turn
  const isNeeded = neededAtEndOf(slots.map(({ entry }) => entry))
  let tokens = tokensBefore
  for (const slot of slots) {
    if (tokens <= wanted) return tokens
    if (slot.isShortened || isNeeded(slot.entry)) continue
    const shorter = shortenedSlot(slot.entry)
    tokens -= slot.tokens - shorter.tokens
    Object.assign(slot, shorter)
  }
  const cut = slots.findIndex((slot, index) => {
    const startsTurn = slots[index - 1]?.entry.turn !== slot.entry.turn
    if (slot.entry.turn === turn || (tokens <= wanted && startsTurn)) return true
    tokens -= slot.tokens
    return false
  })
  slots.splice(0, cut)
  return tokens
}

/** The current turn alone is too large. Its early steps go, and then all but its unread messages are cut alike. */
function squeezeTurn(turn: readonly HistoryEntry[], mostTokens: number): HistoryEntry[] {
  const unread = new Set(unreadInput(turn))
  const earlySteps = turn.filter(({ type }) => type === 'reply').slice(0, -1)
  const dropped = new Set<HistoryEntry>()
  while (earlySteps.length > 0 && totalOf(earlySteps) > (mostTokens - totalOf([...unread])) * KEPT_SHARE)
    for (const step of earlySteps.splice(0, STEPS_DROPPED_AT_ONCE)) dropped.add(step)
  const kept = turn.filter((entry) => !dropped.has(entry))
  let squeezed = kept
  for (let chars = mostTokens * BYTES_PER_TOKEN; totalOf(squeezed) > mostTokens; chars *= 0.8) {
    const most = Math.max(FEWEST_CHARS, Math.floor(chars))
    squeezed = kept.map((entry) => (unread.has(entry) ? entry : shortened(entry, most, most)))
    if (most === FEWEST_CHARS) break
  }
  return squeezed
}

/** The entry with each text cut to its head and tail, and its attachments only named. */
function shortened(entry: HistoryEntry, textChars: number, outputChars: number): HistoryEntry {
  if (entry.type === 'answer') return { ...entry, text: entry.text && capText(entry.text, textChars) }
  const text = capText(entry.text, textChars)
  if (entry.type === 'message') return withoutAttachments({ ...entry, text }, () => true)
  return { ...entry, text, actions: entry.actions.map((action) => shortenedAction(action, outputChars)) }
}

function shortenedAction(action: HistoryAction, mostChars: number): HistoryAction {
  const { args, output, reason } = action
  const printed = typeof output === 'string' || output === undefined ? output : JSON.stringify(output)
  return {
    ...action,
    args: shortenedArguments(args, mostChars),
    output: printed && capText(printed, mostChars),
    reason: reason && capText(reason, mostChars),
  }
}

/** Arguments stay an object, as providers demand. */
function shortenedArguments(args: Json, mostChars: number): Json {
  const printed = JSON.stringify(args, (_, value: Json) =>
    typeof value === 'string' ? capText(value, mostChars) : value,
  )
  return printed.length <= 4 * mostChars ? JSON.parse(printed) : { shortened: capText(printed, mostChars) }
}

/** Pictures and documents are few tokens but many bytes, so they have a limit of their own. */
function withinFileLimits(history: readonly HistoryEntry[], filesFromTurn: number): HistoryEntry[] {
  const sent: { turn: number; bytes: number }[] = []
  let bytes = 0
  let fromTurn = filesFromTurn
  for (const entry of history) {
    const { turn } = entry
    if (entry.type !== 'message' || turn === undefined || turn < fromTurn || entry.attachments.length === 0) continue
    const own = entry.attachments.reduce((sum, each) => sum + (isStoredText(each) ? 0 : (each.bytes ?? 0)), 0)
    sent.push({ turn, bytes: own })
    bytes += own
    if (bytes <= MOST_FILE_BYTES) continue
    for (let oldest = sent[0]; oldest && oldest.turn < turn && bytes > MOST_FILE_BYTES * KEPT_SHARE; oldest = sent[0]) {
      bytes -= oldest.bytes
      fromTurn = oldest.turn + 1
      sent.shift()
    }
  }
  return history.map((entry) =>
    (entry.turn ?? 0) < fromTurn ? withoutAttachments(entry, (each) => !isStoredText(each)) : entry,
  )
}

function withoutAttachments(entry: HistoryEntry, goes: typeof isStoredText): HistoryEntry {
  if (entry.type !== 'message' || entry.attachments.length === 0) return entry
  const text = [entry.text, ...entry.attachments.filter(goes).map(leftOut)].filter(Boolean).join('\n')
  return { ...entry, text, attachments: entry.attachments.filter((each) => !goes(each)) }
}
