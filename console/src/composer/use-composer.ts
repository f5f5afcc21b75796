import { useEffect, useEffectEvent, useState } from 'react'
import { stopMeantBy } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { useServer, useSessionId, useSessionShelf } from '../app/context.ts'
import { commandsOn, type KeptMessage, SETBACK } from '../outbox/commands.ts'
import { useSetback } from '../outbox/setbacks.tsx'
import { useCompany } from '../session/company.tsx'
import type { Strategy } from '../text/labels.ts'
import { messageOf } from '../ui/refusal.tsx'
import { attach, detach } from './attaching.ts'
import { hasDraft, readDraft, setDraft, setNoteMode, useDraft, useNoteMode } from './draft.ts'
import { closeEdit, type Edit, isChangeable, releaseOf, setEditText, startEditing, useEdits } from './edits.ts'
import type { KeptAttachment } from './kept-files.ts'

const EMPTY_EDIT = 'A message needs text. Write some, or cancel the edit and withdraw the message.'
const FILE_IN_EDIT = 'An edit changes only the text, so nothing was attached. Finish it, then add the file.'

export interface ComposerProps {
  session: Session
  unsent: KeptMessage[]
  onSend(): void
}

export interface ComposerState {
  text: string
  attachments: KeptAttachment[]
  /** All that are open. `edit` is the one that it shows. */
  edits: Edit[]
  edit: Edit | undefined
  /** Whether what is in it goes to staff alone. */
  isNote: boolean
  /** Whether it is a message that can steer a live turn. */
  canSteer: boolean
  /** Without one, the running tool or the agent chooses. */
  strategy: Strategy | undefined
  refusal: string | undefined
  dismiss(): void
  type(text: string): void
  toggle(strategy: Strategy): void
  toggleNote(): void
  addFiles(files: File[]): void
  remove(attachment: KeptAttachment): void
  submit(options?: { now: boolean }): void
  /** Says whether there was a message to edit. */
  editLast(): boolean
  cancelEdit(): void
}

export function useComposer({ session, unsent, onSend }: ComposerProps): ComposerState {
  const { info, outbox } = useServer()
  const { myName, maySteer, isPaused } = useCompany()
  const { view } = session
  const sessionId = useSessionId()
  const shelf = useSessionShelf()
  const edits = useEdits(shelf)
  const edit = edits.at(-1)
  const isNote = useNoteMode(shelf) && !edit
  const draft = { shelf, isNote }
  const draftText = useDraft(draft, 'text') ?? ''
  const attachments = useDraft(draft, 'attachments') ?? []
  const [refusal, setRefusal] = useState<string>()
  const setback = useSetback()
  const canSteer = view?.turns.at(-1)?.state === 'live' && maySteer && !isNote && !isPaused

  const batching = view?.messages.findLast(({ state, author }) => state === 'batching' && author === myName)
  const lastUnsent = unsent.findLast(({ internal }) => !internal)
  /** The latest message of the burst that is being written, whose choice stands for the rest of it. */
  const burst = lastUnsent?.now ? undefined : (lastUnsent ?? batching)
  const [chosen, setChosen] = useState<Strategy | 'none'>()
  if (chosen && !canSteer) setChosen(undefined)
  const standing = chosen ?? (canSteer ? burst?.whileBusy : undefined)
  const strategy = standing === 'none' ? undefined : standing

  // A message's arrival ends the typing signal, and one that waited in the outbox arrives after more has been typed.
  const onReceipt = useEffectEvent((id: string, { internal }: KeptMessage) => {
    if (id === sessionId && !internal && !isNote && hasDraft(draft)) session.typing()
  })
  useEffect(() => outbox.onReceipt((id, message) => onReceipt(id, message)), [outbox])

  function dismiss(): void {
    setRefusal(undefined)
    if (setback) shelf.save(SETBACK, undefined)
  }

  function saveEdit({ messageId, text }: Edit, now: boolean): void {
    const message = view?.messages.find(({ id }) => id === messageId)
    const { attachments = [] } = message ?? unsent.find(({ id }) => id === messageId) ?? {}
    if (text.trim() === '' && attachments.length === 0) {
      setRefusal(EMPTY_EDIT)
      return
    }
    const release = now ? releaseOf(message, { maySteer, isPaused }) : undefined
    outbox.amend(sessionId, { messageId, text, release })
    closeEdit(shelf, messageId)
  }

  function send(now: boolean): void {
    const text = readDraft(draft, 'text') ?? ''
    const attachments = readDraft(draft, 'attachments') ?? []
    if (text.trim() === '' && attachments.length === 0) {
      if (now && burst && !isNote) outbox.amend(sessionId, { messageId: burst.id, release: {} })
      return
    }
    const how = isNote ? { internal: true } : { now, whileBusy: strategy, reportsTyping: true }
    const message = { text, attachments, ...how }
    setDraft(draft, 'text', undefined)
    setDraft(draft, 'attachments', undefined)
    outbox.send(sessionId, message, { stop: stopMeantBy(message, view), isOpening: !view })
    setChosen(undefined)
    onSend()
  }

  return {
    text: edit?.text ?? draftText,
    attachments: edit ? [] : attachments,
    edits,
    edit,
    isNote,
    canSteer,
    strategy,
    refusal:
      refusal ??
      (isNote && setback?.returnedMessage ? `${setback.why} Your message is kept behind this note.` : setback?.why),
    dismiss,
    type(text) {
      if (edit) setEditText(shelf, edit, text)
      else setDraft(draft, 'text', text)
      // Typing keeps batches and undo windows open, and a note holds nothing up. Erasing is typing too.
      if (!isNote) session.typing()
    },
    toggleNote: () => setNoteMode(shelf, !isNote),
    toggle: (toggled) => setChosen(toggled === strategy ? 'none' : toggled),
    addFiles(files) {
      if (edit) return setRefusal(FILE_IN_EDIT)
      setRefusal(undefined)
      if (!isNote) session.typing()
      attach(draft, files, info.limits).catch((error: unknown) => setRefusal(messageOf(error)))
    },
    remove: (attachment) => detach(draft, attachment),
    submit({ now } = { now: false }) {
      dismiss()
      if (edit) saveEdit(edit, now)
      else send(now)
    },
    editLast() {
      if (isNote) return false
      const last = lastUnsent ?? view?.messages.findLast((each) => each.author === myName && isChangeable(each))
      // What was sent to go at once cannot be held in time.
      if (!last || lastUnsent?.now) return false
      const saving = commandsOn(shelf).findLast(
        ({ amendment }) => amendment?.messageId === last.id && amendment.text !== undefined,
      )
      startEditing(shelf, { id: last.id, text: saving?.amendment?.text ?? last.text })
      return true
    },
    cancelEdit() {
      if (!edit) return
      setRefusal(undefined)
      outbox.amend(sessionId, { messageId: edit.messageId })
      closeEdit(shelf, edit.messageId)
    },
  }
}
