import { useState } from 'react'
import type { Session } from 'turnwise/react'
import { useServer, useSessionShelf } from '../app/context.ts'
import { useCompany } from '../session/company.tsx'
import type { Strategy } from '../text/labels.ts'
import type { Attachment } from '../thread/attachments.tsx'
import { isWaiting } from '../thread/timeline.ts'
import { messageOf } from '../ui/refusal.tsx'
import { attach } from './attaching.ts'
import { type Edit, putBack, readDraft, setDraft, setNoteMode, startEditing, useDraft, useNoteMode } from './draft.ts'
import { useOutbox } from './outbox.ts'

export interface ComposerProps {
  session: Session
  onSend(): void
  onAccepted(): void
}

export interface ComposerState {
  text: string
  attachments: Attachment[]
  edit: Edit | undefined
  /** Whether what is in it goes to staff alone. */
  isNote: boolean
  /** Whether it is a message that can steer a live turn. */
  canSteer: boolean
  /** Without one, the running tool or the agent chooses. */
  strategy: Strategy | undefined
  refusal: string | undefined
  type(text: string): void
  toggle(strategy: Strategy): void
  toggleNote(): void
  addFiles(files: File[]): void
  remove(attachment: Attachment): void
  submit(options?: { now: boolean }): void
  /** Says whether there was a message to edit. */
  editLast(): boolean
  cancelEdit(): void
}

export function useComposer({ session, onSend, onAccepted }: ComposerProps): ComposerState {
  const { info } = useServer()
  const { myName, maySteer, isPaused } = useCompany()
  const shelf = useSessionShelf()
  const edit = useDraft({ shelf }, 'edit')
  const isNote = useNoteMode(shelf) && !edit
  const draft = { shelf, isNote }
  const draftText = useDraft(draft, 'text') ?? ''
  const attachments = useDraft(draft, 'attachments') ?? []
  const [chosen, setChosen] = useState<Strategy>()
  const [refusal, setRefusal] = useState<string>()
  const post = useOutbox(session, {
    onAccepted,
    onRefused: (why, { internal }) =>
      setRefusal(isNote && !internal ? `${why} Your message is kept behind this note.` : why),
  })
  const canSteer = session.view?.turns.at(-1)?.state === 'live' && maySteer && !isNote && !isPaused
  if (chosen && !canSteer) setChosen(undefined)

  async function saveEdit({ messageId, text }: Edit): Promise<void> {
    setDraft({ shelf }, 'edit', undefined)
    session.typing(false)
    try {
      await session.edit(messageId, { text })
    } catch (error) {
      putBack(shelf, { text })
      setRefusal(`${messageOf(error)} Your text is kept here.`)
    }
  }

  return {
    text: edit?.text ?? draftText,
    attachments: edit ? [] : attachments,
    edit,
    isNote,
    canSteer,
    strategy: chosen,
    refusal,
    type(text) {
      if (edit) setDraft({ shelf }, 'edit', { ...edit, text })
      else setDraft(draft, 'text', text)
      // Typing keeps batches and undo windows open, and a note holds nothing up.
      if (!isNote) session.typing(text !== '')
    },
    toggleNote() {
      setNoteMode(shelf, !isNote)
      session.typing(false)
    },
    toggle: (strategy) => setChosen(strategy === chosen ? undefined : strategy),
    addFiles(files) {
      setRefusal(undefined)
      attach(draft, files, info.limits).catch((error: unknown) => setRefusal(messageOf(error)))
    },
    remove: (removed) =>
      setDraft(
        draft,
        'attachments',
        attachments.filter((attachment) => attachment !== removed),
      ),
    submit({ now } = { now: false }) {
      setRefusal(undefined)
      if (edit) return void saveEdit(edit)
      const text = readDraft(draft, 'text') ?? ''
      if (text.trim() === '' && attachments.length === 0) {
        const batching = session.view?.messages.findLast(
          ({ state, author }) => state === 'batching' && author === myName,
        )
        if (now && batching && !isNote)
          session.release(batching.id).catch((error: unknown) => setRefusal(messageOf(error)))
        return
      }
      setDraft(draft, 'text', undefined)
      setDraft(draft, 'attachments', undefined)
      post(
        isNote
          ? { text, attachments, internal: true }
          : { text, attachments, now, whileBusy: chosen, reportsTyping: true },
      )
      setChosen(undefined)
      onSend()
    },
    editLast() {
      if (isNote) return false
      const last = session.view?.messages.findLast(
        (message) => message.author === myName && (isWaiting(message) || message.state === 'held'),
      )
      if (last) startEditing(shelf, last)
      return last !== undefined
    },
    cancelEdit() {
      setDraft({ shelf }, 'edit', undefined)
      session.typing(false)
    },
  }
}
