import { type ReactNode, useCallback, useEffect, useState, useSyncExternalStore } from 'react'
import type { SessionSummary } from 'turnwise/client'
import type { Order } from '../records.ts'
import { client, readThread, type Thread } from './api.ts'
import { Conversation } from './conversation.tsx'

/** The first message under a new id opens the conversation, and makes it this customer's. */
const startConversation = (): void => location.replace(`#${crypto.randomUUID()}`)

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener)
  return () => removeEventListener('hashchange', listener)
}

export function Help({ orders }: { orders: Order[] }): ReactNode {
  const id = useSyncExternalStore(onHashChange, () => location.hash.slice(1))
  const [conversations, setConversations] = useState<SessionSummary[]>([])
  const [opened, setOpened] = useState<{ id: string; thread: Thread | Error }>()

  // Turnwise lists only a customer's own. If that fails, the list stays as it was.
  const refresh = useCallback(() => {
    client.list().then(
      ({ sessions }) => setConversations(sessions),
      () => {},
    )
  }, [])
  useEffect(refresh, [refresh])

  useEffect(() => {
    if (!id) return startConversation()
    const open = (thread: Thread | Error): unknown => location.hash === `#${id}` && setOpened({ id, thread })
    readThread(id).then(open, open)
  }, [id])

  const thread = opened?.id === id ? opened.thread : undefined
  const exists = conversations.some((conversation) => conversation.id === id)
  return (
    <div className="help">
      <aside>
        <h2>Your orders</h2>
        <ul>
          {orders.map(({ number, item, euros }) => (
            <li key={number}>
              {number} · {item} · €{euros}
            </li>
          ))}
        </ul>
        <h2>Your conversations</h2>
        <nav>
          {conversations.map((conversation) => (
            <a key={conversation.id} href={`#${conversation.id}`} aria-current={conversation.id === id}>
              {conversation.title ?? conversation.opening ?? 'Conversation'}
            </a>
          ))}
        </nav>
        <button type="button" className="new" onClick={startConversation}>
          New conversation
        </button>
      </aside>
      {thread instanceof Error ? (
        <p role="alert">{thread.message}</p>
      ) : (
        thread && <Conversation key={id} id={id} thread={thread} exists={exists} onActivity={refresh} />
      )}
    </div>
  )
}
