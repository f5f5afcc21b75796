import { capText } from '../../../runtime/agent/output.ts'
import { BYTES_PER_TOKEN, tokensIn, tokensOf } from '../../../runtime/history/history-size.ts'
import type { HistoryEntry, HistoryReply } from '../../../view/history.ts'
import { capTokens, shortened, withinFileLimits } from './shortening.ts'

// Each cut changes the start of the prompt, which costs the provider's cache. So the cuts are found by going through
// the history as it grew: the same ones come out at every step, and each frees half of the room at once.

const KEPT_SHARE = 0.5
/** However large the current turn is, the turns just before it keep this much, since it may rest on them. */
const EARLIER_SHARE = 0.2
const OLD_TEXT_CHARS = 1200
const OLD_OUTPUT_CHARS = 240
const FEWEST_CHARS = 120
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
  /** What the current turn's early steps did, if they were left out. */
  omittedSteps: string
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

export const totalOf = (entries: readonly HistoryEntry[]): number =>
  entries.reduce((sum, entry) => sum + tokensOf(entry), 0)

/** Old output and long old texts go first, since they are large and can often be had again. Then whole turns go. */
export function fit(history: readonly HistoryEntry[], room: Room): Fitted {
  const budget = Math.min(room.wantedTokens, room.mostTokens)
  const entries = withinFileLimits(history, room.filesFromTurn)
  const isNeededNow = neededAtEndOf(entries)
  let slots: Slot[] = []
  let tokens = 0
  for (const entry of entries) {
    const whole: Slot = { entry, tokens: tokensOf(entry), isShortened: false }
    // What is larger than all the room must not push out the turns before it for good.
    const slot = whole.tokens > budget && !isNeededNow(entry) ? shortenedSlot(entry) : whole
    slots.push(slot)
    tokens += slot.tokens
    if (tokens <= budget || entry.turn === undefined) continue
    slots = trimmed(slots, budget)
    tokens = sumOf(slots)
  }
  const kept = slots.map(({ entry }) => entry)
  const fitted = { history: kept, tokens, isCut: kept.length < history.length, omittedSteps: '' }
  return tokens <= room.mostTokens ? fitted : squeezed(fitted, room.mostTokens)
}

const sumOf = (slots: readonly Slot[]): number => slots.reduce((sum, { tokens }) => sum + tokens, 0)

function shortenedSlot(whole: HistoryEntry): Slot {
  const entry = shortened(whole, OLD_TEXT_CHARS, OLD_OUTPUT_CHARS)
  return { entry, tokens: tokensOf(entry), isShortened: true }
}

/** A step needs its turn's messages, and the results that it has not read yet. */
function neededAtEndOf(history: readonly HistoryEntry[]): (entry: HistoryEntry) => boolean {
  const turn = currentTurn(history)
  const lastReply = history.findLast(({ type }) => type === 'reply')
  return (entry) => entry.turn === turn && (entry.type !== 'reply' || entry === lastReply)
}

/** The slots as a step gets them whose newest entry is the last of these. */
function trimmed(slots: readonly Slot[], budget: number): Slot[] {
  const isNeeded = neededAtEndOf(slots.map(({ entry }) => entry))
  const needed = sumOf(slots.filter(({ entry }) => isNeeded(entry)))
  const floor = budget * EARLIER_SHARE
  let excess = sumOf(slots) - needed - Math.max((budget - needed) * KEPT_SHARE, floor)
  const shorter = [...slots]
  for (const [index, slot] of slots.entries()) {
    if (excess <= 0) return shorter
    if (slot.isShortened || isNeeded(slot.entry)) continue
    const short = shortenedSlot(slot.entry)
    excess -= slot.tokens - short.tokens
    shorter[index] = short
  }
  const turnStart = shorter.findIndex(({ entry }) => entry.turn === slots.at(-1)?.entry.turn)
  const earlier = shorter.slice(0, turnStart)
  return shorter.slice(countToDrop(earlier, Math.min(excess, sumOf(earlier) - floor)))
}

/** How many of the first slots must go to free so many tokens. A turn goes whole, but not a take-over's talk. */
function countToDrop(slots: readonly Pick<Slot, 'entry' | 'tokens'>[], tokens: number): number {
  let freed = 0
  for (const [index, slot] of slots.entries()) {
    const { turn } = slot.entry
    if (freed >= tokens && (turn === undefined || slots[index - 1]?.entry.turn !== turn)) return index
    freed += slot.tokens
  }
  return slots.length
}

/**
 * The current turn is too large. In this order, until it fits: its early steps become a list, its results are cut, the
 * earlier turns go, and the messages that the model has already read in this turn are cut.
 */
function squeezed({ history, isCut }: Fitted, mostTokens: number): Fitted {
  const turn = currentTurn(history)
  const isStep = (entry: HistoryEntry): entry is HistoryReply => entry.type === 'reply' && entry.turn === turn
  const spare = mostTokens - totalOf(history.filter((entry) => !isStep(entry)))
  const earlySteps = history.filter(isStep).slice(0, -1)
  const omitted = new Set<HistoryEntry>()
  while (earlySteps.length > 0 && totalOf(earlySteps) > spare * KEPT_SHARE)
    for (const step of earlySteps.splice(0, STEPS_DROPPED_AT_ONCE)) omitted.add(step)
  const omittedSteps = listOf([...omitted].filter(isStep), mostTokens * EARLIER_SHARE)
  const room = mostTokens - tokensIn(omittedSteps)

  const remaining = history.filter((entry) => !omitted.has(entry))
  const withShortResults = cutToFit(remaining, isStep, room)
  const earlier = remaining
    .slice(
      0,
      remaining.findIndex((entry) => entry.turn === turn),
    )
    .map((entry) => ({ entry, tokens: tokensOf(entry) }))
  const dropped = countToDrop(earlier, totalOf(withShortResults) - room)
  const kept = cutToFit(remaining.slice(dropped), isStep, room)
  const unread = new Set(unreadInput(kept))
  const last = cutToFit(kept, (entry) => !isStep(entry) && !unread.has(entry), room)
  return { history: last, tokens: totalOf(last) + tokensIn(omittedSteps), isCut: isCut || dropped > 0, omittedSteps }
}

/** Cuts the texts of the entries that may be cut to one length: the greatest that fits, or else the least there is. */
function cutToFit(entries: HistoryEntry[], mayCut: (entry: HistoryEntry) => boolean, room: number): HistoryEntry[] {
  let cut = entries
  for (let chars = room * BYTES_PER_TOKEN; totalOf(cut) > room; chars *= 0.8) {
    const most = Math.max(FEWEST_CHARS, Math.floor(chars))
    cut = entries.map((entry) => (mayCut(entry) ? shortened(entry, most, most) : entry))
    if (most === FEWEST_CHARS) break
  }
  return cut
}

/** A model that is not told what it has done does it again. */
function listOf(steps: readonly HistoryReply[], mostTokens: number): string {
  const actions = steps.flatMap((step) => step.actions)
  if (actions.length === 0) return ''
  const lines = actions.map(
    ({ state, description }) => `${state}: ${JSON.stringify(capText(description, FEWEST_CHARS))}`,
  )
  return `[Your first ${actions.length} calls in this turn are not shown. They were:]\n${capTokens(lines.join('\n'), mostTokens)}`
}
