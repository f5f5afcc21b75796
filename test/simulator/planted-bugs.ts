import type { CheckerName } from './checkers/index.ts'

/** A small edit to the production source, and the checker that must notice it. */
export interface PlantedBug {
  caughtBy: CheckerName
  /** It finds the file too, so it must be in `src` exactly once. */
  replace: string
  by: string
}

export const PLANTED_BUGS = {
  'a cut-off step loses its input': {
    caughtBy: 'nothing-lost',
    replace: '[...step.messages, ...round.next.messages]',
    by: '[]',
  },
  'a message that is sent again is accepted again': {
    caughtBy: 'nothing-lost',
    replace: 'if (earlier) return { earlier }',
    by: '',
  },
  'a kept history misses a change to an earlier turn': {
    caughtBy: 'history',
    replace: 'if (this.#latest.hasMissed) return false',
    by: '',
  },
  'a summary skips the messages that waited for its first turn': {
    caughtBy: 'history',
    replace: 'nextSeq: event.sinceSeq',
    by: 'nextSeq: event.seq',
  },
  'a message holds no action': {
    caughtBy: 'gates',
    replace: 'isPendingGated(action) &&',
    by: "action.state === 'awaiting_approval' &&",
  },
  'an action that was cut off runs again': {
    caughtBy: 'gates',
    replace: 'action.idempotent && turnIsLive',
    by: 'turnIsLive',
  },
  'an undo window runs on through a crash': {
    caughtBy: 'gates',
    replace: 'voidWindows(decision)\n    noticeClockSetBack',
    by: 'noticeClockSetBack',
  },
  'a stop aborts nothing': {
    caughtBy: 'gates',
    replace: "this.#signalAbort(new DOMException('The work was stopped.', 'AbortError'))",
    by: '',
  },
  'an action that had started is recorded as cancelled': {
    caughtBy: 'true-record',
    replace: 'hasRun(action) && claimsNoEffect',
    by: 'false',
  },
  'a restart asks for a pending approval again': {
    caughtBy: 'no-nagging',
    replace: '=> heldFromWindow ||',
    by: "=> heldFromWindow || decision.state.status === 'awaiting_command' ||",
  },
  'unfinished sessions are not woken at the start': {
    caughtBy: 'settled',
    replace: 'this.sessions.takeUpUnfinished()',
    by: 'undefined',
  },
  'a window begins too late for its messages': {
    caughtBy: 'views',
    replace: 'Math.min(earliest, batch.sinceSeq)',
    by: 'earliest',
  },
  'a snapshot forgets what the session was doing': {
    caughtBy: 'snapshots',
    replace: 'snapshotOf(after)',
    by: 'snapshotOf(before)',
  },
  'a participant is shown an approval code': {
    caughtBy: 'privacy',
    replace: "code: instead('')",
    by: "code: 'all'",
  },
  'a take-over leaves the live turn alone': {
    caughtBy: 'take-over',
    replace: '    silenceAgent(decision)\n',
    by: '',
  },
  'what is said during a take-over waits for the agent': {
    caughtBy: 'take-over',
    replace: 'if (takenOver && batches.length > 0 &&',
    by: 'if (false &&',
  },
  'a participant who writes to a person needs nobody': {
    caughtBy: 'take-over',
    replace: "control === 'take_over' ? role === 'participant' :",
    by: "control === 'take_over' ? false :",
  },
  'a summary skips a message that was handed over after a long wait': {
    caughtBy: 'history',
    replace: '{ seq: message.placedSeq }',
    by: 'message',
  },
  "a participant's message supersedes an approval": {
    caughtBy: 'meanwhile',
    replace: '!belongsToOperators(state, action) ||',
    by: 'true ||',
  },
  'an approved action starts while the agent is still reading': {
    caughtBy: 'meanwhile',
    replace: 'Boolean(decision.state.turn?.rounds[0]?.step) ||',
    by: '',
  },
  'a remark waits for the approval': {
    caughtBy: 'meanwhile',
    replace: 'if (!turn || turn.rounds[0]?.step ||',
    by: "if (!turn || turn.rounds[0]?.step || actions.some(({ state }) => state === 'awaiting_approval') ||",
  },
  'a call that the agent repeats is there twice': {
    caughtBy: 'meanwhile',
    replace: '!calls.includes(call) ||',
    by: 'true ||',
  },
  'an internal note reaches the agent': {
    caughtBy: 'history',
    replace: "state === 'held' || control === 'take_over'",
    by: "state === 'held' || control === 'take_over' || control === 'internal'",
  },
  'namesakes share a name': {
    caughtBy: 'nothing-lost',
    replace: 'freeName(state, person.name)',
    by: 'person.name',
  },
  'a gate that has become stricter is not read again': {
    caughtBy: 'gates',
    replace: 'if (isStricter(action, present)) return false',
    by: '',
  },
  'a preview that has changed is not shown anew': {
    caughtBy: 'gates',
    replace: 'present.preview?.text === action.previewText',
    by: 'true',
  },
  'a revoked allowance still counts for a call in line': {
    caughtBy: 'gates',
    replace: '&& !isAllowed(state, action)',
    by: '&& false',
  },
  'auto mode still counts once it is left': {
    caughtBy: 'gates',
    replace: "if (action.passed === 'auto') return 'mode'",
    by: '',
  },
  'an undo window is enough in guided mode': {
    caughtBy: 'gates',
    replace: "state.mode === 'guided' && !wasApproved(action)",
    by: 'false',
  },
  'a guided turn goes on to a second action': {
    caughtBy: 'gates',
    replace: 'state.turn.actedId ?? (gated ? actionId : null)',
    by: 'null',
  },
  'an approval of an earlier showing counts': {
    caughtBy: 'gates',
    replace: 'announcedSeq !== action.announcedSeq',
    by: 'false',
  },
  'a jump ahead shortens a window': {
    caughtBy: 'gates',
    replace: 'Math.abs(byMs) < SMALLEST_JUMP_MS',
    by: 'byMs > -SMALLEST_JUMP_MS',
  },
  'a jump back lengthens a window': {
    caughtBy: 'windows',
    replace: 'Math.abs(byMs) < SMALLEST_JUMP_MS',
    by: 'byMs < SMALLEST_JUMP_MS',
  },
  'a stop that cannot be stored is forgotten': {
    caughtBy: 'stops',
    replace: 'else if (held) owed.push(this.#observer.holding(held))',
    by: '',
  },
  'recovery starts work ahead of a pause that could not be stored': {
    caughtBy: 'pause',
    replace: 'this.#isActing && !this.#observer.holdsBack()',
    by: 'this.#isActing',
  },
  'a stop forgets what its sender had under way': {
    caughtBy: 'stops',
    replace: 'stop.unsentIds.includes(id)',
    by: 'false',
  },
  'a message that was written before a stop starts a turn': {
    caughtBy: 'stops',
    replace: 'sentMs < stop.sentMs',
    by: 'false',
  },
  'a guessed stop is used up': {
    caughtBy: 'stops',
    replace: '!settings.isBareStop(text)',
    by: 'false',
  },
  'a restored store goes on by itself': {
    caughtBy: 'restore',
    replace: "    pause(decision, { reason: 'restore' })\n  },",
    by: '  },',
  },
  'what was waiting in a backup runs after a resume': {
    caughtBy: 'restore',
    replace: "for (const { id } of actions) settle(decision, id, { state: 'interrupted'",
    by: "for (const { id } of []) settle(decision, id, { state: 'interrupted'",
  },
  'work starts during a pause': {
    caughtBy: 'pause',
    replace: 'if (paused) return changes(decision, endLapsedPause)',
    by: 'if (paused && actions.length === 0) return changes(decision, endLapsedPause)',
  },
  'a resume ends the window that the pause froze': {
    caughtBy: 'gates',
    replace: "decision.emit('session_resumed', { by: by.name })",
    by: `decision.emit('session_resumed', { by: by.name })
      for (const { id, state: is, gate, announcedMs } of state.actions)
        if (is === 'held' && gate === 'undo' && announcedMs) decision.emit('action_passed', { actionId: id, via: 'window' })`,
  },
  "a participant ends an operator's pause": {
    caughtBy: 'pause',
    replace: 'pausedBy === by.name',
    by: 'true',
  },
  "an operator's pause ends with the one that it met": {
    caughtBy: 'pause',
    replace: "may(by, 'pause') && mayEndWithoutOperator(state)",
    by: 'false',
  },
  'the step limit halts nothing': {
    caughtBy: 'budgets',
    replace: "turn.stepCount >= settings.limits.steps ? 'step_limit'",
    by: "false ? 'step_limit'",
  },
  'resuming grants no more steps': {
    caughtBy: 'settled',
    replace: '{ ...turn, stepCount: 0 }',
    by: 'turn',
  },
  "a turn's budget halts nothing": {
    caughtBy: 'budgets',
    replace: 'exceeds(state.turn.spent, settings.budgets.turn)',
    by: 'false',
  },
  "a new turn starts past the session's budget": {
    caughtBy: 'budgets',
    replace: 'spentBudget(decision)\n  if (reason) {',
    by: 'undefined\n  if (reason) {',
  },
  "a participant's day has no budget": {
    caughtBy: 'budgets',
    replace: 'if (spent) return',
    by: 'if (false) return',
  },
  'an unknown outcome is recorded as failed': {
    caughtBy: 'true-record',
    replace: 'return { state, reason,',
    by: "return { state: 'failed', reason,",
  },
  'an edited call is cited as the original': {
    caughtBy: 'true-record',
    replace: 'proposedArgs === undefined ? cited',
    by: 'true ? cited',
  },
  'a verdict says that a person stopped the turn': {
    caughtBy: 'true-record',
    replace: "cause ?? 'A person stopped",
    by: "'A person stopped",
  },
  "an operator edits somebody else's message": {
    caughtBy: 'privacy',
    replace: 'if (message.author !== by.name) {',
    by: 'if (false) {',
  },
  "a restore ends a person's pause": {
    caughtBy: 'pause',
    replace: 'coversPauseBy !== undefined',
    by: 'false',
  },
  'a wake comes early': {
    caughtBy: 'wakes',
    replace: 'toMs(wake.dueAt) > nowMs',
    by: 'toMs(wake.dueAt) > nowMs + 5000',
  },
  'a wake starts a second turn': {
    caughtBy: 'wakes',
    replace: '(wake) => !isDelivered(wake)',
    by: '(wake) => !isDelivered(wake) || turns === 0',
  },
  'a wake that is cancelled as it waits still comes': {
    caughtBy: 'wakes',
    replace: 'waiting: without(waiting, wakeId),',
    by: 'waiting,',
  },
  'a recurring wake comes only once': {
    caughtBy: 'wakes',
    replace: 'settings.nextTimeMs(wake.recurrence, nowMs)',
    by: 'undefined',
  },
  'a wake is lost if it falls in a pause or a take-over': {
    caughtBy: 'wakes',
    replace: '[...without(waiting, event.wakeId), ...came]',
    by: 'state.paused || state.takenOver ? waiting : [...without(waiting, event.wakeId), ...came]',
  },
  'a restart forgets the wakes of a resting session': {
    caughtBy: 'wakes',
    replace: 'isDueSoon(env, dueMs) ? 0 : dueMs',
    by: 'dueMs === 0 ? 0 : null',
  },
  'a repeated key sets a second wake': {
    caughtBy: 'wakes',
    replace: 'known.key === keyOf(by, key)',
    by: 'false',
  },
  'a message that is being edited is delivered': {
    caughtBy: 'editing',
    replace: 'if (batch.editing.length > 0) editors.add(batch.author)',
    by: '',
  },
  "a message overtakes one of its author's that is being edited": {
    caughtBy: 'editing',
    replace: '!editors.has(batch.author)',
    by: 'batch.editing.length === 0',
  },
  'a hold for editing lapses early': {
    caughtBy: 'editing',
    replace: 'nowMs + editLapseMs',
    by: 'nowMs + 5000',
  },
  "a fork keeps its original's wakes": {
    caughtBy: 'forks',
    replace: 'wakes: NO_WAKES,\n    stops: [],\n    // An outside',
    by: 'stops: [],\n    // An outside',
  },
  'a fork answers the messages that it replaces': {
    caughtBy: 'forks',
    replace: 'state.salt },\n    batches: [],',
    by: 'state.salt },',
  },
  'a crash leaves half a fork': {
    caughtBy: 'forks',
    replace: 'Number(value) < clock.now() - ABANDONED_MS) await store.erase(key)',
    by: 'false) {}',
  },
  'a fork pauses its original': {
    caughtBy: 'forks',
    replace: "decision.emit('fork_opened', {",
    by: "decision.emit('session_paused', { reason: 'person', by: by.name })\n decision.emit('fork_opened', {",
  },
  'a post whose confirmation was lost is not looked for': {
    caughtBy: 'chat',
    replace: 'const found = earlier && (await',
    by: 'const found = false && (await',
  },
  'a post that fails is given up': {
    caughtBy: 'chat',
    replace: 'failures < MOST_FAILURES',
    by: 'false',
  },
  'the newest post goes out first': {
    caughtBy: 'chat',
    replace: 'b.sessionId ? a.seq - b.seq : 0',
    by: 'b.sessionId ? b.seq - a.seq : 0',
  },
  'a shared thread is taken for an operator': {
    caughtBy: 'chat',
    replace: '? OPERATOR : ANY_PARTICIPANT',
    by: '? OPERATOR : OPERATOR',
  },
  'a rate limit is ignored': {
    caughtBy: 'chat',
    replace: 'Math.max(gapMs, askedMs)',
    by: '0',
  },
  'a chat message is refused without a word': {
    caughtBy: 'chat',
    replace: 'if (!message.addressed || ',
    by: 'if (true || ',
  },
  'the work of a deleted session goes on': {
    caughtBy: 'deletion',
    replace: 'session?.close(new BeingErased())',
    by: 'undefined',
  },
  'a deleted session keeps its records': {
    caughtBy: 'deletion',
    replace: 'if (record.sessionId === sessionId) records.delete(slot)',
    by: '{}',
  },
  'deleting erases nothing': {
    caughtBy: 'deletion',
    replace: 'await store.erase(sessionId)',
    by: '',
  },
} satisfies Record<string, PlantedBug>
