import { ThumbsDown, ThumbsUp } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { TurnView } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { useCompany } from '../session/company.tsx'
import { Markdown } from '../text/markdown.tsx'
import { Button } from '../ui/button.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { Moment } from '../ui/time.tsx'

type Addendum = TurnView['addenda'][number]

const SCORES: [score: keyof Addendum['scores'], label: string, weight: string][] = [
  ['recency', 'Recency', '0.35'],
  ['frequency', 'Frequency', '0.25'],
  ['promise', 'A promise', '0.20'],
  ['emotion', 'Feeling', '0.10'],
  ['action', 'A clear next step', '0.10'],
  ['redundancy', 'Repeats the reply', '−0.10'],
]

const SOURCES = { message: 'Message', reply: 'Reply', note: 'Note', calendar: 'Calendar', summary: 'Summary' }

export function AddendumCard({ addendum }: { addendum: Addendum }): ReactNode {
  const { client, isStaff } = useServer()
  const { myName } = useCompany()
  const sessionId = useSessionId()
  const command = useCommand()
  const [showsWhy, setShowsWhy] = useState(false)
  const { id, text, sticker, to, useful, closed } = addendum
  const path = `/sessions/${encodeURIComponent(sessionId)}/addenda/${encodeURIComponent(id)}/rate`
  const rate = (rating: string) => (): Promise<boolean> => command.run(() => client.request('POST', path, { rating }))

  return (
    <div className="thread-item addendum" role="note" aria-label="Addendum" data-closed={closed}>
      <Markdown text={sticker ? `${sticker} ${text}` : text} />
      {(isStaff || to === myName) && (
        <div className="buttons">
          <Button isSmall aria-expanded={showsWhy} onClick={() => setShowsWhy(!showsWhy)}>
            Why this?
          </Button>
          <Button isSmall icon={ThumbsUp} label="Useful" aria-pressed={useful === true} onClick={rate('useful')} />
          <Button
            isSmall
            icon={ThumbsDown}
            label="Not useful"
            aria-pressed={useful === false}
            onClick={rate('not_useful')}
          />
          {closed ? (
            <small>{closed === 'done' ? 'Marked done' : 'Dismissed'}. It won't come up again.</small>
          ) : (
            <>
              <Button isSmall onClick={rate('done')}>
                Done
              </Button>
              <Button isSmall onClick={rate('dismissed')}>
                Dismiss
              </Button>
            </>
          )}
        </div>
      )}
      <Refusal>{command.refusal}</Refusal>
      {showsWhy && <Why addendum={addendum} />}
    </div>
  )
}

function Why({ addendum: { reason, utility, scores, sources } }: { addendum: Addendum }): ReactNode {
  return (
    <div className="card why-this">
      <p>
        {reason === 'check_in' ? 'Its check-in was due.' : 'It was left open, and scored high enough to mention.'}{' '}
        Utility <strong>{utility.toFixed(2)}</strong>.
      </p>
      <dl className="scores">
        {SCORES.map(([score, label, weight]) => (
          <div key={score}>
            <dt>{label}</dt>
            <dd>
              <span className="bar">
                <span style={{ scale: `${scores[score]} 1` }} />
              </span>
              {scores[score].toFixed(2)} × {weight}
            </dd>
          </div>
        ))}
      </dl>
      {sources.map(({ kind, id, at, day, quote }) => (
        <blockquote key={`${kind} ${id} ${quote}`}>
          <p dir="auto">{quote}</p>
          <small>
            {SOURCES[kind]} · {day ? <time dateTime={day}>{day}</time> : <Moment at={at} />}
          </small>
        </blockquote>
      ))}
    </div>
  )
}
