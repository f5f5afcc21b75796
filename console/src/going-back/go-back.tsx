import { GitBranch } from 'lucide-react'
import { type ReactNode, useEffect, useId, useRef, useState } from 'react'
import { hasCode, isInTurn, type MessageView, messagesOfTurn, type SessionView, type TurnView } from 'turnwise/client'
import { useServer, useSessionShelf } from '../app/context.ts'
import { navigate } from '../app/route.ts'
import { useKept } from '../app/shelf.ts'
import type { Attachment } from '../composer/kept-files.ts'
import { useCompany } from '../session/company.tsx'
import { useView } from '../session/view-context.ts'
import { formatCount } from '../text/format.ts'
import { Attachments } from '../thread/attachments.tsx'
import { Button } from '../ui/button.tsx'
import { CommandDialog } from '../ui/dialog.tsx'
import { type Carried, sendInFork, withContents } from './carrying.ts'
import { type Previewing, RestorePreview, StillAtWork, usePreview } from './restore-preview.tsx'

const TITLE = 'Edit and go on from here'

export function GoBack({ message }: { message: MessageView }): ReactNode {
  const { may } = useServer()
  const [isOpen, setOpen] = useState(false)
  if (!may('fork') || !isInTurn(message)) return null
  return (
    <>
      <Button className="go-back" isSmall icon={GitBranch} label={TITLE} onClick={() => setOpen(true)} />
      {isOpen && <InView message={message} onClose={() => setOpen(false)} />}
    </>
  )
}

interface GoBackProps {
  message: MessageView
  onClose(): void
}

function InView(props: GoBackProps): ReactNode {
  const view = useView()
  const turn = view?.turns.find(({ id }) => id === props.message.turnId)
  return view && turn && <GoBackDialog {...props} view={view} turn={turn} />
}

/** A fork starts before a whole turn, so every message of that turn is here to be sent again. */
function GoBackDialog({
  view,
  turn,
  message,
  onClose,
}: GoBackProps & { view: SessionView; turn: TurnView }): ReactNode {
  const server = useServer()
  const shelf = useSessionShelf()
  // What is typed outlasts the dialog, as a draft does.
  const editsKey = `going-back/${turn.id}`
  const edits = useKept<Record<string, string>>(shelf, editsKey)
  const [remaining, setRemaining] = useState<Record<number, Attachment[]>>({})
  const [restores, setRestores] = useState(false)
  const preview = usePreview(view, turn.number)
  const originals = messagesOfTurn(view, turn.id)
  const edited = ({ id, number, text, attachments }: MessageView): Carried => ({
    id,
    text: edits?.[number] ?? text,
    attachments: remaining[number] ?? attachments,
  })

  async function goOn(): Promise<void> {
    const wanted = originals.map(edited).filter(({ text, attachments }) => text.trim() !== '' || attachments.length > 0)
    const messages = await withContents(server, view.id, wanted)
    const open = (restoreFiles?: string): Promise<SessionView> =>
      server.client.fork(view.id, { beforeTurn: turn.number, restoreFiles })
    const fork = await (restores ? preview.withToken(open) : open())
    await sendInFork(server, fork.id, messages)
    shelf.save(editsKey, undefined)
    navigate({ page: 'session', id: fork.id })
  }

  const hasChangedFiles = view.turns.some(({ number, changed }) => number >= turn.number && changed)
  return (
    <CommandDialog title={TITLE} verb={restores ? 'Restore and go on' : 'Go on'} onConfirm={goOn} onClose={onClose}>
      <p className="muted going-back">
        A new session opens with all that came before this turn, and this one stays as it is.{' '}
        {originals.length > 1 && 'All messages of the turn are sent again, except those that you empty. '}
        That does not undo what the agent has done since.
      </p>
      {originals.map((original) => (
        <MessageField
          key={original.id}
          original={original}
          edited={edited(original)}
          isChosen={original.id === message.id}
          onType={(text) => shelf.save(editsKey, { ...edits, [original.number]: text })}
          onAttachments={(attachments) => setRemaining({ ...remaining, [original.number]: attachments })}
        />
      ))}
      {(restores || isWorthOffering(preview, hasChangedFiles)) && (
        <div className="stack restoring">
          <div className="choices">
            <label>
              <input type="checkbox" checked={restores} onChange={(event) => setRestores(event.target.checked)} />
              <span>
                Put the files back as they were
                <small>
                  {preview.value && `That changes ${formatCount(preview.value.total, 'file')}, as shown below. `}
                  It takes back your own edits too, and can be undone.
                </small>
              </span>
            </label>
          </div>
          <RestorePreview preview={preview} />
        </div>
      )}
      <StillAtWork view={view}>
        {restores
          ? 'The agent is still at work here, and no files can be restored until it has stopped.'
          : 'The agent is still at work here, and will go on unless you stop it.'}
      </StillAtWork>
    </CommandDialog>
  )
}

/** A server that keeps no checkpoints refuses the preview, which is news only if it once kept some. */
function isWorthOffering({ value, error }: Previewing, hasChangedFiles: boolean): boolean {
  if (value) return value.total + value.skippedTotal > 0
  return hasChangedFiles || (error !== undefined && !hasCode(error, 'wrong_state'))
}

interface MessageFieldProps {
  original: MessageView
  edited: Carried
  /** Whether it is the one that the person came from. */
  isChosen: boolean
  onType(text: string): void
  onAttachments(attachments: Attachment[]): void
}

function MessageField({ original, edited, isChosen, onType, onAttachments }: MessageFieldProps): ReactNode {
  const { myName } = useCompany()
  const fieldId = useId()
  const field = useRef<HTMLTextAreaElement>(null)
  const { id, text, attachments } = edited
  // An effect, since a dialog takes no focus until it is shown.
  useEffect(() => {
    if (!isChosen) return
    field.current?.focus()
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length)
  }, [isChosen])

  function remove(removed: Attachment): void {
    onAttachments(attachments.filter((attachment) => attachment !== removed))
    field.current?.focus()
  }

  return (
    <div className="field carried">
      <label htmlFor={fieldId}>
        Message #{original.number}
        {original.author !== myName && (
          <small>
            {' '}
            from <bdi>{original.author}</bdi>, to be sent as yours
          </small>
        )}
      </label>
      <textarea id={fieldId} ref={field} dir="auto" value={text} onChange={(event) => onType(event.target.value)} />
      <Attachments key={attachments.length} attachments={attachments} messageId={id} onRemove={remove} />
    </div>
  )
}
