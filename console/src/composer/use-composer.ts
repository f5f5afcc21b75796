import { useState } from 'react'
import type { Session } from 'turnwise/react'
import { useServer, useSessionId } from '../app/context.ts'
import type { Strategy } from '../text/labels.ts'
import type { Attachment } from '../thread/attachments.tsx'
import { isWaiting } from '../thread/timeline.ts'
import { messageOf } from '../ui/refusal.tsx'
import { attach } from './attaching.ts'
import { type Edit, putBack, readDraft, setDraft, startEditing, useDraft } from './draft.ts'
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
  isTurnLive: boolean
  /** Without one, the running tool or the agent chooses. */
  strategy: Strategy | undefined
  refusal: string | undefined
  type(text: string): void
  toggle(strategy: Strategy): void
  addFiles(files: File[]): void
  remove(attachment: Attachment): void
  submit(options?: { now: boolean }): void
  /** Says whether there was a message to edit. */
  editLast(): boolean
  cancelEdit(): void
}

export function useComposer({ session, onSend, onAccepted }: ComposerProps): ComposerState {
  const { info } = useServer()
  const id = useSessionId()
  const edit = useDraft(id, 'edit')
  const draftText = useDraft(id, 'text') ?? ''
  const attachments = useDraft(id, 'attachments') ?? []
  const [chosen, setChosen] = useState<Strategy>()
  const [refusal, setRefusal] = useState<string>()
  const post = useOutbox(id, session, { onAccepted, onRefused: setRefusal })
  const isTurnLive = session.view?.turns.at(-1)?.state === 'live'
  if (chosen && !isTurnLive) setChosen(undefined)

  async function saveEdit({ messageId, text }: Edit): Promise<void> {
    setDraft(id, 'edit', undefined)
    session.typing(false)
    try {
      await session.edit(messageId, { text })
    } catch (error) {
      putBack(id, { text })
      setRefusal(`${messageOf(error)} Your text is kept here.`)
    }
  }

  return {
    text: edit?.text ?? draftText,
    attachments: edit ? [] : attachments,
    edit,
    isTurnLive,
    strategy: chosen,
    refusal,
    type(text) {
      if (edit) setDraft(id, 'edit', { ...edit, text })
      else setDraft(id, 'text', text)
      session.typing(text !== '')
    },
    toggle: (strategy) => setChosen(strategy === chosen ? undefined : strategy),
    addFiles(files) {
      setRefusal(undefined)
      attach(id, files, info.limits).catch((error: unknown) => setRefusal(messageOf(error)))
    },
    remove: (removed) =>
      setDraft(
        id,
        'attachments',
        attachments.filter((attachment) => attachment !== removed),
      ),
    submit({ now } = { now: false }) {
      setRefusal(undefined)
      if (edit) return void saveEdit(edit)
      const text = readDraft(id, 'text') ?? ''
      if (text.trim() === '' && attachments.length === 0) {
        const batching = session.view?.messages.findLast(
          ({ state, author }) => state === 'batching' && author === info.person.name,
        )
        if (now && batching) session.release(batching.id).catch((error: unknown) => setRefusal(messageOf(error)))
        return
      }
      setDraft(id, 'text', undefined)
      setDraft(id, 'attachments', undefined)
      post({ text, attachments, now, whileBusy: chosen, reportsTyping: true })
      setChosen(undefined)
      onSend()
    },
    editLast() {
      const last = session.view?.messages.findLast(
        (message) => message.author === info.person.name && (isWaiting(message) || message.state === 'held'),
      )
      if (last) startEditing(id, last)
      return last !== undefined
    },
    cancelEdit() {
      setDraft(id, 'edit', undefined)
      session.typing(false)
    },
  }
}
