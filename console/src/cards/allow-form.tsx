import { type ReactNode, useState } from 'react'
import type { ActionView } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { Button } from '../ui/button.tsx'
import { Form, focusOnMount, TextField } from '../ui/form.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'

interface AllowFormProps {
  action: ActionView
  /** The patterns to start from, or the sandbox. */
  scope: string[] | 'sandbox'
  onClose(): void
}

const STARS = {
  command: 'A * on its own stands for any further words.',
  files: 'A * stays within a name, and ** crosses folders.',
}

/** Approves an action and allows more with it, once the person has seen how much more. */
export function AllowForm({ action, scope, onClose }: AllowFormProps): ReactNode {
  const { client } = useServer()
  const sessionId = useSessionId()
  const command = useCommand()
  const [announcedSeq] = useState(action.announcedSeq)
  const [typed, setTyped] = useState(scope === 'sandbox' ? [] : scope)

  async function allow(): Promise<void> {
    const patterns = typed.map((pattern) => pattern.trim()).filter(Boolean)
    if (scope !== 'sandbox' && patterns.length === 0) throw new Error('Give a pattern, or cancel and approve it alone.')
    await client.approve(sessionId, action.id, { allow: scope === 'sandbox' ? scope : { patterns }, announcedSeq })
  }

  return (
    <Form className="stack decision" onSubmit={async () => (await command.run(allow)) && onClose()} onEscape={onClose}>
      {typed.map((pattern, index) => (
        <TextField
          // biome-ignore lint/suspicious/noArrayIndexKey: a pattern has no identity but its place.
          key={index}
          ref={index === 0 ? focusOnMount : undefined}
          className="pattern"
          dir="ltr"
          spellCheck={false}
          autoCapitalize="off"
          label={typed.length > 1 ? `Pattern ${index + 1}` : 'Pattern'}
          hint={
            index === typed.length - 1
              ? `${STARS[action.ruling?.subject ?? 'command']} What fits runs without asking for the rest of this session, or until you revoke that.`
              : undefined
          }
          value={pattern}
          onChange={(text) => setTyped(typed.with(index, text))}
        />
      ))}
      {scope === 'sandbox' && (
        <p ref={focusOnMount} tabIndex={-1}>
          Every confined call will run without asking for the rest of this session, or until you revoke that. It can
          change or delete anything in the working folder. Rules that name a command still hold.
        </p>
      )}
      <Refusal>{command.refusal}</Refusal>
      <div className="buttons">
        <Button type="submit" tone="primary" isBusy={command.isBusy}>
          Approve and allow
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </Form>
  )
}
