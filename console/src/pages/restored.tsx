import { DatabaseBackup } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  describePause,
  PAUSE_REASONS,
  restoredSessions,
  resumeRestored,
  type SessionSummary,
  type SessionView,
} from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { MayHaveRun } from '../session/pause.tsx'
import { formatCount } from '../text/format.ts'
import { nameOf } from '../text/labels.ts'
import { Button } from '../ui/button.tsx'
import { CommandDialog } from '../ui/dialog.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'

export const isRestored = ({ need }: SessionSummary): boolean =>
  need?.kind === 'paused' && need.text === PAUSE_REASONS.restore

/** Resumes all that a restore has paused, after showing what may have taken effect. */
export function Restored({ isOver }: { isOver: boolean }): ReactNode {
  const { client, info } = useServer()
  const reading = useCommand()
  const [views, setViews] = useState<SessionView[]>()
  const read = async (): Promise<void> => setViews(await restoredSessions(client))
  async function resumeAll(): Promise<void> {
    for (const { id } of views ?? []) await resumeRestored(client, id)
  }

  return (
    <section className="floor" aria-label="Restore">
      <DatabaseBackup />
      <p>This store was restored from a backup, which paused the sessions that had something open.</p>
      <div className="buttons">
        <Button tone="outline" disabled={isOver} isBusy={reading.isBusy} onClick={() => reading.run(read)}>
          {isOver ? 'All resumed' : 'Resume all…'}
        </Button>
      </div>
      <Refusal>{reading.refusal}</Refusal>
      {views && (
        <CommandDialog
          title={`Resume ${formatCount(views.length, 'session')}?`}
          verb="Resume all"
          onConfirm={resumeAll}
          onClose={() => setViews(undefined)}
        >
          <p>They know nothing of what happened after the backup, so a message may be answered a second time.</p>
          <ul className="restored">
            {views.map((view) => (
              <li key={view.id}>
                <strong dir="auto">{nameOf(view)}</strong>
                <MayHaveRun actions={describePause(view, info.person)?.mayHaveRun ?? []} />
              </li>
            ))}
          </ul>
        </CommandDialog>
      )}
    </section>
  )
}
