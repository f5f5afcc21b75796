import { X } from 'lucide-react'
import { type ReactNode, type RefObject, useEffect, useId, useLayoutEffect, useRef } from 'react'
import { createPortal } from 'react-dom'
import { Button } from './button.tsx'
import { Form } from './form.tsx'
import { Refusal, useCommand } from './refusal.tsx'

interface DialogProps {
  title: string
  onClose(): void
  children: ReactNode
}

export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  useLayoutEffect(() => {
    const element = dialog.current
    element?.showModal()
    // Closing it before it leaves the page gives the focus back to what opened it.
    return () => element?.close()
  }, [])
  // Outside its opener, which may be hidden, as the sidebar is on a narrow screen.
  return createPortal(
    <dialog ref={dialog} className="dialog" aria-labelledby={titleId} onCancel={onClose}>
      <h2 id={titleId}>{title}</h2>
      {children}
      <Button className="dialog-close" icon={X} label="Close" onClick={onClose} />
    </dialog>,
    document.body,
  )
}

interface CommandDialogProps extends DialogProps {
  verb: string
  isDestructive?: boolean
  /** For a command whose result takes the dialog's place. */
  staysOpen?: boolean
  onConfirm(): Promise<unknown>
}

/** A dialog that gives one command, and stays open with the reason if that is refused. */
export function CommandDialog({
  verb,
  isDestructive,
  staysOpen,
  onConfirm,
  children,
  ...dialog
}: CommandDialogProps): ReactNode {
  const command = useCommand()
  return (
    <Dialog {...dialog}>
      <Form className="stack" onSubmit={async () => (await command.run(onConfirm)) && !staysOpen && dialog.onClose()}>
        {children}
        <Refusal>{command.refusal}</Refusal>
        <div className="buttons end">
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" tone={isDestructive ? 'danger' : 'primary'} isBusy={command.isBusy}>
            {verb}
          </Button>
        </div>
      </Form>
    </Dialog>
  )
}

/**
 * The sentence over a dialog's list. It takes the focus at first, so that a stray Enter ends no row, and its `ref` can
 * give that back when a row has gone with its button.
 */
export function Lead({ ref, children }: { ref: RefObject<HTMLParagraphElement | null>; children: string }): ReactNode {
  useEffect(() => ref.current?.focus(), [ref])
  return (
    <p ref={ref} className="muted lead" tabIndex={-1}>
      {children}
    </p>
  )
}
