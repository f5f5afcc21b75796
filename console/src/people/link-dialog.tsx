import { type ReactNode, useState } from 'react'
import { useServer } from '../app/context.ts'
import { CommandDialog } from '../ui/dialog.tsx'
import { TextField } from '../ui/form.tsx'
import { changingPeople, type Person, useLinks, useOperators } from './use-people.ts'

/** For people who have no token to be listed by. */
const OTHERS: Record<Person['role'], string> = { participant: 'A participant…', operator: 'Another operator…' }

export function LinkDialog({ onClose }: { onClose(): void }): ReactNode {
  const { client } = useServer()
  const operators = useOperators().value ?? []
  const links = useLinks().value
  const [form, setForm] = useState({ channel: 'google-chat', account: '', who: '', name: '', id: '' })
  const field = (key: keyof typeof form): { value: string; onChange(text: string): void } => ({
    value: form[key],
    onChange: (text) => setForm({ ...form, [key]: text }),
  })
  const account = { channel: form.channel.trim(), account: form.account.trim() }
  const holder = links?.find((link) => link.channel === account.channel && link.account === account.account)?.person
  const isOther = form.who in OTHERS

  function link(): Promise<unknown> {
    const other = { role: form.who as Person['role'], name: form.name.trim(), id: form.id.trim() || undefined }
    return changingPeople(client.link(account, operators.find(({ id }) => `id ${id}` === form.who) ?? other))
  }

  return (
    <CommandDialog title="Link a chat account" verb="Link" onConfirm={link} onClose={onClose}>
      <TextField label="Channel" required {...field('channel')} />
      <TextField
        label="Account"
        hint={
          holder ? `It is linked to ${holder.name}, which this replaces.` : "The service's own id, such as users/123."
        }
        required
        {...field('account')}
      />
      <label className="field">
        Belongs to
        <select required value={form.who} onChange={(event) => field('who').onChange(event.target.value)}>
          <option value="">Choose…</option>
          {operators.map(({ id, name }) => (
            <option key={id} value={`id ${id}`}>
              {name}
            </option>
          ))}
          {Object.entries(OTHERS).map(([role, label]) => (
            <option key={role} value={role}>
              {label}
            </option>
          ))}
        </select>
      </label>
      {isOther && <TextField label="Name" required {...field('name')} />}
      {isOther && (
        <TextField
          label="Id (optional)"
          hint="As your own sign-in gives it. Without one, the name is the id."
          {...field('id')}
        />
      )}
    </CommandDialog>
  )
}
