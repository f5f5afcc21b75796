import { CircleCheck, RotateCw, Square, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionView } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { useServer } from '../app/context.ts'
import { MOD, useShortcut } from '../app/keys.ts'
import { hrefOf } from '../app/route.ts'
import { Button } from '../ui/button.tsx'
import type { Command } from '../ui/refusal.tsx'
import type { DialogName } from './session-dialogs.tsx'

interface ToolbarProps {
  session: Session
  view: SessionView
  command: Command
  isConcluding: boolean
  onConclude(): void
  open(dialog: DialogName): void
}

export const isClosed = ({ status }: SessionView): boolean => status === 'concluded' || status === 'ended'

export function Toolbar({ session, view, command, isConcluding, onConclude, open }: ToolbarProps): ReactNode {
  const { isOperator } = useServer()
  const { status, successorId } = view
  const isOpen = !isClosed(view)
  const lastState = view.turns.at(-1)?.state
  const canRetry = isOpen && (lastState === 'failed' || lastState === 'stopped')

  function stop(): void {
    // Sent at once, since a stop never waits its turn behind another command.
    const stopping = session.stop()
    stopping.catch(() => {})
    void command.run(() => stopping)
  }
  useShortcut('.', () => isOpen && stop())

  return (
    <div className="toolbar" role="toolbar" aria-label="Session">
      {canRetry && (
        <Button icon={RotateCw} onClick={() => command.run(session.retry)}>
          Retry
        </Button>
      )}
      {isOpen && (
        <Button className="stop" data-status={status} icon={Square} title={`Stop (${MOD}+.)`} onClick={stop}>
          Stop
        </Button>
      )}
      {successorId && (
        <a className="button outline" href={hrefOf({ page: 'session', id: successorId })}>
          Open its successor
        </a>
      )}
      {isOperator && !successorId && <Button onClick={() => open('restart')}>Restart</Button>}
      {isOperator && status !== 'ended' && <Button onClick={() => open('end')}>End session</Button>}
      {isOperator && isOpen && (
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
      {isOperator && status === 'concluded' && (
        <Button tone="outline" icon={Undo2} onClick={() => command.run(session.reopen)}>
          Reopen
        </Button>
      )}
    </div>
  )
}
