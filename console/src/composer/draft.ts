import { type Shelf, useKept } from '../app/shelf.ts'
import type { KeptAttachment } from './kept-files.ts'

/** Each part is stored by itself, so that typing doesn't write the others again. */
interface Parts {
  text: string
  attachments: KeptAttachment[]
  /** The start of the draft that came back unsent. */
  returned: { text: string; attachmentCount: number }
}

/** A session has a draft of a message and one of an internal note. Words never pass from one to the other. */
export interface Draft {
  shelf: Shelf
  isNote?: boolean
}

interface Words {
  text?: string
  attachments?: KeptAttachment[]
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
  if (!hasDraft(draft) && readDraft(draft, 'returned')) draft.shelf.save(keyOf(draft, 'returned'), undefined)
}

export const hasDraft = (draft: Draft): boolean =>
  readDraft(draft, 'text') !== undefined || readDraft(draft, 'attachments') !== undefined

export const useNoteMode = (shelf: Shelf): boolean => useKept(shelf, MODE) === 'note'

export const setNoteMode = (shelf: Shelf, isOn: boolean): void => shelf.save(MODE, isOn ? 'note' : undefined)

const lines = (...texts: string[]): string => texts.filter(Boolean).join('\n')

/**
 * Returns words that were not taken to their draft: after those that came back earlier, and before whatever has been
 * typed since. A message doesn't end note mode, since the rest of a note that is being typed would land in it.
 */
export function putBack(shelf: Shelf, { text = '', attachments = [], internal }: Words & { internal?: boolean }): void {
  const draft = { shelf, isNote: internal }
  const whole = readDraft(draft, 'text') ?? ''
  const { text: earlier = '', attachmentCount = 0 } = readDraft(draft, 'returned') ?? {}
  const start = earlier && `${whole}\n`.startsWith(`${earlier}\n`) ? earlier : ''
  const returned = lines(start, text)
  setDraft(draft, 'text', lines(returned, start ? whole.slice(start.length + 1) : whole))
  setDraft(draft, 'attachments', (readDraft(draft, 'attachments') ?? []).toSpliced(attachmentCount, 0, ...attachments))
  setDraft(draft, 'returned', { text: returned, attachmentCount: attachmentCount + attachments.length })
  if (internal) setNoteMode(shelf, true)
}
