import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { SessionView } from 'turnwise/client'

const LONGEST_TEXT = 600

/** What is worth reading aloud, by a key that stays the same for as long as it is the same news. */
function newsOf({ seq, turns, notices, questions }: SessionView, afterSeq = seq): [key: string, text: string][] {
  const steps = (turns.at(-1)?.steps ?? []).filter(({ state, text }) => state === 'done' && text !== '')
  return [
    ...steps.map(({ id, text }): [string, string] => [id, text]),
    ...[...notices, ...questions]
      .filter((item) => item.seq > afterSeq)
      .map(({ seq, text }): [string, string] => [`${seq}`, text]),
  ]
}

/** Tells a screen reader of finished replies, notices and questions. Streaming text would be read word by word. */
export function Announcer({ view }: { view: SessionView }): ReactNode {
  const [spoken, setSpoken] = useState('')
  const told = useRef<{ seq: number; keys: Set<string> }>(undefined)

  useEffect(() => {
    const before = told.current
    if (before?.seq === view.seq) return
    const news = newsOf(view, before?.seq)
    told.current = { seq: view.seq, keys: new Set(news.map(([key]) => key)) }
    const fresh = before ? news.filter(([key]) => !before.keys.has(key)) : []
    const text = fresh.map(([, text]) => text.slice(0, LONGEST_TEXT)).join('\n')
    if (!text) return
    const { ariaNotify } = document as { ariaNotify?(text: string): void }
    if (ariaNotify) ariaNotify.call(document, text)
    else setSpoken(text)
  }, [view])

  return (
    <div className="visually-hidden" aria-live="polite">
      {spoken}
    </div>
  )
}
