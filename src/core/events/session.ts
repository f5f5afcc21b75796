import { corrected } from '../state/evidence.ts'
import type { Wake } from '../state/wakes.ts'
import { toMs } from '../time.ts'
import type {
  ChannelBinding,
  Json,
  Metadata,
  Mode,
  Owner,
  PersonRef,
  Recommendation,
  Status,
  Verdict,
} from '../vocabulary.ts'
import { type Folds, unchanged } from './fold.ts'

export const MOST_UNSENT_IDS = 100

export type NoticeKind =
  | 'processing'
  | 'undo'
  | 'running'
  | 'approval'
  | 'approval_help'
  | 'stopped'
  | 'redirected'
  | 'held'
  | 'step_limit'
  | 'paused'
  | 'failure'
  | 'recommendation'
  | 'reopened'
  | 'note'
  | 'reminder'
  | 'wakes_suspended'
  | 'operators_asked'
  | 'take_over_requested'
  | 'taken_over'
  | 'given_back'

export interface Notice {
  kind: NoticeKind
  text: string
  turnId?: string
  actionIds?: string[]
  /** The held messages that it is about. */
  messageIds?: string[]
  /** Who stopped the session or withdrew its verdict, on the notice that says so. */
  by?: string
  /** Set if all participants may read it. Some kinds always are theirs. */
  shared?: true
  /** The one participant who may read it. */
  to?: string
  /** What a participant reads instead of `text`; null if they read nothing. */
  participantText?: string | null
}

export interface SessionEvents {
  session_created: {
    salt: string
    mode: Mode
    title?: string
    goal?: string
    channel?: ChannelBinding
    predecessorId?: string
    /** Set if what follows is a copy of another session's log, up to `session_forked`. */
    isFork?: true
    owner?: Owner
    assignee?: PersonRef
    metadata?: Metadata
  }
  session_updated: {
    by: string
    title?: string | null
    goal?: string | null
    mode?: Mode
    /** The addenda extension's switch. The core only carries it. */
    addenda?: boolean
    owner?: Owner | null
    assignee?: PersonRef | null
    /** Only the keys that change. Null removes one. */
    metadata?: Metadata
  }
  /** Derived from the other events, and logged so that a client needs no rules of its own to show it. */
  status_changed: { status: Status; needsYou: boolean }
  notice: Notice
  session_stopped: { by: string; messageId?: string }
  /** What was sent before this stop and has yet to arrive will be held. With `author`, only that person's. */
  stop_marked: { sentAt: string; author?: string; unsentIds?: string[] }
  stop_lifted: { by: string }
  verdict_recommended: Recommendation
  verdict: Omit<Verdict, 'at'>
  verdict_cancelled: { by: string }
  /** `reminders` go on in the successor. */
  session_ended: { by: string; successorId?: string; reminders?: Wake[] }
  memo_saved: { memo: Json }
  /** Stands in for an event that the reader may not see, so that `seq` has no gaps. Never stored. */
  hidden: Record<never, never>
}

export const withMetadata = (metadata: Metadata, changes: Metadata | undefined): Metadata =>
  changes
    ? Object.fromEntries(Object.entries({ ...metadata, ...changes }).filter(([, value]) => value !== null))
    : metadata

export const sessionFolds: Folds<SessionEvents> = {
  session_created: (state, { salt, mode, title, goal, channel, owner, assignee, metadata, isFork, at }) => ({
    forks: isFork ? { ...state.forks, isCopying: true } : state.forks,
    salt,
    mode,
    title: title ?? null,
    goal: goal ?? null,
    channel: channel ?? null,
    owner: owner ?? null,
    assignee: assignee ?? null,
    metadata: withMetadata(state.metadata, metadata),
    createdAt: at,
  }),
  session_updated: (state, { title, goal, mode, owner = state.owner, assignee = state.assignee, metadata }) => ({
    owner,
    assignee,
    metadata: withMetadata(state.metadata, metadata),
    title: title === undefined ? state.title : title,
    goal: goal === undefined ? state.goal : goal,
    mode: mode ?? state.mode,
  }),
  status_changed: (_, { status, needsYou }) => ({ status, needsYou }),
  notice: unchanged,
  session_stopped: () => ({ stopped: true, begun: true }),
  stop_marked({ stops }, { sentAt, author, unsentIds = [] }) {
    const before = stops.find((stop) => stop.author === author)
    const mark = {
      author,
      sentMs: Math.max(toMs(sentAt), before?.sentMs ?? 0),
      unsentIds: [...new Set([...(before?.unsentIds ?? []), ...unsentIds])].slice(-MOST_UNSENT_IDS),
    }
    return { stops: [...stops.filter((stop) => stop !== before), mark] }
  },
  stop_lifted: () => ({ stopped: false }),
  verdict_recommended: (_, { outcome, rationale, turnId }) => ({ recommendation: { outcome, rationale, turnId } }),
  verdict: (state, { outcome, rationale, by, evidence, uncitedCount, at }) => ({
    verdict: { outcome, rationale, by, at, evidence: corrected(evidence, state.citable), uncitedCount },
    recommendation: null,
    stopped: false,
    begun: true,
    answers: state.answers.map(({ answer }) => ({ answer, startsStep: false })),
  }),
  verdict_cancelled: () => ({ verdict: null }),
  session_ended: (_, { successorId = null, reminders = [] }) => ({ ended: { successorId, reminders }, answers: [] }),
  memo_saved: (_, { memo }) => ({ memo }),
  hidden: unchanged,
}
