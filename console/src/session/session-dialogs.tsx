import { type ReactNode, useState } from 'react'
import { useServer } from '../app/context.ts'
import { navigate } from '../app/route.ts'
import { ForksDialog, UndoRestoreDialog } from '../going-back/forks.tsx'
import { IssueDialog } from '../people/issue-dialog.tsx'
import { WakesDialog } from '../reminders/wakes-dialog.tsx'
import { Exact } from '../text/exact.tsx'
import { formatMoment } from '../text/format.ts'
import { Markdown } from '../text/markdown.tsx'
import { Tokens } from '../thread/step.tsx'
import { CommandDialog, Dialog } from '../ui/dialog.tsx'
import { TextField } from '../ui/form.tsx'
import { AllowancesDialog } from './allowances-dialog.tsx'
import { BelongingDialog } from './belonging-dialog.tsx'
import { ExportDialog } from './export-dialog.tsx'
import { SettingsDialog } from './settings-dialog.tsx'
import type { SessionDialogProps } from './view-context.ts'

const DIALOGS = {
  rename: Rename,
  settings: Settings,
  belonging: BelongingDialog,
  invite: Invite,
  export: ExportDialog,
  allowances: AllowancesDialog,
  wakes: WakesDialog,
  forks: ForksDialog,
  undoRestore: UndoRestoreDialog,
  summary: Summary,
  restart: Restart,
  end: End,
  delete: Delete,
}
export type DialogName = keyof typeof DIALOGS

export function SessionDialog({ name, ...props }: SessionDialogProps & { name: DialogName }): ReactNode {
  const Named = DIALOGS[name]
  return <Named {...props} />
}

function Rename({ session, view, onClose }: SessionDialogProps): ReactNode {
  const [title, setTitle] = useState(view.title ?? '')
  return (
    <CommandDialog
      title="Rename this session"
      verb="Save"
      onConfirm={() => session.update({ title: title.trim() || null })}
      onClose={onClose}
    >
      <TextField
        label="Title"
        hint="Participants see the title too."
        value={title}
        onFocus={(event) => event.target.select()}
        onChange={setTitle}
      />
    </CommandDialog>
  )
}

function Settings({ session, view, onClose }: SessionDialogProps): ReactNode {
  return <SettingsDialog view={view} onSave={session.update} onClose={onClose} />
}

function Invite({ onClose }: SessionDialogProps): ReactNode {
  return <IssueDialog kind="participant" onClose={onClose} />
}

function Summary({ view: { summary }, onClose }: SessionDialogProps): ReactNode {
  if (!summary) return null
  return (
    <Dialog title="Summary of earlier turns" onClose={onClose}>
      <div className="stack">
        <p className="muted">The agent reads this in place of everything up to turn {summary.throughTurn}.</p>
        <Markdown text={summary.text} />
        {summary.mayHaveTakenEffect.length > 0 && (
          <div>
            <strong>Cut off, and may have taken effect</strong>
            {[...new Set(summary.mayHaveTakenEffect)].map((action) => (
              <p key={action}>
                <Exact>{action}</Exact>
              </p>
            ))}
          </div>
        )}
        <small className="facts muted">
          <span>Written {formatMoment(summary.at)}</span>
          <Tokens steps={[summary]} />
        </small>
      </div>
    </Dialog>
  )
}

function Restart({ session, onClose }: SessionDialogProps): ReactNode {
  const restart = async (): Promise<void> => navigate({ page: 'session', id: (await session.restart()).id })
  return (
    <CommandDialog title="Restart this session?" verb="Restart" onConfirm={restart} onClose={onClose}>
      <p>This one ends for good, and an empty one opens with the same title, goal and mode.</p>
    </CommandDialog>
  )
}

function End({ session, onClose }: SessionDialogProps): ReactNode {
  return (
    <CommandDialog title="End this session?" verb="End session" isDestructive onConfirm={session.end} onClose={onClose}>
      <p>Any work in progress stops, and it takes no more messages. Its record stays. This cannot be undone.</p>
    </CommandDialog>
  )
}

function Delete({ view, onClose }: SessionDialogProps): ReactNode {
  const { client, shelf } = useServer()
  async function erase(): Promise<void> {
    await client.delete(view.id)
    shelf.ofSession(view.id).clear()
    navigate({ page: 'new' }, { replace: true })
  }
  return (
    <CommandDialog title="Delete this session?" verb="Delete" isDestructive onConfirm={erase} onClose={onClose}>
      <p>
        All of it is erased, with the audit log, its reminders and whatever the agent learned in it.{' '}
        {view.forks.length > 0 && 'Its forks stay, with their copies of the earlier turns. '}This cannot be undone.
      </p>
    </CommandDialog>
  )
}
