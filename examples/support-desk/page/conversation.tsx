import { useChat } from '@ai-sdk/react'
import { Children, type ReactNode, useEffect, useRef, useState } from 'react'
import { client, type Message, type Thread, transport } from './api.ts'
import { useNews } from './use-news.ts'

const ACTION_STATES: Record<string, string> = {
  awaiting_approval: 'Waiting for staff',
  done: 'Done',
  rejected: 'Turned down',
  superseded: 'Replaced',
  cancelled: 'Cancelled',
  failed: 'Not possible',
  interrupted: 'Interrupted',
}

interface Props {
  id: string
  thread: Thread
  exists: boolean
  /** Called when a request begins or ends, which is when the list of conversations may change. */
  onActivity(): void
}

export function Conversation({ id, thread, exists, onActivity }: Props): ReactNode {
  // `chat.error` would be cleared by the next resume.
  const [problem, setProblem] = useState<Error>()
  const chat = useChat<Message>({ id, transport, messages: thread.messages, resume: true, onError: setProblem })
  useNews(chat, thread.seq, exists)
  const { messages, status } = chat
  const isBusy = status === 'submitted' || status === 'streaming'

  const end = useRef<HTMLFormElement>(null)
  useEffect(() => void (status && onActivity()), [status, onActivity])
  useEffect(() => void (messages.length > 0 && end.current?.scrollIntoView({ block: 'nearest' })), [messages])

  function send(form: FormData): void {
    setProblem(undefined)
    void chat.sendMessage({ text: String(form.get('text')) })
  }

  function retry(): void {
    setProblem(undefined)
    void chat.regenerate()
  }

  return (
    <main>
      <div role="log" aria-label="Conversation">
        {messages.length === 0 && <p className="notice">Ask about an order, for a refund, or for a person.</p>}
        {messages.map((message) => (
          <Bubble key={message.id} message={message} />
        ))}
      </div>
      {problem && messages.at(-1)?.role === 'user' && (
        <p role="alert">
          Your message has had no answer.{' '}
          <button type="button" onClick={retry}>
            Try again
          </button>
        </p>
      )}
      {/* It is never disabled: a customer may write while a refund waits. */}
      <form action={send} ref={end}>
        <input name="text" aria-label="Message" placeholder="Write a message" autoComplete="off" required />
        <button type="submit">Send</button>
        {/* useChat's own stop() only hangs up. */}
        <button type="button" disabled={!isBusy} onClick={() => client.stop(id).catch(setProblem)}>
          Stop
        </button>
      </form>
    </main>
  )
}

function Bubble({ message: { role, metadata, parts } }: { message: Message }): ReactNode {
  const speaker = role === 'user' ? 'own' : metadata?.author ? 'staff' : 'agent'
  const hasWords = parts.some((part) => part.type === 'text' && !part.providerMetadata)
  return (
    <article className={speaker}>
      {speaker === 'staff' && <h3>{metadata?.author} · staff</h3>}
      {speaker === 'agent' && hasWords && <h3>Assistant · automated</h3>}
      {Children.toArray(parts.map(show))}
    </article>
  )
}

function show(part: Message['parts'][number]): ReactNode {
  if (part.type === 'data-action')
    return (
      <p className="action">
        <span>{part.data.description}</span> <b>{ACTION_STATES[part.data.state] ?? 'Under way'}</b>
      </p>
    )
  // A file is an address under the API, which the cookie opens. Any other is the sender's choice, and is not offered.
  if (part.type === 'file') return part.url.startsWith('/v1/') && <a href={`/support${part.url}`}>Attached file</a>
  if (part.type !== 'text') return null
  const kind = part.providerMetadata?.turnwise?.kind
  // The heading and the action's card say these already.
  if (kind === 'speaker' || kind === 'approval') return null
  return <p className={kind ? 'notice' : 'words'}>{part.text}</p>
}
