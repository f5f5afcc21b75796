import { settle } from '../actions/results.ts'
import { type Decision, type Handlers, maySteer, requireOpen } from '../decision.ts'
import { refuse } from '../errors.ts'
import { idsOf } from '../ids.ts'
import { isGentleStop, isStopPhrase } from '../language/phrases.ts'
import { fill, listNumbers } from '../language/sentences.ts'
import { authorOf, messagesOf } from '../messages/batching.ts'
import { may, requireRight } from '../people/rights.ts'
import type { Settings } from '../settings.ts'
import type { SessionState } from '../state/index.ts'
import type { Batch } from '../state/messages.ts'
import { endFinishedTurn } from '../turns/finishing.ts'
import { endTurn } from '../turns/turns.ts'
import type { Author, Message, Person } from '../vocabulary.ts'
import { markStop, type Overtaking } from './overtaken.ts'

export interface StoppingCommands {
  /** With `gentle`, a tool that is running may finish. `insteadOfId` names a message that stopped, and seemed not to be stored. */
  stop: Overtaking & { by: Person; turnId?: string; gentle?: boolean; insteadOfId?: string }
}

export const stoppingHandlers: Handlers<StoppingCommands> = {
  stop(decision, { by, turnId, gentle = false, insteadOfId, ...overtaking }) {
    const { state } = decision
    if (insteadOfId !== undefined && isInFlight(state, insteadOfId)) return
    requireOpen(state)
    const turnInFlight = state.turn?.id ?? state.actions[0]?.turnId
    if (turnId !== undefined && turnId !== turnInFlight) {
      if (!overtaking.unsentIds?.length) refuse('wrong_state', 'That turn is already over.')
      return markStop(decision, overtaking, by.name)
    }
    const scope = stopScope(state, by)
    requireRight(by, 'stop', scope !== 'none' || Boolean(overtaking.unsentIds?.length))
    // The agent is silent already, so no latch is needed. Only a tool that was left to finish can be stopped.
    if (state.takenOver) return scope === 'session' ? abortWork(decision, { gentle: false }) : undefined
    endFinishedTurn(decision)
    markStop(decision, overtaking, scope === 'session' ? undefined : by.name)
    if (scope === 'session') stopSession(decision, by, gentle)
    else holdOwnMessages(decision, by)
  },
}

function isInFlight({ batches, turn }: SessionState, messageId: string): boolean {
  const delivered = turn?.rounds.flatMap(({ step, next }) => [...(step?.messages ?? []), ...next.messages]) ?? []
  return [...messagesOf(batches), ...delivered].some(({ id }) => id === messageId)
}

/** With nothing in flight, "cancel" is an ordinary message: it may answer what the agent just asked. */
export function isListeningForStop({ batches, turn, actions, stopped, takenOver }: SessionState): boolean {
  return !takenOver && (batches.length > 0 || turn !== null || actions.length > 0 || stopped)
}

/** What a stop by this person reaches. A participant never stops other people's work. */
export function stopScope(state: SessionState, by: Author): 'session' | 'own_messages' | 'none' {
  if (may(by, 'stop')) return 'session'
  const isOwn = (batch: Batch): boolean => batch.author === by.name
  const isBusy = state.turn !== null || state.actions.length > 0
  if (isBusy ? maySteer(state, by) : state.batches.every(isOwn)) return 'session'
  return state.batches.some(isOwn) ? 'own_messages' : 'none'
}

/** Whether a stop from this person is one. While the latch is set anybody's is, or it would lift the latch. */
export const isStopHeeded = (state: SessionState, by: Author): boolean =>
  state.stopped || stopScope(state, by) !== 'none'

type StopMessage = Pick<Message, 'id' | 'number' | 'text'> & Overtaking

/** Whether a stop may also be a request, as "kill the process" is. Such a message is held, and not used up. */
export const isGuess = (settings: Settings, text: string): boolean =>
  !isStopPhrase(text, settings.stopPhrases) && !settings.isBareStop(text)

/** A guess must be in a batch by now, so that it is held with what came before it. */
export function stopByMessage(decision: Decision, by: Author, stop: StopMessage): void {
  const isWhole = stopScope(decision.state, by) === 'session'
  markStop(decision, stop, isWhole ? undefined : by.name)
  if (isWhole) stopSession(decision, by, isGentleStop(stop.text), stop)
  else holdOwnMessages(decision, by, stop)
  if (isGuess(decision.settings, stop.text)) {
    const text = fill(decision.settings.sentences.guessHeld, { numbers: listNumbers([stop.number]) })
    decision.say({ kind: 'held', text, messageIds: [stop.id], turnId: undefined })
  }
  if (!isWhole) return
  // What came while a slow judge was reading the stop is new input, as it would have been with a quick one.
  const later = decision.state.batches.find(({ messages, unscreened }) => messages.length > unscreened.length)
  if (later) liftStop(decision, authorOf(later))
}

function stopSession(decision: Decision, by: Author, gentle: boolean, stop?: StopMessage): void {
  const { stopped, actions, turn } = decision.state
  abortWork(decision, { gentle })
  holdMessages(decision, decision.state.batches, stop)
  const stillRunning = decision.state.actions.length > 0
  if (!stopped) decision.emit('session_stopped', { by: by.name, messageId: stop?.id })
  else if (stillRunning || actions.length === 0) return
  const { paused, stopped: halted } = decision.settings.sentences
  decision.say({ kind: 'stopped', text: stillRunning ? paused : halted, turnId: turn?.id, by: by.name })
}

function holdOwnMessages(decision: Decision, by: Author, stop?: StopMessage): void {
  const own = decision.state.batches.filter(({ author }) => author === by.name)
  // A guess has a notice of its own.
  const messageIds = holdMessages(decision, own, stop).filter((id) => id !== stop?.id)
  if (messageIds.length > 0)
    decision.say({ kind: 'held', text: decision.settings.sentences.messagesHeld, messageIds, turnId: undefined })
}

/** Holds the batches' messages: all of them, or those up to a typed stop. Gives their ids. */
export function holdMessages(decision: Decision, batches: readonly Batch[], stop?: StopMessage): string[] {
  const ids = idsOf(messagesOf(batches).filter(({ number }) => stop === undefined || number <= stop.number))
  if (ids.length > 0) decision.emit('messages_held', { ids })
  return ids
}

/** A stop with a new instruction: it aborts, sets no latch, and gathers its author's messages into one batch. */
export function redirect(decision: Decision, by: Author, batchId: string): void {
  const { turn, actions, batches } = decision.state
  const aborts = stopScope(decision.state, by) === 'session' && (turn !== null || actions.length > 0)
  if (aborts) {
    abortWork(decision, { gentle: false })
    decision.say({ kind: 'redirected', text: decision.settings.sentences.redirected, turnId: turn?.id, by: by.name })
  }
  const mergedIds = batches.filter(({ id, author }) => author === by.name && id !== batchId).map(({ id }) => id)
  decision.emit('batch_redirected', { batchId, mergedIds })
}

/** Ends the live turn and its actions. If `gentle`, a tool that is already running may finish. A stop needs no `cause`. */
export function abortWork(decision: Decision, { gentle, cause }: { gentle: boolean; cause?: string }): void {
  const { turn, actions } = decision.state
  for (const { step } of turn?.rounds ?? []) {
    if (step) decision.emit('step_ended', { stepId: step.id, state: 'stopped', cause })
  }
  for (const action of actions) {
    const mayFinish = gentle && action.state === 'running' && !action.permit
    if (!mayFinish) settle(decision, action.id, { state: 'cancelled', reason: cause ?? 'A person stopped the turn.' })
  }
  if (turn) endTurn(decision, 'stopped', cause)
}

export function liftStop(decision: Decision, by: Author): void {
  if (decision.state.stopped) decision.emit('stop_lifted', { by: by.name })
}
