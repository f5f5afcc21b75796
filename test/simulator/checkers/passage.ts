import { isDeepStrictEqual } from 'node:util'
import type { ActionView } from '../../../src/client/index.ts'
import type { Gate, Mode, SessionEvent } from '../../../src/index.ts'
import type { Input, Ledger } from '../ledger.ts'
import { UNDO_WINDOW_MS } from '../plan.ts'
import { COMMIT_DELAY_MS, demand, LONGEST_STALL_MS, type Outcome } from './outcome.ts'

export function modeAt({ log }: Ledger, seq: number): Mode | undefined {
  return log.slice(0, seq).reduce<Mode | undefined>((mode, event) => ('mode' in event && event.mode) || mode, undefined)
}

/** The log says how an action got past its gate. This holds that claim against what people really did. */
export function checkPassage({ ledger, world }: Outcome, action: ActionView, gate: Gate, start: SessionEvent): void {
  const { id } = action
  const sentBack = ledger
    .eventsOf('action_sent_back')
    .findLast(({ actionId, seq }) => actionId === id && seq < start.seq)
  const before = ledger.log.slice(sentBack?.seq ?? action.seq, start.seq)
  const passed = before.find((event) => event.type === 'action_passed' && event.actionId === id)
  demand(passed?.type === 'action_passed', `${id} started without passing its gate`)
  const request = before.find((event) => event.type === 'approval_requested' && event.actionId === id)
  const opened = before.findLast((event) => event.type === 'undo_window_opened' && event.actionIds.includes(id))
  const mode = modeAt(ledger, passed.seq)
  const commit = ledger.commitOf(passed)
  const hasWindow = gate === 'undo' && opened && !request && modeAt(ledger, opened.seq) !== 'guided'
  const didBefore = ({ issued }: Input) => issued.order < commit.order
  const startedBy = ledger.view.turns.find((turn) => turn.id === action.turnId)?.startedBy
  const mayDecide = ({ by }: Input) => by.role === 'operator' || (hasWindow && ledger.nameOf(by) === startedBy)
  const typed = (text: string) =>
    ledger
      .inputsOf('assent', 'typeCode', 'resend')
      .filter((input) => input.text === text && didBefore(input) && mayDecide(input))

  function windowRanOut(): boolean {
    const timed = before.findLast(
      (event) =>
        (event.type === 'undo_window_opened' || event.type === 'undo_window_started') && event.actionIds.includes(id),
    )
    if (!timed || !('dueAt' in timed) || !timed.dueAt) return false
    // A process that freezes between a decision and its commit shows the window late.
    const wasFrozen = world.faults.some(
      ({ fault, struck }) => fault === 'freeze' && Math.abs(ledger.commitOf(timed).ms - struck.ms) < LONGEST_STALL_MS,
    )
    // Servers must keep their clocks in step, since one may start a window that another ends.
    const wasSkewed = ledger.commitOf(timed).process !== commit.process && world.hasSuffered('jumpClock')
    return wasFrozen || wasSkewed || commit.ms - ledger.commitOf(timed).ms >= UNDO_WINDOW_MS - COMMIT_DELAY_MS
  }
  const wasWatched = () =>
    hasWindow &&
    ledger.commitOf(opened).process === commit.process &&
    !before.some(({ type, seq }) => type === 'session_paused' && opened.seq < seq && seq < passed.seq)
  const isJustified = {
    window: () => wasWatched() && windowRanOut(),
    judged: () =>
      wasWatched() && before.some((event) => event.type === 'batch_judged' && event.seq > (opened?.seq ?? 0)),
    assent: () =>
      hasWindow && typed('yes').some(({ answered }) => !answered || answered.order > ledger.commitOf(opened).order),
    code: () => request?.type === 'approval_requested' && typed(`approve ${request.code}`).length > 0,
    control: () =>
      (request ?? opened) &&
      ledger
        .inputsOf('approve')
        .some(
          (input) =>
            input.target === id &&
            didBefore(input) &&
            mayDecide(input) &&
            [undefined, (request ?? opened)?.seq].includes(input.announcedSeq) &&
            isDeepStrictEqual(input.args ?? action.args, action.args) &&
            (input.args !== undefined || !passed.edited),
        ),
    auto: () => mode === 'auto' && !request && !opened,
    allowance: () =>
      mode !== 'guided' &&
      !request &&
      ledger
        .eventsOf('allowance_granted')
        .some(
          ({ seq, description, args }) =>
            seq < passed.seq && description === action.description && isDeepStrictEqual(args, action.args),
        ),
  }[passed.via]
  demand(isJustified(), `${id} passed its gate by "${passed.via}", and nothing bears that out`)
}
