import { type ReactNode, useEffect, useRef, useState } from 'react'
import { type ActionView, allowancesOffered } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { useCompany } from '../session/company.tsx'
import { toVisibleJson } from '../text/hidden.ts'
import { Button } from '../ui/button.tsx'
import { Form, focusOnMount, TextField } from '../ui/form.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { Countdown } from '../ui/time.tsx'
import { isAtGate } from './action-wording.ts'
import { AllowForm } from './allow-form.tsx'
import { DecidingButton } from './deciding-button.tsx'

function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    throw new Error(`That is not valid JSON: ${(error as Error).message}`)
  }
}

/** The controls of a gate. A refusal, and a form with what was typed in it, outlast the gate. */
export function Decision({ action }: { action: ActionView }): ReactNode {
  const { client, may } = useServer()
  const { maySteer, isPaused, heedsAllowances } = useCompany()
  const sessionId = useSessionId()
  const command = useCommand()
  const [form, setForm] = useState<{ kind: 'edit' | 'reject'; text: string; announcedSeq?: number }>()
  const [scope, setScope] = useState<string[] | 'sandbox'>()
  const [closedScope, setClosedScope] = useState<typeof scope>()
  const openers = { patterns: useRef<HTMLButtonElement>(null), sandbox: useRef<HTMLButtonElement>(null) }
  const opener = closedScope && !scope ? openers[closedScope === 'sandbox' ? 'sandbox' : 'patterns'] : undefined
  useEffect(() => opener?.current?.focus(), [opener])
  const { id, state, gate, code, dueAt, windowStartedAt, waitsFor, announcedAt, announcedSeq, passed } = action
  const isApproval = state === 'awaiting_approval' || gate === 'approve'
  const mayDecide = isAtGate(action) && (isApproval ? may('approve') : maySteer)
  const mayApprove = announcedAt !== undefined && !passed
  const approve = (input?: { allow: true }): Promise<boolean> =>
    command.run(() => client.approve(sessionId, id, { ...input, announcedSeq }))
  const reject = (): Promise<boolean> => command.run(() => client.reject(sessionId, id))

  const offered = mayApprove && heedsAllowances && may('edit_action') ? allowancesOffered(action, 'normal') : undefined
  const allowExact = offered?.exact && (
    <DecidingButton
      isSmall
      title="Run it, and let this exact call run again without asking"
      onDecide={() => approve({ allow: true })}
    >
      Allow for this session
    </DecidingButton>
  )
  const offersMore = offered && (offered.patterns.length > 0 || offered.sandbox)

  if (scope) {
    const close = (): void => {
      setClosedScope(scope)
      setScope(undefined)
    }
    return <AllowForm action={action} scope={scope} onClose={close} />
  }

  if (form) {
    const isEdit = form.kind === 'edit'
    const decide = async (): Promise<void> =>
      isEdit
        ? client.approve(sessionId, id, { args: parseArguments(form.text), announcedSeq: form.announcedSeq })
        : client.reject(sessionId, id, { reason: form.text.trim() || undefined })
    const close = (): void => setForm(undefined)
    const field = { ref: focusOnMount, value: form.text }
    const type = (text: string): void => setForm({ ...form, text })
    return (
      <Form className="stack decision" onSubmit={async () => (await command.run(decide)) && close()} onEscape={close}>
        {isEdit ? (
          <label className="field">
            Arguments, as JSON
            <textarea
              {...field}
              onChange={(event) => type(event.target.value)}
              className="code"
              spellCheck={false}
              rows={Math.min(form.text.split('\n').length + 1, 14)}
            />
          </label>
        ) : (
          <TextField
            {...field}
            label="Reason (optional)"
            hint="For the agent and staff. Participants are not shown it."
            onChange={type}
          />
        )}
        <Refusal>{command.refusal}</Refusal>
        <div className="buttons">
          <Button type="submit" tone={isEdit ? 'primary' : 'danger'} isBusy={command.isBusy}>
            {isEdit ? 'Approve with these arguments' : 'Reject'}
          </Button>
          <Button onClick={close}>Cancel</Button>
        </div>
      </Form>
    )
  }

  return (
    <>
      {windowStartedAt && dueAt && <Countdown from={windowStartedAt} to={dueAt} label="Runs in" />}
      {waitsFor === 'delivery' && <p className="action-history">Its window starts once the notice is delivered.</p>}
      {mayDecide && (
        // Each showing has buttons of its own, which ignore a click that was meant for the one before.
        <div key={announcedSeq} className="buttons decision">
          {mayApprove && (
            <DecidingButton tone={isApproval ? 'primary' : 'outline'} onDecide={approve}>
              {isApproval ? 'Approve' : isPaused ? 'Run on resuming' : 'Run now'}
            </DecidingButton>
          )}
          <Button tone="outline" onClick={reject}>
            {isApproval ? 'Reject' : "Don't run"}
          </Button>
          <span className="further">
            {state === 'awaiting_approval' && (
              <Button isSmall onClick={() => setForm({ kind: 'reject', text: '' })}>
                Reject with a reason
              </Button>
            )}
            {state === 'awaiting_approval' && !action.permit && (
              <Button isSmall onClick={() => setForm({ kind: 'edit', text: toVisibleJson(action.args), announcedSeq })}>
                Edit arguments
              </Button>
            )}
            {!offersMore && allowExact}
          </span>
          {offersMore && (
            <span className="further allowing">
              {allowExact}
              {offered.patterns.length > 0 && (
                <Button ref={openers.patterns} isSmall onClick={() => setScope(offered.patterns)}>
                  Allow {action.ruling?.subject === 'files' ? 'files' : 'commands'} like this
                </Button>
              )}
              {offered.sandbox && (
                <Button ref={openers.sandbox} isSmall onClick={() => setScope('sandbox')}>
                  Allow whatever stays in the sandbox
                </Button>
              )}
            </span>
          )}
          {code && (
            <span className="code-hint">
              or type <code>approve {code}</code>
            </span>
          )}
        </div>
      )}
      <Refusal>{command.refusal}</Refusal>
    </>
  )
}
