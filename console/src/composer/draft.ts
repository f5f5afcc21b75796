import type { MessageView, UnsentMessage } from 'turnwise/client'
import { type Shelf, useKept } from '../app/shelf.ts'
import type { Attachment } from '../thread/attachments.tsx'

/** A change to a waiting message. It is kept apart, so that the draft is still there afterwards. */
export interface Edit {
  messageId: string
  number: number
  text: string
}

/** Each part is stored by itself, so that typing doesn't write the attachments again. */
interface Parts {
  text: string
  attachments: Attachment[]
  edit: Edit
}

/** A session has a draft of a message and one of an internal note. Words never pass from one to the other. */
export interface Draft {
  shelf: Shelf
  isNote?: boolean
}

const MODE = 'mode'

const keyOf = ({ isNote }: Draft, part: keyof Parts): string => `${isNote ? 'note' : 'draft'}/${part}`

export const useDraft = <Part extends keyof Parts>(draft: Draft, part: Part): Parts[Part] | undefined =>
  useKept(draft.shelf, keyOf(draft, part))

export const readDraft = <Part extends keyof Parts>(draft: Draft, part: Part): Parts[Part] | undefined =>
  draft.shelf.load(keyOf(draft, part))

export function setDraft<Part extends keyof Parts>(draft: Draft, part: Part, value: Parts[Part] | undefined): void {
  const isEmpty = value === '' || (Array.isArray(value) && value.length === 0)
  draft.shelf.save(keyOf(draft, part), isEmpty ? undefined : value)
}

export const useNoteMode = (shelf: Shelf): boolean => useKept(shelf, MODE) === 'note'

export const setNoteMode = (shelf: Shelf, isOn: boolean): void => shelf.save(MODE, isOn ? 'note' : undefined)

export function startEditing(shelf: Shelf, { id, number, text }: MessageView): void {
  setDraft({ shelf }, 'edit', { messageId: id, number, text })
}

/**
 * Returns words that were not taken to their draft, beside whatever has been typed since. A message doesn't end note
 * mode, since the rest of a note that is being typed would land in it.
 */
export function putBack(shelf: Shelf, { text, attachments = [], internal }: Omit<UnsentMessage, 'id'>): void {
  const draft = { shelf, isNote: internal }
  setDraft(draft, 'text', [text, readDraft(draft, 'text')].filter(Boolean).join('\n'))
  setDraft(draft, 'attachments', [...attachments, ...(readDraft(draft, 'attachments') ?? [])])
  if (internal) setNoteMode(shelf, true)
}
