import type { Attachment, Message, Relation, Role, Route, StopFinding, Strategy } from '../vocabulary.ts'

/**
 * What the runtime used a message for, in place of delivering it. `internal` is a note among operators, and `take_over`
 * is talk between people while the agent is silent.
 */
export type ControlUse = 'stop' | 'approval' | 'assent' | 'answer' | 'note' | 'internal' | 'take_over'

export interface RelationFinding {
  actionId: string
  relation: Relation
  /** Which judge found it, or why none could. */
  basis: string
}

export interface MessageEvents {
  /** Either `control`, or `batchId` and `dueAt`, is set. */
  message_received: {
    id: string
    number: number
    author: string
    role: Role
    /** Who sent it in the author's name. */
    relayedBy?: string
    /** The channel that it came by. */
    via?: string
    text: string
    attachments?: Attachment[]
    whileBusy?: Strategy
    control?: ControlUse
    batchId?: string
    dueAt?: string
    /** Why it was taken for a stop or a redirect. */
    screening?: { finding: StopFinding; basis: string }
    unscreened?: true
  }
  /** A slow stop judge has read the message. With `control`, it leaves its batch. */
  message_screened: { id: string; finding: StopFinding; basis: string; control?: ControlUse }
  message_edited: { id: string; text: string; by: string }
  /** Somebody is editing the message, so it is not delivered before `lapsesAt`. */
  editing_held: { id: string; lapsesAt: string }
  editing_ended: { id: string }
  message_withdrawn: { id: string; by: string }
  messages_held: { ids: string[] }
  /** Carries the whole message, since a view may begin long after it was held. */
  message_released: { message: Message; role: Role; batchId: string; by: string }
  batch_extended: { batchId: string; dueAt: string }
  batch_closed: { batchId: string }
  /** The batch is a redirect's, and takes in its author's other batches. */
  batch_redirected: { batchId: string; mergedIds: string[] }
  /** Its author chose another strategy for a batch that is still waiting. */
  batch_rechosen: { batchId: string; whileBusy: Strategy }
  batch_routed: { batchId: string; route: Route }
  /** The whole queue in its new order, with the batch that each message is now alone in. */
  queue_reordered: { by: string; places: { id: string; batchId: string }[] }
  batch_judged: { batchId: string; findings: RelationFinding[] }
}

/** An aside holds no action, so a batch is one only if all its messages are. */
export const isAside = (choice: Strategy | null | undefined): boolean => choice === 'queue' || choice === 'parallel'
