export { isForbidden } from '../core/actions/rulings.ts'
export { hasCode, TurnwiseError } from '../core/errors.ts'
export { citing, evidenceId } from '../core/state/evidence.ts'
export type { Evidence } from '../core/vocabulary.ts'
export type { SessionEvent } from '../extended-core.ts'
export type { Link } from '../runtime/people/accounts.ts'
export type { IssuedToken, TokenInfo } from '../runtime/people/tokens.ts'
export type { ListChange } from '../runtime/reading/broadcaster.ts'
export type { ListedSession, Match } from '../search/match.ts'
export { isTwin, saidSince } from '../view/around-actions.ts'
export { reduceView } from '../view/reduce.ts'
export { inLine, isUndelivered } from '../view/reducers/messages.ts'
export { PAUSE_REASONS } from '../view/summary.ts'
export type {
  ActionView,
  BatchView,
  Delta,
  MessageView,
  NoticeView,
  QuestionView,
  SessionSummary,
  SessionView,
  StepView,
  TurnView,
} from '../view/types.ts'
export { allowancesOffered, CONFINEMENT_LABELS, describeSentBack, groundsOf } from '../view/wording/actions.ts'
export { earlierNote, evidenceFacts, uncitedNote } from '../view/wording/evidence.ts'
export { describeWhen } from '../view/wording/wakes.ts'
export { type Client, createClient } from './client.ts'
export { ConnectionError, isTransient } from './errors.ts'
export { isInTurn, messagesOfTurn, SKIP_REASONS } from './going-back.ts'
export type { LiveSession } from './live-session.ts'
export { describePause, type PauseWording, restoredSessions, resumeRestored } from './pauses.ts'
export { queueOf } from './queue.ts'
export { stopMeantBy } from './typed-stop.ts'
export type { ClientOptions, Connection, ServerInfo, SessionSnapshot, UnsentMessage } from './types.ts'
