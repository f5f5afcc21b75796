import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { SessionView } from 'turnwise/client'
import type { Session } from 'turnwise/react'
import { useServer } from '../app/context.ts'
import { ACTION_STATES } from '../cards/action-wording.ts'
import { Exact } from '../text/exact.tsx'
import { formatName } from '../text/format.ts'
import { Button } from '../ui/button.tsx'
import { Form } from '../ui/form.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'

/** A verdict can cite this many of the latest actions that ran. */
const MOST_EVIDENCE = 20

interface ConcludeFormProps {
  view: SessionView
  conclude: Session['conclude']
  onClose(): void
}

/** Not a dialog, so that the operator can read the thread while writing the rationale. */
export function ConcludeForm({ view, conclude, onClose }: ConcludeFormProps): ReactNode {
  const { outcomes } = useServer().info
  const { recommendation } = view
  const [outcome, setOutcome] = useState(recommendation?.outcome ?? '')
  const [rationale, setRationale] = useState(recommendation?.rationale ?? '')
  const [leftOut, setLeftOut] = useState<string[]>([])
  const command = useCommand()
  const form = useRef<HTMLFormElement>(null)
  const ran = view.actions.filter(({ runs }) => runs.length > 0).slice(-MOST_EVIDENCE)

  useEffect(() => {
    const { current } = form
    ;(current?.querySelector<HTMLElement>(':checked[type=radio]') ?? current?.querySelector('input'))?.focus()
    return () => document.getElementById('conclude')?.focus()
  }, [])

  async function submit(): Promise<void> {
    const actionIds = leftOut.length > 0 ? ran.map(({ id }) => id).filter((id) => !leftOut.includes(id)) : undefined
    if (await command.run(() => conclude({ outcome, rationale, actionIds }))) onClose()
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
              {each === recommendation?.outcome && <small>recommended</small>}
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
        {ran.length > 0 && (
          <fieldset className="evidence">
            <legend>Rests on</legend>
            {ran.map(({ id, description, state }) => (
              <label key={id}>
                <input
                  type="checkbox"
                  checked={!leftOut.includes(id)}
                  onChange={({ target }) =>
                    setLeftOut(target.checked ? leftOut.filter((other) => other !== id) : [...leftOut, id])
                  }
                />
                <span>
                  <Exact>{description}</Exact> <span className="muted">· {ACTION_STATES[state].label}</span>
                </span>
              </label>
            ))}
          </fieldset>
        )}
        <Refusal>{command.refusal}</Refusal>
        <div className="buttons end">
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
