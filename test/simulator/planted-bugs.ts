import type { CheckerName } from './simulate.ts'

/** A small edit to the production source, and the checker that must notice it. */
export interface PlantedBug {
  caughtBy: CheckerName
  file: string
  replace: string
  by: string
}

export const PLANTED_BUGS = {
  'a cut-off step loses its input': {
    caughtBy: 'nothing-lost',
    file: 'src/core/events/turns.ts',
    replace: '[...step.messages, ...round.next.messages]',
    by: '[]',
  },
  'a message that is sent again is accepted again': {
    caughtBy: 'nothing-lost',
    file: 'src/runtime/messages/sending.ts',
    replace: 'if (earlier) return { earlier }',
    by: '',
  },
  'a kept history misses a change to an earlier turn': {
    caughtBy: 'history',
    file: 'src/view/kept-history.ts',
    replace: 'if (this.#latest.hasMissed) return false',
    by: '',
  },
  'a summary skips the messages that waited for its first turn': {
    caughtBy: 'history',
    file: 'src/runtime/history/summarizing.ts',
    replace: 'nextSeq: event.sinceSeq',
    by: 'nextSeq: event.seq',
  },
  'a message holds no action': {
    caughtBy: 'gates',
    file: 'src/core/actions/holds.ts',
    replace: 'isPendingGated(action) &&',
    by: "action.state === 'awaiting_approval' &&",
  },
  'an action that was cut off runs again': {
    caughtBy: 'gates',
    file: 'src/core/session/recovery.ts',
    replace: 'action.idempotent && turnIsLive',
    by: 'turnIsLive',
  },
  'an undo window runs on through a crash': {
    caughtBy: 'gates',
    file: 'src/core/session/recovery.ts',
    replace: 'voidWindows(decision)\n    noticeClockSetBack',
    by: 'noticeClockSetBack',
  },
  'a stop aborts nothing': {
    caughtBy: 'gates',
    file: 'src/runtime/workers/worker.ts',
    replace: "this.#signalAbort(new DOMException('The work was stopped.', 'AbortError'))",
    by: '',
  },
  'an action that had started is recorded as cancelled': {
    caughtBy: 'true-record',
    file: 'src/core/actions/results.ts',
    replace: 'hasRun(action) && claimsNoEffect',
    by: 'false',
  },
  'a restart asks for a pending approval again': {
    caughtBy: 'no-nagging',
    file: 'src/core/actions/undo-window.ts',
    replace: '=> heldFromWindow ||',
    by: "=> heldFromWindow || decision.state.status === 'awaiting_command' ||",
  },
  'unfinished sessions are not woken at the start': {
    caughtBy: 'settled',
    file: 'src/runtime/engine.ts',
    replace: 'this.sessions.takeUpUnfinished()',
    by: 'undefined',
  },
  'a window begins too late for its messages': {
    caughtBy: 'views',
    file: 'src/core/turns/turns.ts',
    replace: 'Math.min(earliest, batch.sinceSeq)',
    by: 'earliest',
  },
  'a snapshot forgets what the session was doing': {
    caughtBy: 'snapshots',
    file: 'src/runtime/sessions/snapshots.ts',
    replace: 'snapshotOf(after)',
    by: 'snapshotOf(before)',
  },
  'a participant is shown an approval code': {
    caughtBy: 'privacy',
    file: 'src/view/audience/events.ts',
    replace: "code: instead('')",
    by: "code: 'all'",
  },
  'a take-over leaves the live turn alone': {
    caughtBy: 'take-over',
    file: 'src/core/floor/take-over.ts',
    replace: '    silenceAgent(decision)\n',
    by: '',
  },
  'what is said during a take-over waits for the agent': {
    caughtBy: 'take-over',
    file: 'src/core/decide.ts',
    replace: 'if (takenOver && batches.length > 0 &&',
    by: 'if (false &&',
  },
  'a participant who writes to a person needs nobody': {
    caughtBy: 'take-over',
    file: 'src/core/events/message-folds.ts',
    replace: "control === 'take_over' ? role === 'participant' :",
    by: "control === 'take_over' ? false :",
  },
  'a summary skips a message that was handed over after a long wait': {
    caughtBy: 'history',
    file: 'src/view/window.ts',
    replace: '{ seq: message.placedSeq }',
    by: 'message',
  },
  "a participant's message supersedes an approval": {
    caughtBy: 'meanwhile',
    file: 'src/core/actions/holds.ts',
    replace: '!belongsToOperators(state, action) ||',
    by: 'true ||',
  },
  'an approved action starts while the agent is still reading': {
    caughtBy: 'meanwhile',
    file: 'src/core/actions/runs.ts',
    replace: 'Boolean(decision.state.turn?.rounds[0]?.step) ||',
    by: '',
  },
  'a remark waits for the approval': {
    caughtBy: 'meanwhile',
    file: 'src/core/turns/meanwhile.ts',
    replace: 'if (!turn || turn.rounds[0]?.step ||',
    by: "if (!turn || turn.rounds[0]?.step || actions.some(({ state }) => state === 'awaiting_approval') ||",
  },
  'a call that the agent repeats is there twice': {
    caughtBy: 'meanwhile',
    file: 'src/core/turns/meanwhile.ts',
    replace: '!calls.includes(call) ||',
    by: 'true ||',
  },
  'an internal note reaches the agent': {
    caughtBy: 'history',
    file: 'src/view/history.ts',
    replace: "state === 'held' || control === 'take_over'",
    by: "state === 'held' || control === 'take_over' || control === 'internal'",
  },
  'namesakes share a name': {
    caughtBy: 'nothing-lost',
    file: 'src/core/people/admission.ts',
    replace: 'freeName(state, person.name)',
    by: 'person.name',
  },
  'a gate that has become stricter is not read again': {
    caughtBy: 'gates',
    file: 'src/core/actions/consent.ts',
    replace: 'if (isStricter(action, present)) return false',
    by: '',
  },
  'a preview that has changed is not shown anew': {
    caughtBy: 'gates',
    file: 'src/core/actions/consent.ts',
    replace: 'present.preview?.text === action.previewText',
    by: 'true',
  },
  'a revoked allowance still counts for a call in line': {
    caughtBy: 'gates',
    file: 'src/core/actions/consent.ts',
    replace: '&& !isAllowed(state, action)',
    by: '&& false',
  },
  'auto mode still counts once it is left': {
    caughtBy: 'gates',
    file: 'src/core/actions/consent.ts',
    replace: "if (action.passed === 'auto') return 'mode'",
    by: '',
  },
  'an undo window is enough in guided mode': {
    caughtBy: 'gates',
    file: 'src/core/actions/consent.ts',
    replace: "state.mode === 'guided' && !wasApproved(action)",
    by: 'false',
  },
  'a guided turn goes on to a second action': {
    caughtBy: 'gates',
    file: 'src/core/events/action-folds.ts',
    replace: 'state.turn.actedId ?? (gated ? actionId : null)',
    by: 'null',
  },
  'an approval of an earlier showing counts': {
    caughtBy: 'gates',
    file: 'src/core/actions/approvals.ts',
    replace: 'announcedSeq !== action.announcedSeq',
    by: 'false',
  },
  'a jump ahead shortens a window': {
    caughtBy: 'gates',
    file: 'src/runtime/sessions/journal.ts',
    replace: 'Math.abs(byMs) < SMALLEST_JUMP_MS',
    by: 'byMs > -SMALLEST_JUMP_MS',
  },
  'a jump back lengthens a window': {
    caughtBy: 'windows',
    file: 'src/runtime/sessions/journal.ts',
    replace: 'Math.abs(byMs) < SMALLEST_JUMP_MS',
    by: 'byMs < SMALLEST_JUMP_MS',
  },
  'a stop that cannot be stored is forgotten': {
    caughtBy: 'stops',
    file: 'src/runtime/sessions/journal.ts',
    replace: 'else if (held) owed.push(this.#observer.holding(held))',
    by: '',
  },
  'recovery starts work ahead of a pause that could not be stored': {
    caughtBy: 'pause',
    file: 'src/runtime/sessions/journal.ts',
    replace: 'this.#isActing && !this.#observer.holdsBack()',
    by: 'this.#isActing',
  },
  'a stop forgets what its sender had under way': {
    caughtBy: 'stops',
    file: 'src/core/floor/overtaken.ts',
    replace: 'stop.unsentIds.includes(id)',
    by: 'false',
  },
  'a message that was written before a stop starts a turn': {
    caughtBy: 'stops',
    file: 'src/core/floor/overtaken.ts',
    replace: 'sentMs < stop.sentMs',
    by: 'false',
  },
  'a guessed stop is used up': {
    caughtBy: 'stops',
    file: 'src/core/floor/stopping.ts',
    replace: '!rules.isBareStop(text)',
    by: 'false',
  },
  'a restored store goes on by itself': {
    caughtBy: 'restore',
    file: 'src/core/session/recovery.ts',
    replace: "    pause(decision, { reason: 'restore' })\n  },",
    by: '  },',
  },
  'what was waiting in a backup runs after a resume': {
    caughtBy: 'restore',
    file: 'src/core/session/recovery.ts',
    replace: 'for (const { id } of actions) settle(',
    by: 'for (const { id } of []) settle(',
  },
  'work starts during a pause': {
    caughtBy: 'pause',
    file: 'src/core/decide.ts',
    replace: 'if (paused) return changes(decision, endLapsedPause)',
    by: 'if (paused && actions.length === 0) return changes(decision, endLapsedPause)',
  },
  'a resume ends the window that the pause froze': {
    caughtBy: 'gates',
    file: 'src/core/floor/pausing.ts',
    replace: "decision.emit('session_resumed', { by: by.name })",
    by: `decision.emit('session_resumed', { by: by.name })
      for (const { id, state: is, gate, announcedMs } of state.actions)
        if (is === 'held' && gate === 'undo' && announcedMs) decision.emit('action_passed', { actionId: id, via: 'window' })`,
  },
  "a participant ends an operator's pause": {
    caughtBy: 'pause',
    file: 'src/core/floor/pausing.ts',
    replace: 'pausedBy === by.name',
    by: 'true',
  },
  "an operator's pause ends with the one that it met": {
    caughtBy: 'pause',
    file: 'src/core/floor/pausing.ts',
    replace: "may(by, 'pause') && mayEndWithoutOperator(state)",
    by: 'false',
  },
  'the step limit halts nothing': {
    caughtBy: 'budgets',
    file: 'src/core/turns/turns.ts',
    replace: 'turn.stepCount >= rules.limits.steps',
    by: 'false',
  },
  'resuming grants no more steps': {
    caughtBy: 'settled',
    file: 'src/core/events/pauses.ts',
    replace: '{ ...turn, stepCount: 0 }',
    by: 'turn',
  },
  "a turn's budget halts nothing": {
    caughtBy: 'budgets',
    file: 'src/core/floor/pausing.ts',
    replace: 'exceeds(state.turn.spent, rules.budgets.turn)',
    by: 'false',
  },
  "a new turn starts past the session's budget": {
    caughtBy: 'budgets',
    file: 'src/core/turns/turns.ts',
    replace: 'const reason = spentBudget(decision)\n',
    by: 'const reason = undefined\n',
  },
  "a participant's day has no budget": {
    caughtBy: 'budgets',
    file: 'src/runtime/workers/step-worker.ts',
    replace: 'if (spent) return',
    by: 'if (false) return',
  },
  'an unknown outcome is recorded as failed': {
    caughtBy: 'true-record',
    file: 'src/runtime/agent/tool-errors.ts',
    replace: 'return { state, reason,',
    by: "return { state: 'failed', reason,",
  },
  'an edited call is cited as the original': {
    caughtBy: 'true-record',
    file: 'src/core/state/evidence.ts',
    replace: 'proposedArgs === undefined ? cited',
    by: 'true ? cited',
  },
  'a verdict says that a person stopped the turn': {
    caughtBy: 'true-record',
    file: 'src/core/floor/stopping.ts',
    replace: "cause ?? 'A person stopped",
    by: "'A person stopped",
  },
  "an operator edits somebody else's message": {
    caughtBy: 'privacy',
    file: 'src/core/messages/amendments.ts',
    replace: 'if (message.author !== by.name) {',
    by: 'if (false) {',
  },
} satisfies Record<string, PlantedBug>
