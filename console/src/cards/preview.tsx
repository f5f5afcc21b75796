import type { ReactNode } from 'react'
import type { ActionView } from 'turnwise/client'
import { Scrolling } from '../text/code-block.tsx'
import { Exact } from '../text/exact.tsx'
import { formatCount } from '../text/format.ts'

export function PreviewBox({ preview: { kind, text } }: { preview: NonNullable<ActionView['preview']> }): ReactNode {
  if (kind === 'diff') return <Diff text={text} />
  if (kind === 'text') {
    return (
      <Scrolling className="box capped">
        <Exact>{text}</Exact>
      </Scrolling>
    )
  }
  // A command wraps and never scrolls, so that no part of it is out of sight.
  return (
    <pre className="box command" dir="ltr">
      <Exact>{text}</Exact>
    </pre>
  )
}

type LineKind = 'file' | 'hunk' | 'added' | 'removed' | 'kept'

function linesOf(diff: string): { number: number; kind: LineKind; text: string }[] {
  const lines = diff.replace(/\n$/, '').split('\n')
  // Past the first hunk, a line that starts with "---" is a removed line that started with "--".
  const bodyStart = lines.findIndex((line) => line.startsWith('@@'))
  const kinds: Record<string, LineKind> = { '@': 'hunk', '+': 'added', '-': 'removed' }
  return lines.map((text, number) => ({
    number,
    text,
    kind: number < bodyStart ? 'file' : (kinds[text.charAt(0)] ?? 'kept'),
  }))
}

function Diff({ text }: { text: string }): ReactNode {
  const lines = linesOf(text)
  const count = (kind: LineKind): number => lines.filter((line) => line.kind === kind).length
  return (
    <div className="code-block diff">
      <div className="code-head">
        {formatCount(count('added'), 'line')} added, {count('removed')} removed
      </div>
      <DiffLines text={text} />
    </div>
  )
}

export function DiffLines({ text }: { text: string }): ReactNode {
  return (
    <Scrolling className="capped">
      {linesOf(text).map(({ number, kind, text }) => (
        <span key={number} data-line={kind}>
          <Exact>{`${text}\n`}</Exact>
        </span>
      ))}
    </Scrolling>
  )
}
