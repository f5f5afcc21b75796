import { Pause, Play } from 'lucide-react'
import type { ReactNode } from 'react'
import { type ActionView, describePause, type SessionView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { DecidingButton } from '../cards/deciding-button.tsx'
import { focusComposer } from '../composer/focus.ts'
import { Exact } from '../text/exact.tsx'
import { Button } from '../ui/button.tsx'
import { Refusal, type RunningCommand, useCommand } from '../ui/refusal.tsx'
import { useCompany } from './company.tsx'

/** Pause, or Resume in its place, for whoever may. Either goes when pressed, so the keyboard carries on in the composer. */
export function PauseButton({ view, command }: { view: SessionView; command: RunningCommand }): ReactNode {
  const { client, info, may } = useServer()
  const { maySteer } = useCompany()
  const pause = describePause(view, info.person)
  if (pause?.mayResume) {
    const resume = (): Promise<void> => client.resume(view.id).then(focusComposer)
    return (
      <DecidingButton className="pause" icon={Play} title={pause.next} onDecide={() => command.run(resume)}>
        <span>Resume</span>
      </DecidingButton>
    )
  }
  const hasOwnTurn = maySteer && view.turns.at(-1)?.state === 'live'
  if (pause || view.takenOver || !may('pause') || !(may('grant') || hasOwnTurn)) return null
  return (
    <Button
      className="pause"
      icon={Pause}
      title="Let what is running finish, and start nothing more"
      onClick={() => command.runAtOnce(() => client.pause(view.id).then(focusComposer))}
    >
      <span>Pause</span>
    </Button>
  )
}

/** Why nothing starts, and what resuming does. With `isOver`, the view is the last one that had the pause. */
export function PauseBanner({ view, isOver }: { view: SessionView; isOver?: boolean }): ReactNode {
  const { client, info, isStaff } = useServer()
  const command = useCommand()
  const pause = describePause(view, info.person)
  if (!pause) return null
  const needsReader = isStaff && !isOver && view.paused?.reason !== 'person'
  return (
    <section className="floor" aria-label="Pause" data-asks={needsReader || undefined}>
      <Pause />
      <div>
        <strong dir="auto">{pause.why}</strong>
        <p>{pause.next}</p>
        <MayHaveRun actions={pause.mayHaveRun} />
      </div>
      {pause.mayResume && (
        <div className="buttons">
          {isOver ? (
            <Button disabled>Resumed</Button>
          ) : (
            <DecidingButton
              // A press that was meant for one pause must not end the next.
              key={view.paused?.at}
              tone={needsReader ? 'primary' : 'outline'}
              onDecide={() => command.run(() => client.resume(view.id).then(focusComposer))}
            >
              Resume
            </DecidingButton>
          )}
        </div>
      )}
      <Refusal>{command.refusal}</Refusal>
    </section>
  )
}

export function MayHaveRun({ actions }: { actions: ActionView[] }): ReactNode {
  if (actions.length === 0) return null
  return (
    <ul className="may-have-run">
      {actions.map(({ id, description }) => (
        <li key={id}>
          May have taken effect: <Exact>{description}</Exact>
        </li>
      ))}
    </ul>
  )
}
