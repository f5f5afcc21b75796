import { changeWhere, type Folds, NO_CHANGE, type Patch } from '../../core/events/fold.ts'
import type { SessionState } from '../../core/state/index.ts'
import { dayOf, plus, spentOn, withSpent } from '../../core/state/spending.ts'
import type { Usage } from '../../core/vocabulary.ts'
import { addendaState, isNote, type KeptNote } from './state.ts'
import type { Addendum, Note, Rating, TopicMark } from './vocabulary.ts'

const MUTED_KEPT = 200

export interface AddendaEvents {
  /** A reply was finished with addenda on. `violations` names the rules of the format that it breaks, and `usage` is the model's. */
  addenda_considered: { turnId: string; count: number; violations?: string[]; usage?: Usage }
  /** `suffix` is the Markdown that follows the turn's main text. */
  addenda_added: { turnId: string; addenda: Addendum[]; suffix: string }
  addendum_rated: {
    turnId: string
    addendumId: string
    rating: Rating
    by: string
    to: string
    topic: TopicMark
    shownAt: string
  }
  /** Carries the whole note, also after an update. */
  note_saved: { owner: string; note: Note; messageId: string }
  note_closed: { owner: string; noteId: string }
}

const { change } = addendaState

function mute(state: SessionState, owner: string, { title, terms, noteId }: TopicMark): Patch {
  const { notes, muted } = addendaState.of(state)
  const others = muted.filter((other) => other.owner !== owner || other.title !== title)
  return change(state, {
    notes: notes.filter((kept) => !isNote(owner, noteId)(kept)),
    muted: [...others, { owner, title, terms }].slice(-MUTED_KEPT),
  })
}

export const addendaFolds: Folds<AddendaEvents> = {
  addenda_considered(state, { count, violations, usage, at }) {
    const day = dayOf(at)
    const latest = addendaState.of(state).tally
    const before = latest?.day === day ? latest : undefined
    const tally = {
      day,
      replies: (before?.replies ?? 0) + 1,
      withAddenda: (before?.withAddenda ?? 0) + (count > 0 ? 1 : 0),
      violations: (before?.violations ?? 0) + (violations ? 1 : 0),
    }
    const { turn, spending } = state
    if (!usage || !turn) return change(state, { tally })
    const spent = spentOn(usage)
    return {
      ...change(state, { tally }),
      turn: { ...turn, spent: plus(turn.spent, spent) },
      spending: withSpent(spending, turn.startedBy, spent, at),
    }
  },
  addenda_added(state, { addenda, at }) {
    const isShown = (kept: KeptNote): boolean => addenda.some(({ to, topic }) => isNote(to, topic.noteId)(kept))
    const notes = changeWhere(addendaState.of(state).notes, isShown, ({ showings }) => ({
      showings: showings + 1,
      shownAt: at,
    }))
    return change(state, { notes })
  },
  addendum_rated(state, { rating, to, topic }) {
    if (rating === 'done' || rating === 'dismissed') return mute(state, to, topic)
    if (rating === 'not_useful') return NO_CHANGE
    return change(state, {
      notes: changeWhere(addendaState.of(state).notes, isNote(to, topic.noteId), () => ({ showings: 1 })),
    })
  },
  note_saved(state, { owner, note, messageId }) {
    const others = addendaState.of(state).notes.filter((kept) => !isNote(owner, note.topic_id)(kept))
    return change(state, { notes: [...others, { owner, note, messageId, showings: 0, shownAt: null }] })
  },
  note_closed(state, { owner, noteId }) {
    const title = addendaState.of(state).notes.find(isNote(owner, noteId))?.note.title
    return title === undefined ? NO_CHANGE : mute(state, owner, { title, terms: [], noteId })
  },
}
