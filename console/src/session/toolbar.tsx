import { CircleCheck, RotateCw, Square, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionView } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { useServer } from '../app/context.ts'
import { MOD, useShortcut } from '../app/keys.ts'
import { hrefOf } from '../app/route.ts'
import { Button } from '../ui/button.tsx'
import type { RunningCommand } from '../ui/refusal.tsx'
import { useCompany } from './company.tsx'
import { PauseButton } from './pause.tsx'
import type { DialogName } from './session-dialogs.tsx'

interface ToolbarProps {
  session: Session
  view: SessionView
  command: RunningCommand
  isConcluding: boolean
  onConclude(): void
  open(dialog: DialogName): void
}

export const isClosed = ({ status }: SessionView): boolean => status === 'concluded' || status === 'ended'

/** A take-over hands whatever the agent had left to the person, for good. */
function isUnfinished({ turns, notices }: SessionView): boolean {
  const last = turns.at(-1)
  if (last?.state !== 'failed' && last?.state !== 'stopped') return false
  return !notices.some(({ kind, seq }) => kind === 'taken_over' && seq > last.seq)
}

export function Toolbar({ session, view, command, isConcluding, onConclude, open }: ToolbarProps): ReactNode {
  const { may, outbox } = useServer()
  const { maySteer } = useCompany()
  const { status, successorId } = view
  const isOpen = !isClosed(view)
  const canRetry = isOpen && maySteer && isUnfinished(view)
  // Under a take-over, only a tool that was left to finish is there to stop.
  const canStop = isOpen && (!view.takenOver || (maySteer && view.actions.some(({ state }) => state === 'running')))

  const stop = (): void => outbox.stop(view.id)
  useShortcut('.', () => canStop && stop())

  return (
    <div className="toolbar" role="toolbar" aria-label="Session">
      {canRetry && (
        <Button icon={RotateCw} onClick={() => command.run(session.retry)}>
          Retry
        </Button>
      )}
      {isOpen && <PauseButton view={view} command={command} />}
      {canStop && (
        <Button className="stop" data-status={status} icon={Square} title={`Stop (${MOD}+.)`} onClick={stop}>
          Stop
        </Button>
      )}
      {successorId && (
        <a className="button outline" href={hrefOf({ page: 'session', id: successorId })}>
          Open its successor
        </a>
      )}
      {may('restart') && !successorId && <Button onClick={() => open('restart')}>Restart</Button>}
      {may('end') && status !== 'ended' && <Button onClick={() => open('end')}>End session</Button>}
      {may('conclude') && isOpen && (
        <Button
          id="conclude"
          className={isConcluding ? 'invisible' : undefined}
          tone="outline"
          icon={CircleCheck}
          onClick={onConclude}
        >
          Conclude
        </Button>
      )}
      {may('reopen') && status === 'concluded' && (
        <Button tone="outline" icon={Undo2} onClick={() => command.run(session.reopen)}>
          Reopen
        </Button>
      )}
    </div>
  )
}
