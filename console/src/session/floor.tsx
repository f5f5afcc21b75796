import { Hand, Headset } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { SessionView } from 'turnwise/client'
import { isFirstOperator } from '../../../src/core/people/people.ts'
import { useServer } from '../app/context.ts'
import { DecidingButton } from '../cards/deciding-button.tsx'
import { focusComposer } from '../composer/focus.ts'
import { CommandDialog } from '../ui/dialog.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { useCompany } from './company.tsx'

/** Says who is answering while that is not simply the agent, and lets an operator change it. */
export function Floor({ view }: { view: SessionView }): ReactNode {
  const { may } = useServer()
  const { takenOver, takeOverRequest } = view
  if (takenOver) return <TakenOver id={view.id} by={takenOver.by} />
  if (takeOverRequest && may('take_over')) return <TakeOverRequest view={view} />
  return null
}

/** The button that was pressed goes, so the keyboard carries on in the composer. */
function useFloorCommand(): { refusal?: string; run(command: () => Promise<void>): Promise<boolean> } {
  const { run, refusal } = useCommand()
  return { refusal, run: (command) => run(() => command().then(focusComposer)) }
}

interface TakingOver {
  command: ReturnType<typeof useFloorCommand>
  dialog: ReactNode
  begin(): unknown
}

/** A take-over cancels what waits for approval, which its operator may not expect. So then they are asked first. */
function useTakeOver({ id, actions }: SessionView, onTaken?: () => void): TakingOver {
  const waiting = actions.filter(({ state }) => state === 'awaiting_approval')
  const { client } = useServer()
  const command = useFloorCommand()
  const [isAsking, setAsking] = useState(false)
  const take = (): Promise<void> => client.takeOver(id).then(onTaken)
  const dialog = isAsking && (
    <CommandDialog
      title="Take over, and cancel what waits?"
      verb="Take over"
      onConfirm={take}
      onClose={() => setAsking(false)}
    >
      <p>Taking over cancels these. If one should go ahead, approve it first.</p>
      <ul>
        {waiting.map(({ id, description }) => (
          <li key={id} dir="auto">
            {description}
          </li>
        ))}
      </ul>
    </CommandDialog>
  )
  return { command, dialog, begin: () => (waiting.length > 0 ? setAsking(true) : command.run(take)) }
}

export function TakeOverButton({ view }: { view: SessionView }): ReactNode {
  const { command, dialog, begin } = useTakeOver(view)
  return (
    <>
      {dialog}
      <DecidingButton isSmall icon={Headset} title="Silence the agent, and answer as yourself" onDecide={begin}>
        Take over
      </DecidingButton>
      <Refusal>{command.refusal}</Refusal>
    </>
  )
}

interface TakeOverRequestProps {
  view: SessionView
  onTaken?(): void
}

export function TakeOverRequest({ view, onTaken }: TakeOverRequestProps): ReactNode {
  const { id } = view
  const reason = view.takeOverRequest?.reason
  const { client } = useServer()
  const { command, dialog, begin } = useTakeOver(view, onTaken)
  return (
    <section className="floor" aria-label="Request for a person" data-asks>
      {dialog}
      <Hand />
      <div>
        <strong>The agent asks for a person</strong>
        {reason && <p dir="auto">{reason}</p>}
      </div>
      <div className="buttons">
        <DecidingButton tone="primary" onDecide={begin}>
          Take over
        </DecidingButton>
        <DecidingButton tone="outline" onDecide={() => command.run(() => client.giveBack(id))}>
          Decline
        </DecidingButton>
      </div>
      <Refusal>{command.refusal}</Refusal>
    </section>
  )
}

function TakenOver({ id, by }: { id: string; by: string }): ReactNode {
  const { client, may, info } = useServer()
  const command = useFloorCommand()
  const [isAsking, setAsking] = useState(false)
  const isMine = by === useCompany().myName
  return (
    <section className="floor" aria-label="Who is answering">
      <Headset />
      <p>
        <strong>{isMine ? 'You' : <bdi>{by}</bdi>}</strong> {isMine ? 'are' : 'is'} answering in place of the agent.
      </p>
      {may('take_over') && (
        <div className="buttons">
          {!isMine && (
            <DecidingButton tone="outline" onDecide={() => setAsking(true)}>
              Take over
            </DecidingButton>
          )}
          {(isMine || isFirstOperator(info.person)) && (
            <DecidingButton tone="outline" onDecide={() => command.run(() => client.giveBack(id))}>
              Give back
            </DecidingButton>
          )}
        </div>
      )}
      <Refusal>{command.refusal}</Refusal>
      {isAsking && (
        <CommandDialog
          title={`Take over from ${by}?`}
          verb="Take over"
          onConfirm={() => client.takeOver(id, { force: true })}
          onClose={() => {
            setAsking(false)
            requestAnimationFrame(focusComposer)
          }}
        >
          <p>
            They may be writing a reply. The session will be assigned to you, and everybody in it reads that you have
            joined.
          </p>
        </CommandDialog>
      )}
    </section>
  )
}
