import { MessageSquareMore } from 'lucide-react'
import type { ReactNode } from 'react'
import { type ActionView, saidSince } from 'turnwise/client'
import { useMessages } from '../session/company.tsx'
import { formatCount } from '../text/format.ts'

/** What participants have written since an action was proposed, which may change the decision. */
export function SaidSince({ action }: { action: ActionView }): ReactNode {
  const said = saidSince({ messages: useMessages() }, action)
  if (said.length === 0) return null
  return (
    <div className="said-since">
      <p className="sub-block">
        <MessageSquareMore />
        Said since this was proposed
      </p>
      <ul>
        {said.map(({ id, author, text, attachments, state }) => (
          <li key={id}>
            <strong>
              <bdi>{author}</bdi>
            </strong>{' '}
            <bdi className="plain">{text}</bdi>{' '}
            <small className="facts">
              {attachments.length > 0 && <span>{formatCount(attachments.length, 'attachment')}</span>}
              {state !== 'delivered' && <span>not yet read by the agent</span>}
            </small>
          </li>
        ))}
      </ul>
    </div>
  )
}
