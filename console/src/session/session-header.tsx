import { type ReactNode, useState } from 'react'
import type { SessionView } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { useServer } from '../app/context.ts'
import { formatCount, formatName } from '../text/format.ts'
import { nameOf, STATUS_LABELS } from '../text/labels.ts'
import { Button } from '../ui/button.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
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
  const { isOperator } = useServer()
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
        {isOperator && <SessionMenu view={view} command={command} showsAudit={showsAudit} open={setDialog} />}
      </PageHeader>
      {command.refusal && (
        <div className="strip">
          <Refusal>{command.refusal}</Refusal>
          <Button isSmall onClick={command.dismiss}>
            Dismiss
          </Button>
        </div>
      )}
      {isConcluding && <ConcludeForm view={view} conclude={session.conclude} onClose={() => setConcluding(false)} />}
      {dialog && <SessionDialog name={dialog} session={session} view={view} onClose={() => setDialog(undefined)} />}
    </>
  )
}

function StatusLine({ view, open }: { view: SessionView; open(dialog: DialogName): void }): ReactNode {
  const { isOperator } = useServer()
  const { status, mode, goal, allowances, channel } = view
  return (
    <div className="status-line">
      <span className="status" role="status">
        <span className="dot" data-status={status} />
        {status === 'awaiting_command' && !isOperator ? 'Awaiting approval' : STATUS_LABELS[status]}
      </span>
      {isOperator && (
        <button type="button" data-mode={mode} title="Change the goal or mode" onClick={() => open('settings')}>
          {formatName(mode)} mode
        </button>
      )}
      {allowances.length > 0 && (
        <button type="button" className="allowed" onClick={() => open('allowances')}>
          {formatCount(allowances.length, 'allowed call')}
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
