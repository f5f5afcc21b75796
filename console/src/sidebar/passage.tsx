import type { ReactNode } from 'react'
import type { Match } from 'turnwise/client'

const SOURCES = {
  message: 'Message',
  reply: 'Agent',
  question: 'Question',
  answer: 'Answer',
  title: 'Title',
  goal: 'Goal',
}

/** A match's text, with the words that were found marked. */
export function Marked({ match: { text, ranges } }: { match: Match }): ReactNode {
  return [
    ...ranges.flatMap(([start, end], index) => [
      text.slice(ranges[index - 1]?.[1] ?? 0, start),
      <mark key={start}>{text.slice(start, end)}</mark>,
    ]),
    text.slice(ranges.at(-1)?.[1] ?? 0),
  ]
}

export function Passage({ match }: { match: Match }): ReactNode {
  return (
    <span className="passage">
      <bdi className="source">{match.author ?? SOURCES[match.kind]}</bdi>:{' '}
      <bdi>
        <Marked match={match} />
      </bdi>
    </span>
  )
}
