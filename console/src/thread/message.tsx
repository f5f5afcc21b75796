import { Check, Clock } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { MessageView, UnsentMessage } from 'turnwise/client'
import { useServer, useSessionId, useSessionShelf } from '../app/context.ts'
import { startEditing } from '../composer/draft.ts'
import { useCompany } from '../session/company.tsx'
import { formatMoment } from '../text/format.ts'
import { STRATEGIES } from '../text/labels.ts'
import { Button } from '../ui/button.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { Attachments } from './attachments.tsx'
import { Author } from './speaker.tsx'
import { isWaiting } from './timeline.ts'

const USES: Partial<Record<NonNullable<MessageView['control']>, string>> = {
  stop: 'Taken as a stop',
  approval: 'Read as a reply to the approval',
  assent: 'Taken as a go-ahead',
  answer: 'Taken as the answer',
  note: 'Taken as a note',
}

const FATES = {
  queued: ['Queued for the next turn', 'Was queued'],
  joined: ['Joining this turn', 'Joined this turn'],
  restarted: ['Restarting this turn', 'Restarted this turn'],
  alongside: ['To be answered alongside', 'Answered alongside'],
}

/** It stopped the work on a guess, and may have been a request. */
const isGuessedStop = ({ state, screening }: MessageView): boolean => state === 'held' && screening?.finding === 'stop'

function whatBecameOf(message: MessageView, isPaused: boolean): string | undefined {
  const { state, control, fate, whileBusy, screening } = message
  if (isPaused && isWaiting(message)) return 'Kept until resumed'
  if (isGuessedStop(message)) return 'Taken as a stop, and held'
  if (state === 'control') return control && USES[control]
  if (state === 'held') return 'Held'
  if (state === 'withdrawn') return 'Withdrawn'
  if (fate) return FATES[fate][state === 'delivered' ? 1 : 0]
  if (screening?.finding === 'redirect') return 'Taken as a new instruction'
  if (state === 'queued') return 'Queued'
  return state === 'batching' ? STRATEGIES.find(({ strategy }) => strategy === whileBusy)?.label : undefined
}

export const Message = memo(function Message({ message }: { message: MessageView }): ReactNode {
  const { client, isStaff, may } = useServer()
  const { myName, maySteer, isPaused } = useCompany()
  const shelf = useSessionShelf()
  const sessionId = useSessionId()
  const command = useCommand()
  const { id, number, author, role, state, control, edited, screening } = message
  const isOwn = author === myName
  const canChange = (isOwn || isStaff) && (isWaiting(message) || state === 'held')
  const outcome = whatBecameOf(message, isPaused)
  const canSend = state === 'held' || (!isPaused && (state !== 'queued' || maySteer))
  const receipt = `Received #${number}`

  return (
    <div
      className="entry message"
      data-state={state}
      data-own={isOwn || undefined}
      data-role={role}
      data-note={control === 'internal' || undefined}
    >
      <Author {...message} />
      <Content {...message} messageId={id} />
      <div className="message-foot">
        {canChange && (
          <span className="message-controls">
            {(isOwn || (message.relayedBy && may('relay'))) && (
              <Button isSmall onClick={() => startEditing(shelf, message)}>
                Edit
              </Button>
            )}
            <Button isSmall onClick={() => command.run(() => client.withdraw(sessionId, id))}>
              Withdraw
            </Button>
            {canSend && (
              <Button
                isSmall
                title={state === 'queued' ? 'Add it to the turn in progress' : undefined}
                onClick={() =>
                  command.run(() =>
                    client.release(sessionId, id, { whileBusy: state === 'queued' ? 'extend' : undefined }),
                  )
                }
              >
                {isGuessedStop(message) ? 'Send on' : 'Send now'}
              </Button>
            )}
          </span>
        )}
        <span className="facts">
          {outcome && <span title={screening?.basis || undefined}>{outcome}</span>}
          {edited && <span>edited</span>}
        </span>
        <span className="receipt" role="img" aria-label={receipt} title={`${receipt} · ${formatMoment(message.at)}`}>
          <Check />#{number}
        </span>
      </div>
      <Refusal>{command.refusal}</Refusal>
    </div>
  )
})

export function Unsent({ message }: { message: UnsentMessage }): ReactNode {
  const { person } = useServer().info
  const { myName = person.name } = useCompany()
  return (
    <div className="entry message" data-state="unsent" data-own data-note={message.internal || undefined}>
      <Author author={myName} role={person.role} control={message.internal ? 'internal' : undefined} />
      <Content {...message} />
      <div className="message-foot">
        <span className="receipt">
          <Clock />
          Sending…
        </span>
      </div>
    </div>
  )
}

type ContentProps = Pick<UnsentMessage, 'text' | 'attachments'> & { messageId?: string }

function Content({ text, attachments = [], messageId }: ContentProps): ReactNode {
  return (
    <div className="message-content">
      <Attachments attachments={attachments} messageId={messageId} />
      {text && (
        <p className="bubble" dir="auto">
          {text}
        </p>
      )}
    </div>
  )
}
