import type { SessionState } from '../state/index.ts'
import { plus, spentOn, withSpent } from '../state/spending.ts'
import type { Usage } from '../vocabulary.ts'
import { changeWhere, type Folds, NO_CHANGE, type Patch } from './fold.ts'

/** The six parts of a topic's utility, each from 0 to 1. */
export interface Scores {
  recency: number
  frequency: number
  promise: number
  emotion: number
  action: number
  redundancy: number
}

/** Words that an addendum rests on. */
export interface AddendumSource {
  kind: 'message' | 'reply' | 'note' | 'calendar' | 'summary'
  /** The id of the message, turn, note or calendar event, or of the summary's last turn. */
  id: string
  at: string
  quote: string
  /** The date of a calendar event that has no time. */
  day?: string
}

/** A topic as the log knows it: enough to recognise it again. */
export interface TopicMark {
  title: string
  /** The things that it is about, as base forms. Only older logs have any. */
  terms: string[]
  noteId?: string
  /** Set if that note belongs to its person, and not to the session. */
  isPersonal?: true
}

export const RATINGS = ['useful', 'not_useful', 'done', 'dismissed'] as const
export type Rating = (typeof RATINGS)[number]

export interface Addendum {
  id: string
  /** The paragraph as Markdown, without its sticker. */
  text: string
  sticker?: string
  /** The name of the person addressed. */
  to: string
  topic: TopicMark
  /** A check-in that is due is shown whatever its utility. */
  reason: 'utility' | 'check_in'
  utility: number
  scores: Scores
  sources: AddendumSource[]
  /** Set in a view, once somebody has said so. */
  useful?: boolean
  closed?: 'done' | 'dismissed'
}

/** Its fields have the names that people type in `save:{…}`. */
export interface Note {
  topic_id: string
  title: string
  sticker?: string
  state?: string
  last_update: string
  /** A date, a local time or an instant. */
  next_check_in?: string
  signals?: string[]
  calendar_event_id?: string
}

export interface KeptNote {
  owner: string
  note: Note
  messageId: string
  /** How often it was shown since its owner last reacted, and when last. */
  showings: number
  shownAt: string | null
}

/** The replies of one UTC day. */
export interface Tally {
  day: string
  replies: number
  withAddenda: number
  violations: number
}

export interface AddendaState {
  /** The session's own switch; null leaves it to the config. */
  enabled: boolean | null
  notes: KeptNote[]
  /** The latest topics that were marked done, dismissed or closed. They outlast the window of turns. */
  muted: { owner: string; terms: string[]; title: string }[]
  tally: Tally | null
}

export const NO_ADDENDA: AddendaState = { enabled: null, notes: [], muted: [], tally: null }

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

const change = ({ addenda }: SessionState, fields: Partial<AddendaState>): Patch => ({
  addenda: { ...addenda, ...fields },
})

export const isNote =
  (owner: string, id: string | undefined) =>
  (kept: KeptNote): boolean =>
    kept.owner === owner && kept.note.topic_id === id

function mute(state: SessionState, owner: string, { title, terms, noteId }: TopicMark): Patch {
  const { notes, muted } = state.addenda
  const others = muted.filter((other) => other.owner !== owner || other.title !== title)
  return change(state, {
    notes: notes.filter((kept) => !isNote(owner, noteId)(kept)),
    muted: [...others, { owner, title, terms }].slice(-MUTED_KEPT),
  })
}

export const addendaFolds: Folds<AddendaEvents> = {
  addenda_considered(state, { count, violations, usage, at }) {
    const day = at.slice(0, 'YYYY-MM-DD'.length)
    const before = state.addenda.tally?.day === day ? state.addenda.tally : undefined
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
    const notes = changeWhere(state.addenda.notes, isShown, ({ showings }) => ({ showings: showings + 1, shownAt: at }))
    return change(state, { notes })
  },
  addendum_rated(state, { rating, to, topic }) {
    if (rating === 'done' || rating === 'dismissed') return mute(state, to, topic)
    if (rating === 'not_useful') return NO_CHANGE
    return change(state, { notes: changeWhere(state.addenda.notes, isNote(to, topic.noteId), () => ({ showings: 1 })) })
  },
  note_saved(state, { owner, note, messageId }) {
    const others = state.addenda.notes.filter((kept) => !isNote(owner, note.topic_id)(kept))
    return change(state, { notes: [...others, { owner, note, messageId, showings: 0, shownAt: null }] })
  },
  note_closed(state, { owner, noteId }) {
    const title = state.addenda.notes.find(isNote(owner, noteId))?.note.title
    return title === undefined ? NO_CHANGE : mute(state, owner, { title, terms: [], noteId })
  },
}
