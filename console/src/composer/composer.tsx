import { ArrowUp, Check, LoaderCircle, Paperclip, Pencil } from 'lucide-react'
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react'
import type { SessionView } from 'turnwise/client'
import { CHOICE_MOD, hasChoiceMod, hasMod, isComposing, isTouch, useStrayTyping } from '../app/keys.ts'
import { isClosed } from '../session/toolbar.tsx'
import { STRATEGIES } from '../text/labels.ts'
import { Attachments } from '../thread/attachments.tsx'
import { Button } from '../ui/button.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useFileDrop } from './attaching.ts'
import { type ComposerProps, type ComposerState, useComposer } from './use-composer.ts'

const PLACEHOLDERS: Record<SessionView['status'], string> = {
  idle: 'Write a message…',
  working: 'Add to it, correct it, or say stop…',
  awaiting_command: 'Decide above, or say what to do instead…',
  awaiting_operator: 'Reply to pick it back up…',
  stopped: 'Write a message to go on…',
  concluded: 'This session is concluded.',
  ended: 'This session has ended.',
}

function onKeyDown(event: KeyboardEvent, composer: ComposerState): void {
  if (isComposing(event)) {
    // Safari would break the line with the Enter that only ended the composition.
    if (event.key === 'Enter' && !event.nativeEvent.isComposing) event.preventDefault()
    return
  }
  const choice = hasChoiceMod(event) && STRATEGIES.find((_, index) => event.code === `Digit${index + 1}`)
  if (event.key === 'Enter' && !event.shiftKey && (hasMod(event) || !isTouch())) composer.submit({ now: hasMod(event) })
  else if (choice && composer.isTurnLive) composer.toggle(choice.strategy)
  else if (event.key === 'Escape' && composer.edit) composer.cancelEdit()
  else if (!(event.key === 'ArrowUp' && composer.text === '' && !composer.edit && composer.editLast())) return
  event.preventDefault()
}

export function Composer(props: ComposerProps): ReactNode {
  const { view, connection, typing } = props.session
  const composer = useComposer(props)
  const { text, attachments, edit } = composer
  const input = useRef<HTMLTextAreaElement>(null)
  const picker = useRef<HTMLInputElement>(null)
  const isDropping = useFileDrop(composer.addFiles)
  const isShut = view !== null && isClosed(view)
  const editedId = edit?.messageId

  useEffect(() => {
    const element = input.current
    if (!element || (isTouch() && !editedId)) return
    element.focus()
    element.setSelectionRange(element.value.length, element.value.length)
    // A batch would otherwise close while its message is being read over.
    if (editedId) typing(true)
  }, [editedId, typing])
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
      <Refusal>{composer.refusal}</Refusal>
      <div className="composer" data-dropping={isDropping || undefined} data-shut={isShut || undefined}>
        {edit && (
          <div className="sub-block editing">
            <Pencil />
            Editing #{edit.number}
            <Button isSmall onClick={composer.cancelEdit}>
              Cancel
            </Button>
          </div>
        )}
        <Attachments attachments={attachments} onRemove={composer.remove} />
        <div className="growing" data-text={text}>
          <textarea
            ref={input}
            rows={1}
            dir="auto"
            aria-label="Message"
            placeholder={isDropping ? 'Drop to attach' : PLACEHOLDERS[view?.status ?? 'idle']}
            readOnly={isShut && text === ''}
            value={text}
            onChange={(event) => composer.type(event.target.value)}
            onKeyDown={(event) => onKeyDown(event, composer)}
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
          {composer.isTurnLive && !edit && (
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
            icon={edit ? Check : ArrowUp}
            label={edit ? 'Save edit' : 'Send'}
            disabled={!edit && text.trim() === '' && attachments.length === 0}
            onClick={refocusing(composer.submit)}
          />
        </div>
      </div>
    </div>
  )
}
