import { type ReactNode, useState } from 'react'
import type { SessionView } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { useServer } from '../app/context.ts'
import { ForkStrip } from '../going-back/forks.tsx'
import { countWakes } from '../reminders/wakes-dialog.tsx'
import { formatCount, formatName } from '../text/format.ts'
import { nameOf } from '../text/labels.ts'
import { describeStatus } from '../text/status.ts'
import { PageHeader } from '../ui/page-header.tsx'
import { RefusalStrip, useCommand } from '../ui/refusal.tsx'
import { useCompany } from './company.tsx'
import { ConcludeForm } from './conclude-form.tsx'
import { type DialogName, SessionDialog } from './session-dialogs.tsx'
import { SessionMenu } from './session-menu.tsx'
import { Toolbar } from './toolbar.tsx'

interface SessionHeaderProps {
  session: Session
  view: SessionView
  showsAudit: boolean
}

/** The status line, the toolbar, and the forms that they open. */
export function SessionHeader({ session, view, showsAudit }: SessionHeaderProps): ReactNode {
  const { isStaff } = useServer()
  const command = useCommand()
  const [dialog, setDialog] = useState<DialogName>()
  const [isConcluding, setConcluding] = useState(false)

  return (
    <>
      <PageHeader title={nameOf(view)} below={<StatusLine view={view} open={setDialog} />}>
        <Toolbar
          session={session}
          view={view}
          command={command}
          isConcluding={isConcluding}
          onConclude={() => setConcluding(true)}
          open={setDialog}
        />
        {isStaff && <SessionMenu view={view} command={command} showsAudit={showsAudit} open={setDialog} />}
      </PageHeader>
      {view.forkedFrom && <ForkStrip view={view} from={view.forkedFrom} onUndo={() => setDialog('undoRestore')} />}
      <RefusalStrip onDismiss={command.dismiss}>{command.refusal}</RefusalStrip>
      {isConcluding && <ConcludeForm view={view} conclude={session.conclude} onClose={() => setConcluding(false)} />}
      {dialog && <SessionDialog name={dialog} session={session} view={view} onClose={() => setDialog(undefined)} />}
    </>
  )
}

function StatusLine({ view, open }: { view: SessionView; open(dialog: DialogName): void }): ReactNode {
  const { info, may, isStaff } = useServer()
  const { myName, isShared } = useCompany()
  const reader = { isStaff, myName, awaitsOthers: isShared && !view.needsYou }
  const { status, mode, goal, allowances, wakes, forks, channel, owner, assignee } = view
  const { by } = view.takenOver ?? view.paused ?? view.notices.findLast(({ kind }) => kind === 'stopped') ?? {}
  const assigneeName = assignee?.id === info.person.id ? 'you' : assignee?.name
  return (
    <div className="status-line">
      <span className="status" role="status">
        <span className="dot" data-status={status} />
        <span className="clipped">{describeStatus(status, reader, by)}</span>
      </span>
      {may('update') && (assignee || isShared) && (
        <button
          type="button"
          className="clipped belonging"
          title="Assignee and details"
          onClick={() => open('belonging')}
        >
          {assignee ? `Assigned to ${assigneeName}` : 'Unassigned'}
        </button>
      )}
      {owner && (
        <button type="button" className="clipped owner" title="Assignee and details" onClick={() => open('belonging')}>
          Owner: {owner.name}
        </button>
      )}
      {may('update') && (
        <button type="button" data-mode={mode} title="Change the goal or mode" onClick={() => open('settings')}>
          {formatName(mode)} mode
        </button>
      )}
      {wakes.length > 0 && (
        <button type="button" className="waking" onClick={() => open('wakes')}>
          {countWakes(wakes)}
        </button>
      )}
      {allowances.length > 0 && (
        <button type="button" className="allowed" onClick={() => open('allowances')}>
          {formatCount(allowances.length, 'allowance')}
        </button>
      )}
      {forks.length > 0 && (
        <button type="button" className="forked" onClick={() => open('forks')}>
          {formatCount(forks.length, 'fork')}
        </button>
      )}
      {channel && <span>{channel.name}</span>}
      {goal && (
        <button type="button" className="clipped goal" title={goal} onClick={() => open('settings')}>
          Goal: {goal}
        </button>
      )}
    </div>
  )
}
