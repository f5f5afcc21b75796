import { useChat } from '@ai-sdk/react'
import { DefaultChatTransport, isToolUIPart, type UIMessage } from 'ai'
import { Children, type ReactNode } from 'react'
import { createRoot } from 'react-dom/client'
import { Picture } from './picture.tsx'

const settings = new URLSearchParams(location.hash.slice(1))
const id = settings.get('session') ?? 'demo'
const headers = { authorization: `Bearer ${settings.get('token')}` }
const transport = new DefaultChatTransport({ api: '/v1/chat', headers })

function Chat({ history }: { history: UIMessage[] }): ReactNode {
  const chat = useChat({ id, transport, messages: history, resume: true })

  async function decide(approvalId: string, approved: boolean): Promise<void> {
    await chat.addToolApprovalResponse({ id: approvalId, approved })
    await chat.sendMessage()
  }

  function show(part: UIMessage['parts'][number]): ReactNode {
    if (part.type === 'text') return <p className={part.providerMetadata?.turnwise && 'notice'}>{part.text}</p>
    if (part.type === 'file') return <Picture part={part} headers={headers} />
    if (!isToolUIPart(part) || part.state !== 'approval-requested') return null
    return (
      <>
        <button type="button" onClick={() => decide(part.approval.id, true)}>
          Approve
        </button>
        <button type="button" onClick={() => decide(part.approval.id, false)}>
          Reject
        </button>
      </>
    )
  }

  function send(form: FormData): void {
    const picked = new DataTransfer()
    for (const file of form.getAll('pictures')) if (file instanceof File && file.name) picked.items.add(file)
    void chat.sendMessage({ text: String(form.get('text')), files: picked.files })
  }

  // useChat's own stop() only hangs up, and a closed connection is never a stop.
  const stop = (): Promise<Response> => fetch(`/v1/sessions/${id}/stop`, { method: 'POST', headers })

  return (
    <main>
      {chat.messages.map(({ id, role, parts }) => (
        <article key={id} className={role}>
          {Children.toArray(parts.map(show))}
        </article>
      ))}
      {chat.error && <p role="alert">{chat.error.message}</p>}
      {/* The form is never disabled: people may add to their message at any time. */}
      <form action={send}>
        <input name="text" aria-label="Message" placeholder="Try: refund 1002" autoComplete="off" required />
        <input name="pictures" aria-label="Pictures" type="file" accept="image/*" multiple />
        <button type="submit">Send</button>
        <button type="button" onClick={stop}>
          Stop
        </button>
      </form>
    </main>
  )
}

const { messages, error } = await (await fetch(`/v1/chat/${id}/messages`, { headers })).json()
createRoot(document.getElementById('root') ?? document.body).render(error ? error.message : <Chat history={messages} />)
