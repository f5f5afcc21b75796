import {
  Ban,
  Check,
  Clock,
  Lightbulb,
  LoaderCircle,
  type LucideIcon,
  Minus,
  Pause,
  ShieldQuestion,
  Timer,
  TriangleAlert,
  Undo2,
  X,
} from 'lucide-react'
import { type ActionView, isForbidden } from 'turnwise/client'
import { formatDuration } from '../text/format.ts'

export const ACTION_STATES: Record<ActionView['state'], { label: string; icon: LucideIcon }> = {
  held: { label: 'Held', icon: Pause },
  undo_window: { label: 'About to run', icon: Timer },
  awaiting_approval: { label: 'Needs approval', icon: ShieldQuestion },
  ready: { label: 'Up next', icon: Clock },
  running: { label: 'Running', icon: LoaderCircle },
  done: { label: 'Done', icon: Check },
  failed: { label: 'Failed', icon: X },
  rejected: { label: 'Rejected', icon: Ban },
  superseded: { label: 'Superseded', icon: Undo2 },
  cancelled: { label: 'Cancelled', icon: Minus },
  interrupted: { label: 'Interrupted', icon: TriangleAlert },
  suggested: { label: 'Suggested', icon: Lightbulb },
}

/** Whether a person can still keep it from running. */
export const isAtGate = ({ gate, startedAt, endedAt }: ActionView): boolean => gate !== 'none' && !startedAt && !endedAt

/** The state, with who brought it about where a person did and the reader may know. */
export function describeState(action: ActionView): string[] {
  const { state, settledBy, passed, proposedArgs, gate, ruling } = action
  const { label } = ACTION_STATES[state]
  if (isForbidden(action)) return ['Forbidden by a rule']
  if (settledBy && (state === 'rejected' || state === 'cancelled')) return [`${label} by ${settledBy}`]
  if (gate === 'none' && ruling?.rule) return [label, 'allowed by a rule']
  if (passed?.via === 'allowance') return [label, passed.by ? `allowed by ${passed.by}` : 'allowed earlier']
  if (passed?.via === 'auto') return [label, 'approved automatically']
  if (!passed?.by || passed.via === 'window' || passed.via === 'judged') return [label]
  return [label, `${proposedArgs === undefined ? '' : 'edited and '}approved by ${passed.by}`]
}

const REFUSAL_IN_REASON = /(The sandbox refused .*?)(?: If there is no other way, .*)?$/
const REFUSAL_IN_OUTPUT = /^\[(The sandbox refused .*?)(?: If there is no other way, .*)?\]$/

/**
 * Takes what the sandbox refused out of the reason, or out of the last line of a command that went on regardless,
 * without the advice that is meant for the model.
 */
export function splitReason({ reason, output, confinement, settledBy }: ActionView): {
  reason?: string
  sandboxRefusal?: string
} {
  if (!confinement || settledBy) return { reason }
  const inReason = reason?.match(REFUSAL_IN_REASON)
  if (inReason) return { reason: reason?.slice(0, inReason.index).trim(), sandboxRefusal: inReason[1] }
  const lastLine = typeof output === 'string' ? output.slice(output.lastIndexOf('\n') + 1) : ''
  return { reason, sandboxRefusal: lastLine.match(REFUSAL_IN_OUTPUT)?.[1] }
}

/** What a pause means for an action that has yet to start. */
export function describeWait({ state, passed }: ActionView): string | undefined {
  if (state === 'ready') return 'It starts when the session is resumed.'
  if (state === 'held' && passed) return 'It starts when the session is resumed, unless a waiting message changes it.'
  if (state === 'held') return 'Nothing counts down while the session is paused. It is taken up anew on resuming.'
  return state === 'awaiting_approval' ? 'Once approved, it starts when the session is resumed.' : undefined
}

const MINOR_ESTIMATE_MS = 60_000
const MAJOR_ESTIMATE_MS = 300_000

export function describeEstimate(ms: number): string {
  const size = ms > MAJOR_ESTIMATE_MS ? ' (major)' : ms >= MINOR_ESTIMATE_MS ? ' (minor)' : ''
  return `about ${formatDuration(ms)}${size}`
}

function describePassage({ via, by = 'an operator' }: NonNullable<ActionView['passed']>): string {
  const passages = {
    window: 'Its undo window passed without objection.',
    assent: `Given the go-ahead by ${by}.`,
    judged: 'Let go, since nothing that was sent changed it.',
    control: `Approved by ${by}.`,
    code: `Approved by ${by}, with its code.`,
    allowance: 'Allowed for this session.',
    auto: 'Approved automatically, in auto mode.',
  }
  return passages[via]
}

const RELATIONS = {
  change: 'A message was read as a change to this action',
  assent: 'A message was read as agreement',
  unrelated: 'A message was read as unrelated to this action',
}

/** Why it was held or let go, and by whom, in order. */
export function historyOf(
  { state, findings, passed, proposedArgs, settledBy }: ActionView,
  isPaused: boolean,
): string[] {
  return [
    ...findings.map(({ relation, basis }) => `${RELATIONS[relation]} (${basis}).`),
    passed && describePassage(passed),
    proposedArgs !== undefined && 'Its arguments were edited first.',
    state === 'rejected' && settledBy && `Rejected by ${settledBy}.`,
    state === 'held' && !isPaused && 'Held until the waiting messages have been read, in case they change it.',
  ].filter((line) => typeof line === 'string')
}
