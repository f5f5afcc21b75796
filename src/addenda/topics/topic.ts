import type { AddendumSource, KeptNote } from '../../core/events/addenda.ts'
import type { Opening } from '../language/openings.ts'
import type { Utterance } from '../language/read.ts'

/** A point in a conversation. People count distance both ways: in turns and in time. */
export interface Moment {
  turn: number
  atMs: number
}

export interface Mention extends Moment {
  by: Utterance['by']
  source: AddendumSource
  emotion: number
  /** How surely it leaves its topic open. */
  weight: number
  /** Whether its message also asked for something, which the next turns are then likely to be about. */
  asks?: boolean
}

export interface Topic extends Opening {
  /** The mention that says best what is open. */
  lead: Mention
  /** The latest ones, one for each turn at most. */
  mentions: Mention[]
  /** The base forms of the words that the person has used of it. */
  content: string[]
  /** When either side last spoke of it. */
  touched: Moment
  isDone: boolean
  /** How often it was shown since the person last reacted. */
  showings: number
  shown?: Moment
  kept?: KeptNote
}
