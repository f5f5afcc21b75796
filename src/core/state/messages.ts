import type { Message, Role, Route, Strategy } from '../vocabulary.ts'

export interface Batch {
  id: string
  author: string
  role: Role
  messages: Message[]
  /** The earliest event that a view needs in order to show this batch. */
  sinceSeq: number
  openedMs: number
  /** When the window after the last message ends. Typing may put `dueMs` later. */
  quietMs: number
  dueMs: number
  open: boolean
  /** The strategy that its messages asked for. */
  whileBusy: Strategy | null
  route: Route | null
  /** No turn starts while a redirect's batch is open. */
  redirect: boolean
  /** Messages that a slow stop judge is still reading. */
  unscreened: string[]
  /** While any of its messages is being edited, it is not delivered. */
  editing: Editing[]
  /** Actions that this batch was judged not to change. */
  cleared: string[]
  /** Counts changes to the messages, so that a finding about older text is ignored. */
  revision: number
}

export interface Editing {
  id: string
  sinceMs: number
  untilMs: number
}

export interface HeldMessage {
  message: Message
  role: Role
  seq: number
}

export interface StopMark {
  author?: string
  sentMs: number
  unsentIds: string[]
}
