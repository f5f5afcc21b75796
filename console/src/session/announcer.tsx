import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { SessionView } from 'turnwise/client'
import { useCompany } from './company.tsx'

const LONGEST_TEXT = 600

/** What is worth reading aloud, by a key that stays the same for as long as it is the same news. */
function newsOf(view: SessionView, myName: string | undefined, afterSeq = view.seq): [key: string, text: string][] {
  const { turns, notices, questions, messages } = view
  const said = messages
    .filter(({ seq, author }) => seq > afterSeq && author !== myName)
    .map(({ seq, author, text, control }) => ({
      seq,
      text: `${control === 'internal' ? 'Internal note from ' : ''}${author}: ${text}`,
    }))
  const steps = (turns.at(-1)?.steps ?? []).filter(({ state, text }) => state === 'done' && text !== '')
  return [
    ...steps.map(({ id, text }): [string, string] => [id, text]),
    ...[...notices, ...questions, ...said]
      .filter((item) => item.seq > afterSeq)
      .map(({ seq, text }): [string, string] => [`${seq}`, text]),
  ]
}

/** Tells a screen reader of finished replies, other people's messages, notices and questions. Streaming text would be read word by word. */
export function Announcer({ view }: { view: SessionView }): ReactNode {
  const { myName } = useCompany()
  const [spoken, setSpoken] = useState('')
  const told = useRef<{ seq: number; keys: Set<string> }>(undefined)

  useEffect(() => {
    const before = told.current
    if (before?.seq === view.seq) return
    const news = newsOf(view, myName, before?.seq)
    told.current = { seq: view.seq, keys: new Set(news.map(([key]) => key)) }
    const fresh = before ? news.filter(([key]) => !before.keys.has(key)) : []
    const text = fresh.map(([, text]) => text.slice(0, LONGEST_TEXT)).join('\n')
    if (!text) return
    const { ariaNotify } = document as { ariaNotify?(text: string): void }
    if (ariaNotify) ariaNotify.call(document, text)
    else setSpoken(text)
  }, [view, myName])

  return (
    <div className="visually-hidden" aria-live="polite">
      {spoken}
    </div>
  )
}
