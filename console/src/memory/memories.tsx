import { Brain } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { TurnwiseError } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { useCurrentAnswer } from '../app/use-answer.ts'
import { Button } from '../ui/button.tsx'
import { Placeholder } from '../ui/placeholder.tsx'
import { messageOf, Refusal } from '../ui/refusal.tsx'
import { MemoryRow } from './memory-row.tsx'

/** What is remembered of the person who is signed in, for them to correct and erase. */
export function Memories(): ReactNode {
  const { client } = useServer()
  const { value: memories, error, readAgain } = useCurrentAnswer(() => client.memories())
  const [news, setNews] = useState('')
  const frame = useRef<HTMLDivElement>(null)

  // A guest's token names nobody of whom anything could be kept.
  if (error instanceof TurnwiseError && error.code === 'forbidden') return <p className="muted">{error.message}</p>

  function onChanged(text: string, how: 'Corrected' | 'Erased'): void {
    setNews(`${how}: ${text}`)
    if (how === 'Erased') frame.current?.focus()
    readAgain()
  }

  return (
    <div ref={frame} className="memories lead" tabIndex={-1}>
      <span className="visually-hidden" role="status">
        {news}
      </span>
      {error !== undefined && (
        <div className="buttons">
          <Refusal>{messageOf(error)}</Refusal>
          <Button isSmall onClick={readAgain}>
            Try again
          </Button>
        </div>
      )}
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
