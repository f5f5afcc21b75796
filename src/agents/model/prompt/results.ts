import type { Person } from '../../../core/vocabulary.ts'
import type { HistoryAction } from '../../../view/history.ts'
import { inert, internalRemark, named, withRole } from '../../adapters/remarks.ts'
import { hasParticipants, isParticipant } from '../../audience.ts'

export interface CallResult {
  type: 'text' | 'error-text'
  value: string
}

const NOT_STARTED = 'It has not started yet.'
const NOT_AGAIN = 'Do not try it again, or another way, unless they ask.'

const FORBIDDEN = "It did not run: the operator's rules forbid it."

const WHAT_BECAME_OF_IT: Record<HistoryAction['state'], string> = {
  done: '',
  failed: 'It failed.',
  rejected: `It did not run: the person refused it. ${NOT_AGAIN}`,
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

/** Where participants are, it matters who decided, and the model itself may have replaced a call. */
function whatBecameOf({ state, by, reason }: HistoryAction): string {
  if (state === 'awaiting_approval') return 'It has not run: it is with operators, who will approve or refuse it.'
  if (state === 'superseded')
    return 'It did not run, and no longer waits: a later message or call replaced it. Propose it again only if it still fits.'
  if (state !== 'rejected' || !by) return WHAT_BECAME_OF_IT[state]
  const refusal = `It did not run: ${withRole(by)}, refused it. ${NOT_AGAIN}`
  return reason && !isParticipant(by) ? `${refusal}\n${internalRemark('their reason, which follows')}` : refusal
}

/** What the model is told of an action. One that is still open gets a result too, since a call needs one. */
export function resultOf(action: HistoryAction, people: readonly Person[]): CallResult {
  const { state, output, reason, edited, participantDescription } = action
  const isShared = hasParticipants(people)
  const isForbidden = state === 'rejected' && !action.by
  const printed = typeof output === 'string' || output === undefined ? output : JSON.stringify(output)
  const lines = [
    edited && '[The operator changed your arguments to the ones shown in this call.]',
    isForbidden ? FORBIDDEN : isShared ? whatBecameOf(action) : WHAT_BECAME_OF_IT[state],
    isForbidden && isShared && internalRemark('the rule, which follows'),
    // A tool may give back what a participant wrote.
    ...[reason, printed].map((text) => (isShared && text ? inert(text) : text)),
  ]
  const told = lines.filter(Boolean).join('\n')
  const knownAs =
    isShared && participantDescription ? `[Participants know this call as ${named(participantDescription)}.]\n` : ''
  const value = knownAs + (told.trim() ? told : '[Done, with no output.]')
  return { type: state === 'failed' ? 'error-text' : 'text', value: value.toWellFormed() }
}
