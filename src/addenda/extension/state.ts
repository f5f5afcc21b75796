import { statePart } from '../../core/state/index.ts'
import type { Note } from './vocabulary.ts'

export interface KeptNote {
  owner: string
  note: Note
  messageId: string
  /** How often it was shown since its owner last reacted, and when last. */
  showings: number
  shownAt: string | null
}

/** The replies of one UTC day. */
export interface DayCounts {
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
  tally: DayCounts | null
}

export const addendaState = statePart<AddendaState>('addenda', { enabled: null, notes: [], muted: [], tally: null })

export const isNote =
  (owner: string, id: string | undefined) =>
  (kept: KeptNote): boolean =>
    kept.owner === owner && kept.note.topic_id === id
