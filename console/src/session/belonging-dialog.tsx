import { type ReactNode, useState } from 'react'
import { useServer } from '../app/context.ts'
import { Fields } from '../cards/fields.tsx'
import { useOperators } from '../people/use-people.ts'
import { CommandDialog } from '../ui/dialog.tsx'
import { Refusal } from '../ui/refusal.tsx'
import type { SessionDialogProps } from './view-context.ts'

/** The owner and the metadata are the application's to set, since who may enter rests on them. */
export function BelongingDialog({ session, view, onClose }: SessionDialogProps): ReactNode {
  const me = useServer().info.person
  const operators = useOperators()
  const { owner, assignee, metadata, people } = view
  const [chosenId, setChosenId] = useState<string>()
  // Staff whom the application signs in have no token, so they are known only where they have acted.
  const known = [me, ...(operators.value ?? []), ...people.filter(({ role }) => role === 'operator'), assignee ?? me]
  const choices = known.filter((one, index) => known.findIndex(({ id }) => id === one.id) === index)

  async function save(): Promise<void> {
    if (chosenId === undefined) return
    const chosen = choices.find(({ id }) => id === chosenId)
    await session.update({ assignee: chosen ? { id: chosen.id, name: chosen.name } : null })
  }

  return (
    <CommandDialog title="Assignee and details" verb="Save" onConfirm={save} onClose={onClose}>
      <label className="field">
        Assignee
        <select value={chosenId ?? assignee?.id ?? ''} onChange={(event) => setChosenId(event.target.value)}>
          <option value="">Nobody</option>
          {choices.map(({ id, name }) => (
            <option key={id} value={id}>
              {id === me.id ? `${name} (you)` : name}
            </option>
          ))}
        </select>
      </label>
      <Refusal>{operators.error}</Refusal>
      <dl className="stack details">
        <div>
          <dt>Owner</dt>
          <dd>
            {owner ? <bdi>{owner.name}</bdi> : <span className="muted">Nobody</span>}{' '}
            {owner && owner.id !== owner.name && <code className="muted">{owner.id}</code>}
          </dd>
        </div>
        <div>
          <dt>Metadata</dt>
          <dd>
            {Object.keys(metadata).length > 0 ? <Fields value={metadata} /> : <span className="muted">None</span>}
          </dd>
        </div>
      </dl>
      <small>Participants see none of this.</small>
    </CommandDialog>
  )
}
