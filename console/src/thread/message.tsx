import { Check, Clock } from 'lucide-react'
import { type ComponentProps, memo, type ReactNode } from 'react'
import type { MessageView } from 'turnwise/client'
import { useServer, useSessionId, useSessionShelf } from '../app/context.ts'
import { closeEdit, isChangeable, releaseOf, startEditing, useIsEdited } from '../composer/edits.ts'
import { focusComposer } from '../composer/focus.ts'
import { GoBack } from '../going-back/go-back.tsx'
import type { Amendment, KeptMessage } from '../outbox/commands.ts'
import { useAmendment } from '../outbox/use-outbox.ts'
import { useCompany } from '../session/company.tsx'
import { formatMoment } from '../text/format.ts'
import { Button } from '../ui/button.tsx'
import { Attachments } from './attachments.tsx'
import { isGuessedStop, type SideAnswer, whatBecameOf } from './outcome.ts'
import { Author } from './speaker.tsx'

interface MessageProps extends Pick<ComponentProps<'div'>, 'ref' | 'style'> {
  message: MessageView
  sideAnswer?: SideAnswer
  /** What moves it in the queue. */
  grip?: ReactNode
  isDragged?: boolean
}

const describe = ({ text, withdraw }: Amendment): string =>
  withdraw ? 'Withdrawing…' : text === undefined ? 'Sending now…' : 'Saving…'

export const Message = memo(function Message({
  message,
  sideAnswer,
  grip,
  isDragged,
  ...box
}: MessageProps): ReactNode {
  const { isStaff } = useServer()
  const { myName, isPaused } = useCompany()
  const { id, number, author, role, state, control, edited, screening } = message
  const amendment = useAmendment(id)
  const isEdited = useIsEdited(useSessionShelf(), id) || message.editingUntilAt !== undefined
  const isOwn = author === myName
  const outcome = whatBecameOf(message, isPaused, sideAnswer)
  const change = amendment ? describe(amendment) : isEdited && 'Being edited'
  const receipt = `Received #${number}`

  return (
    <div
      {...box}
      className="thread-item message"
      data-state={state}
      data-own={isOwn || undefined}
      data-role={role}
      data-note={control === 'internal' || undefined}
      data-edited={(isEdited && !amendment) || undefined}
      data-dragged={isDragged || undefined}
    >
      <Author {...message} />
      <Content attachments={message.attachments} text={amendment?.text ?? message.text} messageId={id} />
      <div className="message-foot">
        {change && <span className="change">{change}</span>}
        {(isOwn || isStaff) && isChangeable(message) && <Controls message={message} amendment={amendment} />}
        <GoBack message={message} />
        <span className="facts">
          {outcome && <span title={screening?.basis || undefined}>{outcome}</span>}
          {edited && <span>edited</span>}
        </span>
        <span className="receipt" role="img" aria-label={receipt} title={`${receipt} · ${formatMoment(message.at)}`}>
          <Check />#{number}
        </span>
        {grip}
      </div>
    </div>
  )
})

function Controls({ message, amendment }: { message: MessageView; amendment: Amendment | undefined }): ReactNode {
  const { may, outbox } = useServer()
  const company = useCompany()
  const shelf = useSessionShelf()
  const sessionId = useSessionId()
  const { id: messageId, author, state, relayedBy } = message
  const release = releaseOf(message, company)
  // They keep their place meanwhile, so that nothing else slides under the pointer.
  const isBusy = Boolean(amendment?.withdraw || amendment?.release)
  const unlessBusy = (act: () => void) => (): void => void (isBusy || act())

  function edit(): void {
    startEditing(shelf, { id: messageId, text: amendment?.text ?? message.text })
    focusComposer()
  }

  function withdraw(): void {
    closeEdit(shelf, messageId)
    outbox.amend(sessionId, { messageId, withdraw: true })
  }

  /** It goes as the editor has it. */
  const sendNow = (): void => outbox.amend(sessionId, { messageId, text: closeEdit(shelf, messageId), release })

  return (
    <span className="message-controls">
      {(author === company.myName || (relayedBy && may('relay'))) && (
        <Button isSmall isBusy={isBusy} onClick={unlessBusy(edit)}>
          Edit
        </Button>
      )}
      <Button isSmall isBusy={amendment?.withdraw} onClick={() => amendment?.withdraw || withdraw()}>
        Withdraw
      </Button>
      {release && (
        <Button
          isSmall
          isBusy={isBusy}
          title={state === 'queued' ? 'Add it to the turn in progress' : undefined}
          onClick={unlessBusy(sendNow)}
        >
          {isGuessedStop(message) ? 'Send on' : 'Send now'}
        </Button>
      )}
    </span>
  )
}

export function Unsent({ message }: { message: KeptMessage }): ReactNode {
  const { person } = useServer().info
  const { myName = person.name } = useCompany()
  const amendment = useAmendment(message.id)
  return (
    <div className="thread-item message" data-state="unsent" data-own data-note={message.internal || undefined}>
      <Author author={myName} role={person.role} control={message.internal ? 'internal' : undefined} />
      <Content attachments={message.attachments} text={amendment?.text ?? message.text} />
      <div className="message-foot">
        <span className="receipt">
          <Clock />
          Sending…
        </span>
      </div>
    </div>
  )
}

type ContentProps = Pick<KeptMessage, 'text' | 'attachments'> & { messageId?: string }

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
