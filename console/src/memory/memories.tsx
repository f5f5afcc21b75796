import { Brain } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { type Client, hasCode } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { tellReadings, useReading } from '../app/use-reading.ts'
import { Dialog } from '../ui/dialog.tsx'
import { MenuItem } from '../ui/menu.tsx'
import { Placeholder } from '../ui/placeholder.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { MemoryRow } from './memory-row.tsx'

/** A guest's token names nobody of whom anything could be kept, and they get the sentence that says so. */
const readMemories = (client: Client): Promise<Awaited<ReturnType<Client['memories']>> | string> =>
  client.memories().catch((error: unknown) => {
    if (hasCode(error, 'forbidden')) return error.message
    throw error
  })

/** What is remembered of the person who is signed in, for them to correct and erase. */
export function Memories(): ReactNode {
  const { value: memories, error } = useReading(readMemories)
  const [news, setNews] = useState('')
  const frame = useRef<HTMLDivElement>(null)

  if (typeof memories === 'string') return <p className="muted">{memories}</p>

  function onChanged(text: string, how: 'Corrected' | 'Erased'): void {
    setNews(`${how}: ${text}`)
    if (how === 'Erased') frame.current?.focus()
    tellReadings({ type: 'changed' })
  }

  return (
    <div ref={frame} className="memories lead" tabIndex={-1}>
      <span className="visually-hidden" role="status">
        {news}
      </span>
      <Refusal>{error}</Refusal>
      {memories?.length === 0 && (
        <Placeholder icon={Brain} title="Nothing is remembered of you">
          What the agent keeps about you from one session to the next will be listed here.
        </Placeholder>
      )}
      {memories && memories.length > 0 && (
        <>
          <p className="muted">
            The agent knows these in every session that is yours alone. Nobody else can see this list.
          </p>
          <ul aria-label="What is remembered">
            {memories.map((memory) => (
              <MemoryRow key={memory.id} memory={memory} onChanged={onChanged} />
            ))}
          </ul>
        </>
      )}
    </div>
  )
}

/** Somebody whose token opens one session has no sidebar and no other page, so they get a menu item and a dialog. */
export function useMemoryDialog(): { item?: ReactNode; dialog?: ReactNode } {
  const { sessionId } = useServer().info
  const [isOpen, setOpen] = useState(false)
  if (sessionId === undefined) return {}
  return {
    item: (
      <>
        <MenuItem icon={Brain} onClick={() => setOpen(true)}>
          Memory
        </MenuItem>
        <hr />
      </>
    ),
    dialog: isOpen && (
      <Dialog title="Memory" onClose={() => setOpen(false)}>
        <Memories />
      </Dialog>
    ),
  }
}
