import { type ReactNode, useState } from 'react'
import type { IssuedToken, TokenInfo } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { linkWith } from '../sign-in/identify.ts'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { CommandDialog, Dialog } from '../ui/dialog.tsx'
import { TextField } from '../ui/form.tsx'
import { changingPeople } from './use-people.ts'

export const ISSUING: Record<TokenInfo['kind'], { title: string; verb: string; hint: string }> = {
  operator: {
    title: 'Add an operator',
    verb: 'Add',
    hint: "The record and participants see this name. An operator's name gives that same person another token.",
  },
  participant: {
    title: 'Invite a participant',
    verb: 'Make a link',
    hint: 'They will read the whole conversation so far, without what is for staff. A name that was invited before is the same person.',
  },
  asker: {
    title: "Issue an asker's token",
    verb: 'Issue',
    hint: 'Its questions appear under this name.',
  },
}

const LIFETIMES = {
  '': 'Never',
  '1d': 'After a day',
  '7d': 'After 7 days',
  '30d': 'After 30 days',
  '365d': 'After a year',
}

/** A participant's token is for the session that this is opened in. */
export function IssueDialog({ kind, onClose }: { kind: TokenInfo['kind']; onClose(): void }): ReactNode {
  const { client } = useServer()
  const sessionId = useSessionId()
  const [name, setName] = useState('')
  const [lifetime, setLifetime] = useState('')
  const [issued, setIssued] = useState<IssuedToken>()
  const { title, verb, hint } = ISSUING[kind]
  if (issued) return <ShownOnce kind={kind} issued={issued} onClose={onClose} />

  function issue(): Promise<IssuedToken> {
    const input = { name: name.trim(), expiresIn: lifetime || undefined }
    if (kind === 'participant') return client.createToken(sessionId, input)
    return kind === 'operator' ? client.createOperator(input) : client.createAsker(input)
  }

  return (
    <CommandDialog
      title={title}
      verb={verb}
      staysOpen
      onConfirm={() => changingPeople(issue()).then(setIssued)}
      onClose={onClose}
    >
      <TextField label="Name" hint={hint} required value={name} onChange={setName} />
      <label className="field">
        Expires
        <select value={lifetime} onChange={(event) => setLifetime(event.target.value)}>
          {Object.entries(LIFETIMES).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </label>
    </CommandDialog>
  )
}

interface ShownOnceProps {
  kind: TokenInfo['kind']
  issued: IssuedToken
  onClose(): void
}

function ShownOnce({ kind, issued: { name, token }, onClose }: ShownOnceProps): ReactNode {
  const hasLink = kind !== 'asker'
  return (
    <Dialog title={`${hasLink ? 'Link' : 'Token'} for ${name}`} onClose={onClose}>
      <div className="stack">
        <p>Copy it now, since it is shown only this once. Whoever has it can act as {name}.</p>
        {hasLink && <Secret label="Link" text={linkWith(token)} />}
        {kind !== 'participant' && <Secret label="Token" text={token} />}
        {hasLink && (
          <small>Opening the link in this browser would sign you out. To try it, use a private window.</small>
        )}
        <div className="buttons end">
          <Button tone="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>
  )
}

function Secret({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <div className="secret">
      <label className="field">
        {label}
        <input readOnly value={text} onFocus={(event) => event.target.select()} />
      </label>
      <CopyButton text={text} label={`Copy ${label.toLowerCase()}`} />
    </div>
  )
}
