import { type ReactNode, useEffect, useRef, useState } from 'react'
import { citing, earlierNote, evidenceId, type SessionView } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { useServer } from '../app/context.ts'
import { EvidenceLine } from '../cards/verdict-card.tsx'
import { formatCount, formatName } from '../text/format.ts'
import { Button } from '../ui/button.tsx'
import { Form } from '../ui/form.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'

interface ConcludeFormProps {
  view: SessionView
  conclude: Session['conclude']
  onClose(): void
}

/** Not a dialog, so that the operator can read the thread while writing the rationale. */
export function ConcludeForm({ view, conclude, onClose }: ConcludeFormProps): ReactNode {
  const { outcomes } = useServer().info
  const { recommendation, citable } = view
  const isEarlier = recommendation?.turnId !== view.turns.at(-1)?.id
  const [outcome, setOutcome] = useState(recommendation?.outcome ?? '')
  const [rationale, setRationale] = useState(recommendation?.rationale ?? '')
  const [leftOut, setLeftOut] = useState<string[]>([])
  const command = useCommand()
  const form = useRef<HTMLFormElement>(null)
  // What arrives later is listed only on request, so that nothing unseen is cited and no button moves.
  const [listed, setListed] = useState(citable?.latest ?? [])
  const citableIds = new Set(citable?.latest.map(evidenceId))
  const shown = listed.filter((item) => citableIds.has(evidenceId(item)))
  const cited = shown.filter((item) => !leftOut.includes(evidenceId(item)))
  const newCount = citableIds.size - shown.length

  useEffect(() => {
    const { current } = form
    ;(current?.querySelector<HTMLElement>(':checked[type=radio]') ?? current?.querySelector('input'))?.focus()
    return () => document.getElementById('conclude')?.focus()
  }, [])

  async function submit(): Promise<void> {
    if (await command.run(() => conclude({ outcome, rationale, ...citing(cited) }))) onClose()
  }

  return (
    <Form ref={form} className="conclude-form" aria-label="Record a verdict" onSubmit={submit} onEscape={onClose}>
      <div className="column stack">
        <fieldset className="choices inline">
          <legend>Outcome</legend>
          {outcomes.map((each) => (
            <label key={each}>
              <input
                type="radio"
                name="outcome"
                required
                checked={each === outcome}
                onChange={() => setOutcome(each)}
              />
              {formatName(each)}
              {each === recommendation?.outcome && <small>recommended{isEarlier && ' earlier'}</small>}
            </label>
          ))}
        </fieldset>
        <label className="field">
          Rationale
          <textarea
            rows={2}
            dir="auto"
            placeholder="What showed it?"
            value={rationale}
            onChange={(event) => setRationale(event.target.value)}
          />
        </label>
        {shown.length > 0 && (
          <fieldset className="evidence">
            <legend>
              Rests on {cited.length} of {formatCount(shown.length, 'result')}
            </legend>
            {citable?.earlierCount ? <p className="muted">{earlierNote(citable.earlierCount)}</p> : null}
            {shown.map((item) => {
              const id = evidenceId(item)
              return (
                <label key={id}>
                  <input
                    type="checkbox"
                    checked={!leftOut.includes(id)}
                    onChange={({ target }) =>
                      setLeftOut(target.checked ? leftOut.filter((other) => other !== id) : [...leftOut, id])
                    }
                  />
                  <EvidenceLine item={item} />
                </label>
              )
            })}
          </fieldset>
        )}
        <Refusal>{command.refusal}</Refusal>
        <div className="buttons end">
          <span className="arrived" role="status">
            {newCount > 0 && (
              <Button tone="outline" onClick={() => setListed(citable?.latest ?? [])}>
                Add {formatCount(newCount, 'new result')}
              </Button>
            )}
          </span>
          {view.turns.at(-1)?.state === 'live' && <span className="muted">This stops the work in progress.</span>}
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="primary" isBusy={command.isBusy}>
            Record verdict
          </Button>
        </div>
      </div>
    </Form>
  )
}
