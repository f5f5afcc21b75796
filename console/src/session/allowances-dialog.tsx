import { type ReactNode, useRef } from 'react'
import type { SessionView } from 'turnwise/client'
import { Fields } from '../cards/fields.tsx'
import { Exact } from '../text/exact.tsx'
import { formatList } from '../text/format.ts'
import { Button } from '../ui/button.tsx'
import { Dialog, Lead } from '../ui/dialog.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'

interface AllowancesDialogProps {
  view: SessionView
  session: { revoke(allowanceId: string): Promise<unknown> }
  onClose(): void
}

export function AllowancesDialog({ session, view, onClose }: AllowancesDialogProps): ReactNode {
  const command = useCommand()
  const lead = useRef<HTMLParagraphElement>(null)
  const revoke = (id: string): Promise<void> => session.revoke(id).then(() => lead.current?.focus())
  return (
    <Dialog title="Allowances" onClose={onClose}>
      <div className="stack">
        <Lead ref={lead}>
          {view.allowances.length === 0
            ? "None. An action's card can allow that call, or others like it, to run without asking."
            : view.mode === 'normal'
              ? 'These run without asking, for the rest of this session.'
              : 'These run without asking once the session is in normal mode again.'}
        </Lead>
        {view.allowances.map(({ id, tool, args, description, by, patterns, sandbox, despite, participants }) => (
          <div key={id} className="allowance">
            <div>
              <strong id={`allowance-${id}`}>
                <Exact>{description}</Exact>
              </strong>
              <small className="facts">
                <span>{sandbox ? 'any tool' : <Exact>{patterns ? tool : `this exact call of ${tool}`}</Exact>}</span>
                <span>
                  allowed by <bdi>{by}</bdi>
                </span>
                {participants && <span>also in a participant's turn</span>}
                {despite && (
                  <span>
                    overrides <Exact>{formatList(despite)}</Exact>
                  </span>
                )}
              </small>
            </div>
            <Button
              tone="outline"
              isSmall
              aria-describedby={`allowance-${id}`}
              onClick={() => command.run(() => revoke(id))}
            >
              Revoke
            </Button>
            <Fields value={args} />
          </div>
        ))}
        <Refusal>{command.refusal}</Refusal>
      </div>
    </Dialog>
  )
}
