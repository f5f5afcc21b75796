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
