import { isUndelivered } from '../../../view/reducers/messages.ts'
import type { Conversation } from '../conversation.ts'

/** Keeps a message from being delivered for as long as the line in the composer is an edit of it. */
export class EditHold {
  readonly #conversation: Conversation
  #held: { sessionId: string; messageId: string; stopRenewing(): void } | undefined

  constructor(conversation: Conversation) {
    this.#conversation = conversation
  }

  /** Call it whenever the line or the session has changed. */
  follow(line: string): void {
    const { client, id: sessionId, snapshot } = this.#conversation
    const number = Number(/^\/edit\s+#(\d+)(?:\s|$)/i.exec(line)?.[1])
    const messageId = snapshot.view?.messages.find((each) => each.number === number && isUndelivered(each))?.id
    const before = this.#held
    if (messageId === before?.messageId) return
    // If this is lost, the hold lapses.
    if (before)
      client
        .follow(before.sessionId)
        .cancelEdit(before.messageId)
        .catch(() => {})
    this.#held = undefined
    if (messageId !== undefined)
      this.#held = { sessionId, messageId, stopRenewing: client.follow(sessionId).holdForEditing(messageId) }
  }

  /** Leaves the hold to the edit that has been entered, or to lapse. */
  leave(): void {
    this.#held?.stopRenewing()
    this.#held = undefined
  }
}
