import type { MessageView, UnsentMessage } from 'turnwise/client'
import { load, save, sessionKey, useStored } from '../app/storage.ts'
import type { Attachment } from '../thread/attachments.tsx'

/** A change to a waiting message. It is kept apart, so that the draft is still there afterwards. */
export interface Edit {
  messageId: string
  number: number
  text: string
}

/** What is in a session's composer. Each part is stored by itself, so that typing doesn't write the attachments again. */
interface Draft {
  text: string
  attachments: Attachment[]
  edit: Edit
}

const keyOf = (sessionId: string, part: keyof Draft): string => sessionKey(sessionId, `draft/${part}`)

export const useDraft = <Part extends keyof Draft>(sessionId: string, part: Part): Draft[Part] | undefined =>
  useStored(keyOf(sessionId, part))

export const readDraft = <Part extends keyof Draft>(sessionId: string, part: Part): Draft[Part] | undefined =>
  load(keyOf(sessionId, part))

export function setDraft<Part extends keyof Draft>(
  sessionId: string,
  part: Part,
  value: Draft[Part] | undefined,
): void {
  const isEmpty = value === '' || (Array.isArray(value) && value.length === 0)
  save(keyOf(sessionId, part), isEmpty ? undefined : value)
}

export function startEditing(sessionId: string, { id, number, text }: MessageView): void {
  setDraft(sessionId, 'edit', { messageId: id, number, text })
}

/** Returns words that were not taken to the composer, beside whatever has been typed since. */
export function putBack(sessionId: string, { text, attachments = [] }: Omit<UnsentMessage, 'id'>): void {
  setDraft(sessionId, 'text', [text, readDraft(sessionId, 'text')].filter(Boolean).join('\n'))
  setDraft(sessionId, 'attachments', [...attachments, ...(readDraft(sessionId, 'attachments') ?? [])])
}
