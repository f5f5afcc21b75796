import type { ReactNode } from 'react'
import type { ActionView } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { focusComposer } from '../composer/focus.ts'
import { useView } from '../session/view-context.ts'
import { Button } from '../ui/button.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { DecidingButton } from './deciding-button.tsx'

/** Follows the last of several cards that wait for approval, and settles all of them or none. */
export function SettleTogether({ after }: { after: ActionView }): ReactNode {
  const { client } = useServer()
  const sessionId = useSessionId()
  const command = useCommand()
  const waiting = useView()?.actions.filter(({ state, passed }) => state === 'awaiting_approval' && !passed) ?? []
  if (waiting.length < 2 || waiting.at(-1)?.id !== after.id) return <Refusal>{command.refusal}</Refusal>

  const actions = waiting.map(({ id, announcedSeq }) => ({ id, announcedSeq }))
  const approve = (): Promise<void> => client.approveMany(sessionId, { actions }).then(focusComposer)
  const reject = (): Promise<void> =>
    client.rejectMany(sessionId, { actionIds: actions.map(({ id }) => id) }).then(focusComposer)
  return (
    <div className="thread-item together">
      <div key={JSON.stringify(actions)} className="buttons">
        <span>{waiting.length} actions wait for approval.</span>
        <DecidingButton tone="outline" isBusy={command.isBusy} onDecide={() => command.run(approve)}>
          Approve all {waiting.length}
        </DecidingButton>
        <Button tone="outline" isBusy={command.isBusy} onClick={() => command.run(reject)}>
          Reject all {waiting.length}
        </Button>
      </div>
      <Refusal>{command.refusal}</Refusal>
    </div>
  )
}
