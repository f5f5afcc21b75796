import { type SessionEvents, withMetadata } from '../../core/events/session.ts'
import { corrected, NOTHING_CITABLE } from '../../core/state/evidence.ts'
import { ignore, type Reducers } from '../draft.ts'

export const sessionReducers: Reducers<SessionEvents> = {
  session_created(draft, event) {
    const { mode, title = null, goal = null, channel = null, owner = null, assignee = null, metadata, salt, at } = event
    draft.set({ mode, title, goal, channel, owner, assignee, metadata: withMetadata({}, metadata), createdAt: at })
    // Only operators are given the salt.
    if (salt) draft.set({ citable: NOTHING_CITABLE })
  },
  session_updated(draft, event) {
    const {
      title = draft.header.title,
      goal = draft.header.goal,
      mode = draft.header.mode,
      addenda = draft.header.addenda,
      owner = draft.header.owner,
      assignee = draft.header.assignee,
    } = event
    const metadata = withMetadata(draft.header.metadata, event.metadata)
    draft.set({ title, goal, mode, addenda, owner, assignee, metadata })
  },
  status_changed: (draft, { status, needsYou }) => draft.set({ status, needsYou }),
  notice: (draft, { seq, at, kind, text, turnId, actionIds, messageIds, by }) =>
    draft.notices.add({ seq, at, kind, text, turnId, actionIds, messageIds, by }),
  session_stopped(draft, { messageId, seq }) {
    // A stop that is held keeps its place among the held messages.
    if (messageId) draft.messages.change(messageId, ({ state }) => (state === 'held' ? {} : { placedSeq: seq }))
  },
  stop_marked: ignore,
  stop_lifted: ignore,
  verdict_recommended: (draft, { outcome, rationale, turnId }) =>
    draft.set({ recommendation: { outcome, rationale, turnId } }),
  verdict(draft, { outcome, rationale, by, at, evidence: cited, uncitedCount }) {
    const evidence = corrected(cited, draft.header.citable)
    draft.set({ verdict: { outcome, rationale, by, at, evidence, uncitedCount }, recommendation: null })
  },
  verdict_cancelled: (draft) => draft.set({ verdict: null }),
  session_ended: (draft, { successorId = null }) => draft.set({ successorId }),
  memo_saved: ignore,
  hidden: ignore,
}
