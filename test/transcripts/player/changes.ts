import { evidenceId } from '../../../src/core/state/evidence.ts'
import type { SessionView } from '../../../src/index.ts'
import type { ActionView, MessageView, QuestionView, TurnView } from '../../../src/view/types.ts'

export const quote = (text: unknown) => JSON.stringify(text)

/** `a1-xyz` is `a1` here. */
export const shortId = (id: string) => id.replace(/-.*/, '')

export function describeMessage({ number, state, fate }: MessageView): string {
  const isNews = fate !== undefined && fate !== 'queued'
  return `#${number} ${state}${isNews ? ` (${fate})` : ''}`
}

export function describeAction({ id, state, late, passed, settledBy }: ActionView): string {
  const decider = state === 'rejected' ? settledBy : state === 'running' || state === 'ready' ? passed?.by : undefined
  const via = state === 'running' && (passed?.via === 'auto' || passed?.via === 'allowance') ? passed.via : undefined
  const remark = late ? 'returned after all' : decider ? `by ${decider}` : via
  return `${shortId(id)} ${state}${remark ? ` (${remark})` : ''}`
}

export function describeQuestion({ id, state, answer }: QuestionView): string {
  return `${shortId(id)} ${state}${answer ? ` (by ${answer.by})` : ''}`
}

export function describeTurn({ id, state, text }: TurnView): string {
  return state === 'live' ? '' : `${id} ${state}${text ? ` ${quote(text)}` : ''}`
}

export const describeWake = ({ note, dueAt }: SessionView['wakes'][0]): string =>
  `wake ${quote(note)} due ${dueAt.slice(5, 19).replace('T', ' ')}`

function describeHeader({ status, needsYou, verdict }: SessionView): string[] {
  const recorded = verdict && `${verdict.outcome} ${quote(verdict.rationale)} by ${verdict.by}`
  const evidence = verdict?.evidence.map((item) => `, resting on ${shortId(evidenceId(item))}`).join('')
  return [
    `verdict ${recorded ? recorded + evidence : 'withdrawn'}`,
    `status ${status}${needsYou ? ' (needs you)' : ''}`,
  ]
}

const statesOf = (view: SessionView): string[] => [
  ...view.messages.map(describeMessage),
  ...view.actions.map(describeAction),
  ...view.questions.map(describeQuestion),
  ...view.wakes.map(describeWake),
  ...view.turns.map(describeTurn),
  ...describeHeader(view),
]

/** What one commit changed for the people who are watching. */
export function describeChanges(before: SessionView, after: SessionView, omitted: string[]): string[] {
  const known = new Set([...statesOf(before), ''])
  const changes = statesOf(after).filter((state) => !known.has(state))
  const said = after.notices.slice(before.notices.length).filter(({ kind }) => !omitted.includes(kind))
  return [...(changes.length > 0 ? [changes.join(', ')] : []), ...said.map(({ text }) => `runtime: ${text}`)]
}
