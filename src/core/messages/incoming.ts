import type { Attachment, Person, StopFinding, Strategy } from '../vocabulary.ts'

export interface Pace {
  now?: boolean
  reportsTyping?: boolean
  /** The window that the pause judge picked. */
  windowMs?: number
  whileBusy?: Strategy
}

export interface Incoming extends Pace {
  id: string
  by: Person
  /** Set if the first operator relays it for somebody of this name. */
  author?: string
  /** The channel that it came by, and where in that. */
  via?: string
  thread?: string
  /** A note for operators, which neither participants nor the agent get. */
  internal?: boolean
  text: string
  attachments: Attachment[]
  /** When it was written, if it was heard only later. */
  sentMs?: number
  /** Whether it was written before the store was restored from a backup. */
  predatesRestore?: boolean
  /** What the stop judge found. With `pending` the message is accepted now and screened afterwards. */
  finding: StopFinding | 'pending'
  /** What the finding rests on. */
  basis?: string
  /** Set if a plugin has obeyed it outside the log: what its author is told. */
  pluginReply?: string
}
