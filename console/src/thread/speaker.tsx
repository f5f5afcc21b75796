import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import type { MessageView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { useCompany } from '../session/company.tsx'

// Anybody can have any name, so where participants take part a tag says what kind of speaker it is.

export function AgentName(): ReactNode {
  const { agent } = useServer().info
  return (
    <span className="speaker">
      <strong>{agent.name}</strong>
      {useCompany().isShared && <span className="tag">Agent</span>}
    </span>
  )
}

type AuthorProps = Pick<MessageView, 'author' | 'role' | 'control' | 'relayedBy'>

export function Author({ author, role, control, relayedBy }: AuthorProps): ReactNode {
  const { myName, isShared } = useCompany()
  const isStaffs = role === 'operator'
  const isTagged = isShared || control === 'take_over' || control === 'internal'
  if (author === myName && !(isStaffs && isTagged)) return null
  return (
    <span className="speaker author">
      <bdi>{author}</bdi>
      {control === 'internal' ? (
        <span className="tag" data-kind="note">
          <Lock />
          Internal note
        </span>
      ) : (
        isTagged && (
          <span className="tag" data-kind={role}>
            {isStaffs ? 'Staff' : 'Participant'}
          </span>
        )
      )}
      {relayedBy && <small>relayed by {relayedBy}</small>}
    </span>
  )
}
