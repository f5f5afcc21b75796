import { Plus } from 'lucide-react'
import { type ReactNode, useEffect, useId, useRef, useState } from 'react'
import { Button } from '../ui/button.tsx'
import { CommandDialog } from '../ui/dialog.tsx'
import { changingPeople } from './use-people.ts'

const PAGE_SIZE = 20

/** A token or a linked account. */
export interface AccessRow {
  key: string
  name: string
  tag?: string
  facts: ReactNode
  /** How it is ended, and what the person is asked first. */
  ending: { verb: string; title: string; warning: string; end(): Promise<void> }
}

interface AccessListProps {
  title: string
  about: string
  /** Undefined until they are known. */
  rows: AccessRow[] | undefined
  adding?: { label: string; start(): void }
}

/** One section of the People page. */
export function AccessList({ title, about, rows, adding }: AccessListProps): ReactNode {
  const titleId = useId()
  const heading = useRef<HTMLHeadingElement>(null)
  const [count, setCount] = useState(PAGE_SIZE)
  const [ending, setEnding] = useState<AccessRow['ending']>()
  const hasEnded = useRef(false)

  // The button that opened the dialog goes with its row, and nothing takes the focus while the dialog is open.
  useEffect(() => {
    if (ending || !hasEnded.current) return
    hasEnded.current = false
    heading.current?.focus()
  }, [ending])

  async function end(command: Promise<void>): Promise<void> {
    await changingPeople(command)
    hasEnded.current = true
  }

  return (
    <section className="access-list" aria-labelledby={titleId}>
      <header>
        <div>
          <h2 id={titleId} ref={heading} tabIndex={-1}>
            {title}
          </h2>
          <p className="muted">{about}</p>
        </div>
        {adding && (
          <Button tone="outline" icon={Plus} onClick={adding.start}>
            {adding.label}
          </Button>
        )}
      </header>
      {rows?.length === 0 && <p className="none">None.</p>}
      <ul>
        {rows?.slice(0, count).map(({ key, name, tag, facts, ending }) => (
          <li key={key}>
            <div>
              <p className="speaker">
                <bdi>{name}</bdi>
                {tag && <span className="tag">{tag}</span>}
              </p>
              <small className="facts">{facts}</small>
            </div>
            <Button aria-label={`${ending.verb} ${name}`} onClick={() => setEnding(ending)}>
              {ending.verb}
            </Button>
          </li>
        ))}
      </ul>
      {rows && rows.length > count && (
        <Button isSmall onClick={() => setCount(count * 2)}>
          Show more of {rows.length.toLocaleString()}
        </Button>
      )}
      {ending && (
        <CommandDialog
          title={ending.title}
          verb={ending.verb}
          isDestructive
          onConfirm={() => end(ending.end())}
          onClose={() => setEnding(undefined)}
        >
          <p>{ending.warning}</p>
        </CommandDialog>
      )}
    </section>
  )
}
