import type { Card, Posted } from '../channel.ts'

export const SENDS = 'sends'

/**
 * What is known of one post. With no such note it has not been tried, or was surely refused. Without `posted` it may
 * have gone out.
 */
export interface Send {
  /** When it was first handed to the service. */
  sinceMs: number
  /** Until it is confirmed: what was handed over. */
  text?: string
  card?: Card
  posted?: Posted
  /** A hash of the text that it shows, if that is sure. */
  shows?: string
}

/** What is known of an entry's posts. It is a record of its own, since a draft hands it on to its reply. */
export interface Sends {
  posts: Record<string, Send>
  /** How much of its step's text a draft has shown. */
  draftChars?: number
}

/** What the sending server remembers of an entry between its attempts. */
export interface EntryCache {
  /** It is ahead of the store if that failed, so a confirmation is lost only with the process. */
  sends?: Sends
  /** The posts of the text that was last formatted. */
  formatted?: { text: string; parts: string[] }
  /** A live step's text, as far as the log has been read. */
  draft?: { seq: number; text: string }
  /** In elapsed time: when a turn was first seen at work, and when its typing sign was last shown. */
  workingSinceMs?: number
  typedMs?: number
  /** For a redraw: the channels that had its cards when it first fell due. */
  cardChannels?: string[]
}
