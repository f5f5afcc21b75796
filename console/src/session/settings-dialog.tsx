import { type ReactNode, useState } from 'react'
import type { SessionView } from 'turnwise/client'
import { MODES } from '../text/labels.ts'
import { CommandDialog } from '../ui/dialog.tsx'

type Settings = Partial<Pick<SessionView, 'goal' | 'mode'>>

interface SettingsDialogProps {
  view: SessionView | null
  onSave(changes: Settings): Promise<unknown>
  onClose(): void
}

/** Saves only what was touched, so that it neither undoes another operator's change nor overrides the config's mode. */
export function SettingsDialog({ view, onSave, onClose }: SettingsDialogProps): ReactNode {
  const [changes, setChanges] = useState<Settings>({})
  const { goal, mode } = { ...view, ...changes }
  return (
    <CommandDialog title="Goal and mode" verb="Save" onConfirm={() => onSave(changes)} onClose={onClose}>
      <label className="field">
        Goal
        <textarea
          rows={3}
          dir="auto"
          placeholder="What this session is for. The agent reads it at every step."
          value={goal ?? ''}
          onChange={(event) => setChanges({ ...changes, goal: event.target.value || null })}
        />
      </label>
      <fieldset className="choices">
        <legend>
          Mode {mode === undefined && <span className="muted">(the server's default, unless you choose)</span>}
        </legend>
        {MODES.map((each) => (
          <label key={each.mode}>
            <input
              type="radio"
              name="mode"
              checked={each.mode === mode}
              onChange={() => setChanges({ ...changes, mode: each.mode })}
            />
            <span>
              {each.label}
              <small>{each.meaning}</small>
            </span>
          </label>
        ))}
        <small>In every mode, a rule can forbid a call, and a command outside the sandbox needs approval.</small>
      </fieldset>
    </CommandDialog>
  )
}
