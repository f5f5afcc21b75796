import { type ActionView, isUndelivered, type MessageView, type SessionView } from 'turnwise/client'
import { STRATEGIES } from '../text/labels.ts'

/** How far the answer to a question on the side has come. */
export type SideAnswer = 'coming' | 'given' | 'stopped' | 'failed'

const USES: Partial<Record<NonNullable<MessageView['control']>, string>> = {
  stop: 'Taken as a stop',
  approval: 'Read as a reply to the approval',
  assent: 'Taken as a go-ahead',
  answer: 'Taken as the answer',
  note: 'Taken as a note',
}

const FATES = {
  queued: ['Queued for the next turn', 'Was queued'],
  joined: ['Joining this turn', 'Joined this turn'],
  restarted: ['Restarting this turn', 'Restarted this turn'],
  alongside: ['To be answered alongside', 'Asked on the side'],
}

const SIDE_ANSWERS: Record<SideAnswer, string> = {
  coming: 'Being answered alongside',
  given: 'Answered alongside',
  stopped: 'Stopped before it was answered',
  failed: 'Its answer failed',
}

const TOOL_ANSWERS: Partial<Record<ActionView['state'], SideAnswer>> = {
  running: 'coming',
  done: 'given',
  failed: 'failed',
}

/** It stopped the work on a guess, and may have been a request. */
export const isGuessedStop = ({ state, screening }: MessageView): boolean =>
  state === 'held' && screening?.finding === 'stop'

export function sideAnswerTo(message: MessageView, { turns, actions }: SessionView): SideAnswer | undefined {
  if (message.fate !== 'alongside' || message.state !== 'delivered') return undefined
  const tool = actions.find(({ id }) => id === message.actionId)
  if (tool) return TOOL_ANSWERS[tool.state] ?? 'stopped'
  const turn = turns.find(({ id }) => id === message.turnId)
  const roundId = turn?.steps.find(({ id }) => id === message.stepId)?.roundId
  const last = turn?.steps.findLast((step) => step.roundId === roundId)
  if (!turn || !last) return undefined
  if (last.state === 'failed') return 'failed'
  // After a step that has called a tool, the answer is still to come.
  const isWhole = last.state === 'done' && !actions.some(({ stepId, permit }) => stepId === last.id && !permit)
  if (isWhole || turn.state === 'done') return 'given'
  return turn.state === 'live' ? 'coming' : 'stopped'
}

export function whatBecameOf(message: MessageView, isPaused: boolean, sideAnswer?: SideAnswer): string | undefined {
  const { state, control, fate, whileBusy, screening } = message
  if (isPaused && isUndelivered(message)) return 'Kept until resumed'
  if (isGuessedStop(message)) return 'Taken as a stop, and held'
  if (state === 'control') return control && USES[control]
  if (state === 'held') return 'Held'
  if (state === 'withdrawn') return 'Withdrawn'
  if (sideAnswer) return SIDE_ANSWERS[sideAnswer]
  if (fate) return FATES[fate][state === 'delivered' ? 1 : 0]
  if (screening?.finding === 'redirect') return 'Taken as a new instruction'
  if (state === 'queued') return 'Queued'
  return state === 'batching' ? STRATEGIES.find(({ strategy }) => strategy === whileBusy)?.label : undefined
}
