import type { HistoryAction } from '../../view/history.ts'

export interface Result {
  type: 'text' | 'error-text'
  value: string
}

const NOT_STARTED = 'It has not started yet.'

const WHAT_BECAME_OF_IT: Record<HistoryAction['state'], string> = {
  done: '',
  failed: 'It failed.',
  rejected: 'It did not run: the person refused it. Do not try it again, or another way, unless they ask.',
  superseded:
    'It did not run: the person wrote something first, which follows. Propose it again only if it still fits.',
  cancelled: 'It did not run: it was cancelled.',
  interrupted: 'It was cut off, and may have taken effect. Check before you repeat it.',
  suggested: 'It did not run: it was only shown to the person as a suggestion.',
  held: NOT_STARTED,
  undo_window: NOT_STARTED,
  ready: NOT_STARTED,
  awaiting_approval: 'It has not started: it awaits approval.',
  running: 'It is still running.',
}

/** What the model is told of an action. One that is still open gets a result too, since a call needs one. */
export function resultOf({ state, output, reason, edited }: HistoryAction): Result {
  const printed = typeof output === 'string' || output === undefined ? output : JSON.stringify(output)
  const lines = [
    edited && '[The operator changed your arguments to the ones shown in this call.]',
    WHAT_BECAME_OF_IT[state],
    reason,
    printed,
  ]
  const value = lines.filter(Boolean).join('\n').toWellFormed()
  return { type: state === 'failed' ? 'error-text' : 'text', value: value.trim() ? value : '[Done, with no output.]' }
}
