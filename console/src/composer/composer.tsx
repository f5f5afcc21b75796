import { ArrowUp, Check, LoaderCircle, Lock, MessageCircleQuestion, Paperclip, Pencil } from 'lucide-react'
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react'
import type { SessionView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { CHOICE_MOD, hasChoiceMod, hasMod, isComposing, isTouch, useStrayTyping } from '../app/keys.ts'
import { useCompany } from '../session/company.tsx'
import { Floor } from '../session/floor.tsx'
import { PauseBanner } from '../session/pause.tsx'
import { isClosed } from '../session/toolbar.tsx'
import { STRATEGIES } from '../text/labels.ts'
import { Attachments } from '../thread/attachments.tsx'
import { Button } from '../ui/button.tsx'
import { RefusalStrip } from '../ui/refusal.tsx'
import { useFileDrop } from './attaching.ts'
import { EditKeeper } from './edit-keeper.tsx'
import { COMPOSER_ID } from './focus.ts'
import { READERS_ID, Readers } from './readers.tsx'
import { type ComposerProps, type ComposerState, useComposer } from './use-composer.ts'

const PLACEHOLDERS: Record<SessionView['status'], string> = {
  idle: 'Write a message…',
  working: 'Add to it, correct it, or say stop…',
  awaiting_command: 'Decide above, or say what to do instead…',
  awaiting_operator: 'Reply to pick it back up…',
  taken_over: 'Write as yourself…',
  paused: 'Messages are kept meanwhile…',
  stopped: 'Write a message to go on…',
  concluded: 'This session is concluded.',
  ended: 'This session has ended.',
}

const FOR_PARTICIPANTS: Partial<typeof PLACEHOLDERS> = {
  awaiting_command: 'You can write while you wait…',
  awaiting_operator: 'Write a message…',
  taken_over: 'Write a message…',
}

function onKeyDown(event: KeyboardEvent, composer: ComposerState, offersNote: boolean): void {
  if (isComposing(event)) {
    // Safari would break the line with the Enter that only ended the composition.
    if (event.key === 'Enter' && !event.nativeEvent.isComposing) event.preventDefault()
    return
  }
  const choice = hasChoiceMod(event) && STRATEGIES.find((_, index) => event.code === `Digit${index + 1}`)
  if (event.key === 'Enter' && !event.shiftKey && (hasMod(event) || !isTouch())) composer.submit({ now: hasMod(event) })
  else if (choice && composer.canSteer) composer.toggle(choice.strategy)
  else if (offersNote && hasChoiceMod(event) && event.code === 'KeyN') composer.toggleNote()
  else if (event.key === 'Escape' && composer.edit) composer.cancelEdit()
  else if (!(event.key === 'ArrowUp' && composer.text === '' && !composer.edit && composer.editLast())) return
  event.preventDefault()
}

export function Composer(props: ComposerProps): ReactNode {
  const { view, connection } = props.session
  const composer = useComposer(props)
  const { may, isStaff } = useServer()
  const { text, attachments, edit, isNote } = composer
  const input = useRef<HTMLTextAreaElement>(null)
  const picker = useRef<HTMLInputElement>(null)
  const isDropping = useFileDrop(composer.addFiles)
  // A closed session still takes notes.
  const isShut = view !== null && isClosed(view) && !isNote
  const offersNote = may('write_internal') && view !== null && !edit
  // Somebody who works alone with the agent has little use for notes, so there the switch is only an icon.
  const namesNote = useCompany().isShared || isNote
  const status = view?.status ?? 'idle'
  const placeholder = isNote
    ? 'Write a note for staff…'
    : (!isStaff && FOR_PARTICIPANTS[status]) || PLACEHOLDERS[status]
  const editedId = edit?.messageId
  const editedNumber = view?.messages.find(({ id }) => id === editedId)?.number

  // biome-ignore lint/correctness/useExhaustiveDependencies: the other mode has another field.
  useEffect(() => {
    const element = input.current
    if (!element || (isTouch() && !editedId)) return
    element.focus()
    element.setSelectionRange(element.value.length, element.value.length)
  }, [editedId, isNote])
  useStrayTyping(input)

  function onPaste(event: ClipboardEvent): void {
    const { files, types } = event.clipboardData
    // Office programs put a picture of the copied text beside it.
    if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return
    event.preventDefault()
    composer.addFiles([...files])
  }

  /** A click on the composer's own buttons leaves the caret where the person goes on typing. */
  const refocusing = (act: () => void) => (): void => {
    act()
    input.current?.focus()
  }

  return (
    <div className="column composer-frame">
      {connection === 'reconnecting' && (
        <p className="reconnecting" role="status">
          <LoaderCircle className="spinning" />
          Reconnecting… What you send is kept until the server is back.
        </p>
      )}
      {view && !isClosed(view) && <PauseBanner view={view} />}
      {view && !isClosed(view) && <Floor view={view} />}
      <RefusalStrip onDismiss={refocusing(composer.dismiss)}>{composer.refusal}</RefusalStrip>
      {composer.edits.map(({ messageId }) => (
        <EditKeeper key={messageId} session={props.session} messageId={messageId} />
      ))}
      <div
        className="composer"
        data-note={isNote || undefined}
        data-dropping={isDropping || undefined}
        data-shut={isShut || undefined}
      >
        {view && isStaff && <Readers view={view} isNote={isNote} />}
        {view && !isNote && !edit && <WaitingScript view={view} />}
        {edit && (
          <div className="sub-block editing">
            <Pencil />
            Editing {editedNumber ? `#${editedNumber}` : 'your last message'}
            <Button isSmall onClick={composer.cancelEdit}>
              Cancel
            </Button>
          </div>
        )}
        <Attachments attachments={attachments} onRemove={composer.remove} />
        <div className="growing" data-text={text}>
          <textarea
            // A field of its own, so that Undo cannot bring a note's words into a message.
            key={isNote ? 'note' : 'message'}
            ref={input}
            id={COMPOSER_ID}
            rows={1}
            dir="auto"
            aria-label={isNote ? 'Internal note' : 'Message'}
            aria-describedby={READERS_ID}
            placeholder={isDropping ? 'Drop to attach' : placeholder}
            readOnly={isShut && text === ''}
            value={text}
            onChange={(event) => composer.type(event.target.value)}
            onKeyDown={(event) => onKeyDown(event, composer, offersNote)}
            onPaste={onPaste}
          />
        </div>
        <div className="composer-bar">
          <Button
            icon={Paperclip}
            label="Attach files"
            disabled={isShut || edit !== undefined}
            onClick={() => picker.current?.click()}
          />
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              composer.addFiles([...(target.files ?? [])])
              target.value = ''
            }}
          />
          {offersNote && (
            <Button
              className="note-switch"
              isSmall={namesNote}
              label={namesNote ? undefined : 'Internal note'}
              icon={Lock}
              title={`Internal note, for staff alone (${CHOICE_MOD}+N)`}
              aria-pressed={isNote}
              onClick={composer.toggleNote}
            >
              {namesNote && 'Internal note'}
            </Button>
          )}
          {composer.canSteer && !edit && (
            <fieldset className="strategies" aria-label="While the agent is busy">
              {STRATEGIES.map(({ strategy, label, meaning }, index) => (
                <Button
                  key={strategy}
                  isSmall
                  title={`${meaning} (${CHOICE_MOD}+${index + 1})`}
                  aria-pressed={strategy === composer.strategy}
                  onClick={refocusing(() => composer.toggle(strategy))}
                >
                  {label}
                </Button>
              ))}
            </fieldset>
          )}
          <Button
            className="send"
            tone="primary"
            icon={edit || isNote ? Check : ArrowUp}
            label={edit ? 'Save edit' : isNote ? 'Save note' : 'Send'}
            disabled={!edit && text.trim() === '' && attachments.length === 0}
            onClick={refocusing(composer.submit)}
          />
        </div>
      </div>
    </div>
  )
}

/** Says what a message does while a script waits for an answer, since most words would go past it to the agent. */
function WaitingScript({ view }: { view: SessionView }): ReactNode {
  const question = view.questions.find(({ asker, state }) => asker !== undefined && state === 'open')
  if (!question) return null
  return (
    <div className="sub-block readers" role="note">
      <MessageCircleQuestion />
      <span>
        The script is still waiting for an answer.{' '}
        {question.options.length === 0
          ? 'The text that you send here is that answer.'
          : "Send an option's letter, or use the card. Other words go to the agent, and don't answer it."}
      </span>
    </div>
  )
}
