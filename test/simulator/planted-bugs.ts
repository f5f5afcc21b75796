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
    file: 'src/runtime/sending.ts',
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
    file: 'src/runtime/summarizing.ts',
    replace: 'nextSeq: event.sinceSeq',
    by: 'nextSeq: event.seq',
  },
  'a message holds no action': {
    caughtBy: 'gates',
    file: 'src/core/holds.ts',
    replace: 'isPendingGated(action) &&',
    by: "action.state === 'awaiting_approval' &&",
  },
  'an action that was cut off runs again': {
    caughtBy: 'gates',
    file: 'src/core/recovery.ts',
    replace: 'action.idempotent && turnIsLive',
    by: 'turnIsLive',
  },
  'an undo window runs on through a crash': {
    caughtBy: 'gates',
    file: 'src/core/recovery.ts',
    replace: '    voidWindows(decision)\n    //',
    by: '    //',
  },
  'a stop aborts nothing': {
    caughtBy: 'gates',
    file: 'src/runtime/workers/worker.ts',
    replace: "this.#signalAbort(new DOMException('The work was stopped.', 'AbortError'))",
    by: '',
  },
  'an action that had started is recorded as cancelled': {
    caughtBy: 'true-record',
    file: 'src/core/results.ts',
    replace: 'hasRun(action) && claimsNoEffect',
    by: 'false',
  },
  'a restart asks for a pending approval again': {
    caughtBy: 'no-nagging',
    file: 'src/core/undo-window.ts',
    replace: '=> heldFromWindow ||',
    by: "=> heldFromWindow || decision.state.status === 'awaiting_command' ||",
  },
  'unfinished sessions are not woken at the start': {
    caughtBy: 'settled',
    file: 'src/runtime/engine.ts',
    replace: 'this.sessions.wakeUnfinished()',
    by: 'undefined',
  },
  'a window begins too late for its messages': {
    caughtBy: 'views',
    file: 'src/core/turns.ts',
    replace: 'Math.min(earliest, batch.sinceSeq)',
    by: 'earliest',
  },
  'a snapshot forgets what the session was doing': {
    caughtBy: 'snapshots',
    file: 'src/runtime/snapshots.ts',
    replace: 'state: after }',
    by: 'state: before }',
  },
  'a participant is shown an approval code': {
    caughtBy: 'privacy',
    file: 'src/view/audience/events.ts',
    replace: "code: instead('')",
    by: "code: 'all'",
  },
  'a take-over leaves the live turn alone': {
    caughtBy: 'take-over',
    file: 'src/core/take-over.ts',
    replace: '    silenceAgent(decision)\n',
    by: '',
  },
  'what is said during a take-over waits for the agent': {
    caughtBy: 'take-over',
    file: 'src/core/decide.ts',
    replace: 'if (takenOver && batches.length > 0)',
    by: 'if (false)',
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
    file: 'src/core/holds.ts',
    replace: '!belongsToOperators(state, action) ||',
    by: 'true ||',
  },
  'an approved action starts while the agent is still reading': {
    caughtBy: 'meanwhile',
    file: 'src/core/runs.ts',
    replace: 'Boolean(decision.state.turn?.rounds[0]?.step) ||',
    by: '',
  },
  'a remark waits for the approval': {
    caughtBy: 'meanwhile',
    file: 'src/core/meanwhile.ts',
    replace: 'if (!turn || turn.rounds[0]?.step ||',
    by: "if (!turn || turn.rounds[0]?.step || actions.some(({ state }) => state === 'awaiting_approval') ||",
  },
  'a call that the agent repeats is there twice': {
    caughtBy: 'meanwhile',
    file: 'src/core/meanwhile.ts',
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
    file: 'src/core/admission.ts',
    replace: 'freeName(state, person.name)',
    by: 'person.name',
  },
} satisfies Record<string, PlantedBug>
