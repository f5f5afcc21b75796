import type { Decision, Handlers } from '../decision.ts'
import { idsOf } from '../ids.ts'
import type { Action, Typist } from '../state/actions.ts'
import type { SessionState } from '../state/index.ts'
import { toIso } from '../time.ts'
import type { Person } from '../vocabulary.ts'
import { announce } from './announcements.ts'

/** A window that is noticed this late ran out while the process was frozen or asleep, when nobody could object. */
const STALL_MS = 5000

export interface UndoWindowCommands {
  /** A channel confirms that the announcement made at `announcedMs` reached the person. */
  announcement_delivered: { actionIds: string[]; announcedMs: number }
}

export const undoWindowHandlers: Handlers<UndoWindowCommands> = {
  announcement_delivered(decision, { actionIds, announcedMs }) {
    const waiting = decision.state.actions.filter(
      (action) =>
        actionIds.includes(action.id) && action.window?.waitsFor === 'delivery' && action.announcedMs === announcedMs,
    )
    if (waiting.length > 0) decision.emit('undo_notice_delivered', { actionIds: idsOf(waiting) })
  },
}

/**
 * This is a rule, so that the server which ends a window also starts it. By the clock of the one that posted the notice,
 * it could be short, or over before it began.
 */
export function startDeliveredWindows(decision: Decision): void {
  const delivered = decision.state.actions.filter(({ window }) => window?.waitsFor === 'delivery' && window.isDelivered)
  if (delivered.length === 0) return
  const dueAt = toIso(decision.nowMs + decision.settings.undoWindowMs)
  decision.emit('undo_window_started', { actionIds: idsOf(delivered), dueAt })
}

export function openUndoWindow(decision: Decision, actions: readonly Action[]): void {
  const { undoWindowMs, sentences } = decision.settings
  const actionIds = idsOf(actions)
  const waitsFor = windowWaitsFor(decision.state)
  const dueAt = waitsFor ? undefined : toIso(decision.nowMs + undoWindowMs)
  decision.emit('undo_window_opened', { actionIds, dueAt, waitsFor })
  announce(decision, 'undo', waitsFor === 'button' ? sentences.undoByButton : sentences.undo, actions)
}

function windowWaitsFor({ channel, turn }: SessionState): 'delivery' | 'button' | undefined {
  // Whoever has just spoken is there to read the notice. In a wake's turn, only a channel can tell that somebody is.
  if (!channel) return turn?.woken ? 'button' : undefined
  return channel.hearsEveryReply ? 'delivery' : 'button'
}

export function extendUndoWindows(decision: Decision, typist: Typist): void {
  const { nowMs, settings } = decision
  for (const { id, window } of decision.state.actions) {
    if (window?.waitsFor !== 'time') continue
    const others = window.typists.filter(({ name }) => name !== typist.name)
    const typists = [...others, typist].filter(({ untilMs }) => untilMs > nowMs)
    const typedUntilMs = Math.max(nowMs, ...typists.map(({ untilMs }) => untilMs))
    const dueMs = Math.max(window.quietMs, Math.min(typedUntilMs, window.startedMs + settings.batch.maxWaitMs))
    // A second typist is recorded even if the first one outlasts them, since the first may stop early.
    const matters = dueMs !== window.dueMs || (others.length > 0 && dueMs > window.quietMs)
    if (matters) decision.emit('undo_window_extended', { actionIds: [id], dueAt: toIso(dueMs), typists })
  }
}

/** A person's typing ends with their next message. */
export function endTyping(decision: Decision, { name }: Person): void {
  const isTyping = ({ window }: Action): boolean =>
    window?.waitsFor === 'time' && window.typists.some((typist) => typist.name === name)
  if (decision.state.actions.some(isTyping)) extendUndoWindows(decision, { name, untilMs: decision.nowMs })
}

/** Nobody could object for a while, or will be able to, so each window that counts time must be announced anew. */
export function voidWindows(decision: Decision): void {
  const announced = decision.state.actions.filter(
    ({ window, heldFromWindow }) => heldFromWindow || (window && window.waitsFor !== 'button'),
  )
  if (announced.length > 0) decision.emit('undo_window_voided', { actionIds: idsOf(announced) })
}

export function passElapsedWindows(decision: Decision): void {
  const overdueBy = (ms: number): Action[] =>
    decision.state.actions.filter(({ window }) => window?.waitsFor === 'time' && window.dueMs + ms <= decision.nowMs)
  const missed = overdueBy(STALL_MS)
  if (missed.length > 0) decision.emit('undo_window_voided', { actionIds: idsOf(missed) })
  for (const { id } of overdueBy(0)) decision.emit('action_passed', { actionId: id, via: 'window' })
}
