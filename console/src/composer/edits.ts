import { isUndelivered, type MessageView } from 'turnwise/client'
import { type Shelf, useKept, useShelved } from '../app/shelf.ts'
import type { Amendment } from '../outbox/commands.ts'
import type { Company } from '../session/company.tsx'

/** A change to a waiting message. It is kept apart, so that the draft is still there afterwards. */
export interface Edit {
  messageId: string
  text: string
}

/** The edit that the composer shows, and those that were left for another. They come back, the latest first. */
const SHOWN = 'draft/edit'
const PARKED = 'draft/parked'

const withShown = (parked: Edit[] = [], shown?: Edit): Edit[] => (shown ? [...parked, shown] : parked)

const editsOn = (shelf: Shelf): Edit[] => withShown(shelf.load(PARKED), shelf.load(SHOWN))

function setEdits(shelf: Shelf, edits: Edit[]): void {
  shelf.save(PARKED, edits.length > 1 ? edits.slice(0, -1) : undefined)
  shelf.save(SHOWN, edits.at(-1))
}

/** The open edits. The composer shows the last. */
export const useEdits = (shelf: Shelf): Edit[] => withShown(useKept(shelf, PARKED), useKept(shelf, SHOWN))

const editOf = (shelf: Shelf, messageId: string): Edit | undefined =>
  editsOn(shelf).find((edit) => edit.messageId === messageId)

export const useIsEdited = (shelf: Shelf, messageId: string): boolean =>
  useShelved(() => editOf(shelf, messageId) !== undefined)

export const isChangeable = (message: MessageView): boolean => isUndelivered(message) || message.state === 'held'

/** What "Send now" asks for, if it can do anything. Without a message, it is one that is still on its way. */
export function releaseOf(
  message: MessageView | undefined,
  { maySteer, isPaused }: Pick<Company, 'maySteer' | 'isPaused'>,
): Amendment['release'] {
  if (message?.state === 'held') return {}
  if (isPaused) return undefined
  if (message?.state !== 'queued') return {}
  return maySteer ? { whileBusy: 'extend' } : undefined
}

export const setEditText = (shelf: Shelf, edit: Edit, text: string): void => shelf.save(SHOWN, { ...edit, text })

/** Shows the message's edit, which goes on where it was left if it is open already. */
export function startEditing(shelf: Shelf, { id, text = '' }: { id: string; text?: string }): void {
  const others = editsOn(shelf).filter(({ messageId }) => messageId !== id)
  setEdits(shelf, [...others, editOf(shelf, id) ?? { messageId: id, text }])
}

/** Closes the message's edit and gives its text, if it has one. */
export function closeEdit(shelf: Shelf, messageId: string): string | undefined {
  const edit = editOf(shelf, messageId)
  if (edit)
    setEdits(
      shelf,
      editsOn(shelf).filter((other) => other !== edit),
    )
  return edit?.text
}
