import { type ReactNode, useEffect, useId, useRef, useState } from 'react'
import type { Client } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { hrefOf } from '../app/route.ts'
import { Button } from '../ui/button.tsx'
import { Form, focusOnMount } from '../ui/form.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { Moment } from '../ui/time.tsx'

const LONGEST_TEXT = 500

interface MemoryRowProps {
  memory: Awaited<ReturnType<Client['memories']>>[number]
  onChanged(text: string, how: 'Corrected' | 'Erased'): void
}

export function MemoryRow({ memory: { id, kind, text, at, sessionId }, onChanged }: MemoryRowProps): ReactNode {
  const { client, info } = useServer()
  const command = useCommand()
  const textId = useId()
  const [form, setForm] = useState<'correct' | 'erase'>()
  const [typed, setTyped] = useState('')
  const [closed, setClosed] = useState<typeof form>()
  const buttons = { correct: useRef<HTMLButtonElement>(null), erase: useRef<HTMLButtonElement>(null) }
  const opener = closed && !form ? buttons[closed] : undefined
  useEffect(() => opener?.current?.focus(), [opener])

  function close(): void {
    setClosed(form)
    setForm(undefined)
    command.dismiss()
  }

  async function correct(): Promise<void> {
    const corrected = typed.trim()
    if (corrected === '') throw new Error('It cannot be empty. To be rid of it, cancel and choose Erase.')
    if (corrected.length > LONGEST_TEXT)
      throw new Error(`It can have ${LONGEST_TEXT} characters at most, and this has ${corrected.length}.`)
    await client.correctMemory(id, { text: corrected })
    close()
    onChanged(corrected, 'Corrected')
  }

  const erase = (): Promise<void> => client.eraseMemory(id).then(() => onChanged(text, 'Erased'))

  if (form) {
    const isErasing = form === 'erase'
    return (
      <li>
        <Form
          className="stack"
          onSubmit={() => command.run(isErasing ? erase : correct)}
          onEscape={close}
          // In a dialog, Escape would close that too.
          onKeyDownCapture={(event) => event.key === 'Escape' && event.preventDefault()}
        >
          {isErasing ? (
            <div id={textId}>
              <p dir="auto">{text}</p>
              <small>Erase this for good? The message that it was learned from stays in its session.</small>
            </div>
          ) : (
            <textarea
              ref={focusOnMount}
              aria-label="Corrected text"
              dir="auto"
              rows={2}
              value={typed}
              onChange={(event) => {
                setTyped(event.target.value)
                command.dismiss()
              }}
            />
          )}
          <Refusal>{command.refusal}</Refusal>
          <div className="buttons">
            <Button type="submit" tone={isErasing ? 'danger' : 'primary'} isBusy={command.isBusy}>
              {isErasing ? 'Erase for good' : 'Save'}
            </Button>
            <Button
              ref={isErasing ? focusOnMount : undefined}
              aria-describedby={isErasing ? textId : undefined}
              onClick={close}
            >
              Cancel
            </Button>
          </div>
        </Form>
      </li>
    )
  }

  return (
    <li>
      <div>
        <p id={textId} className="plain" dir="auto">
          {text}
        </p>
        <small className="facts">
          {kind === 'note' && <span>Note</span>}
          <Moment at={at} />
          {info.sessionId === undefined && (
            <span>
              <a href={hrefOf({ page: 'session', id: sessionId })}>where it was learned</a>
            </span>
          )}
        </small>
      </div>
      <Button
        ref={buttons.correct}
        aria-describedby={textId}
        onClick={() => {
          setTyped(text)
          setForm('correct')
        }}
      >
        Correct
      </Button>
      <Button ref={buttons.erase} aria-describedby={textId} onClick={() => setForm('erase')}>
        Erase
      </Button>
    </li>
  )
}
