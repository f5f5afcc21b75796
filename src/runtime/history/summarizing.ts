import { BrokenInvariant } from '../../core/invariants.ts'
import { everybodyIn, OPERATOR, OPERATORS } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import type { SessionState } from '../../core/state/index.ts'
import { lastSummarizedTurn, mayRequestSummary } from '../../core/turns/summary.ts'
import type { SessionEvent } from '../../extended-core.ts'
import { type HistoryEntry, historyOf, withOnlyAddendaFor } from '../../view/history.ts'
import { windowOf } from '../../view/window.ts'
import type { Step } from '../agent/agent.ts'
import { WINDOW_TURNS } from '../inputs.ts'
import { shorten, sizeOf } from '../limits/sizes.ts'
import { traceOf } from '../log.ts'
import type { LogReader } from '../reading/log-reader.ts'
import type { WorkerSession } from '../workers/worker-session.ts'
import { HISTORY_BYTES } from './histories.ts'
import { tokensIn, tokensOf } from './history-size.ts'

export const DEFAULT_HISTORY_TOKENS = 100_000
/** A summary is due before the history is full, so that it is there in time. */
const DUE_AT_SHARE = 0.9
/** It takes most of the history at once, because each new summary costs the model's cache of the prompt. */
const LEFT_SHARE = 0.1
const MOST_UNCERTAIN_ACTIONS = 10
const LONGEST_LISTED = 200

/** How many of the last turns a step reads beside the summary. */
export const unsummarizedTurns = (state: SessionState): number =>
  Math.min(state.counts.turns - lastSummarizedTurn(state), WINDOW_TURNS)

/** Asks for a summary if the history that this step saw is filling up. It never throws. */
export async function requestSummaryIfDue(session: WorkerSession, stepId: string): Promise<void> {
  const { agent, histories, log } = session.env
  const state = session.committed
  if (!mayRequestSummary(state)) return
  try {
    const room = agent.summarizer?.historyTokens ?? DEFAULT_HISTORY_TOKENS
    const history = await histories.read(state, stepId, { turns: unsummarizedTurns(state) })
    const throughTurn = turnToSummarize(state, history, typeof room === 'function' ? room(state.id) : room)
    if (throughTurn !== undefined) session.tell({ type: 'summary_wanted', throughTurn })
  } catch (error) {
    log.warn({ sessionId: state.id, ...traceOf(error) }, 'It could not be told whether a summary is due.')
  }
}

/** The last turn that a new summary should cover, if one is due. `history` is what follows the summary. */
function turnToSummarize(
  state: SessionState,
  history: readonly HistoryEntry[],
  roomTokens: number,
): number | undefined {
  const historyTokens = Math.max(roomTokens - tokensIn(state.summary.latest?.text), roomTokens / 2)
  const latest = state.counts.turns
  // A held message is in no summary, so it is no reason for one.
  const sizes = history.map((entry) => (entry.type === 'message' && entry.state === 'held' ? 0 : tokensOf(entry)))
  let tokens = sizes.reduce((sum, size) => sum + size, 0)
  const turns = latest - lastSummarizedTurn(state)
  if (tokens <= historyTokens * DUE_AT_SHARE && turns <= WINDOW_TURNS * DUE_AT_SHARE) return undefined
  let through = latest - WINDOW_TURNS * LEFT_SHARE
  // A take-over's talk has no turn. If it comes before the first, a summary of that turn covers it.
  for (const [index, { turn = 1 }] of history.entries()) {
    if (tokens <= historyTokens * LEFT_SHARE) break
    tokens -= sizes[index] ?? 0
    through = Math.max(through, turn)
  }
  return Math.min(through, latest - 1)
}

export interface UnsummarizedTurns {
  history: HistoryEntry[]
  throughTurn: number
  nextSeq: number
}

/** The next turns that the summary lacks, a window of them at most. The log is read on from the last summary. */
export async function readUnsummarized(
  logs: LogReader,
  state: SessionState,
  wanted: number,
): Promise<UnsummarizedTurns> {
  const first = lastSummarizedTurn(state) + 1
  let before = Math.min(wanted + 1, first + WINDOW_TURNS)
  const events: SessionEvent[] = []
  let bytes = 0
  for await (const piece of logs.forwards(state.id, state.summary.nextSeq - 1, state.seq)) {
    for (const event of piece) {
      bytes += sizeOf(event)
      if (bytes > 2 * HISTORY_BYTES) shorten(event)
      events.push(event)
      if (bytes > HISTORY_BYTES && event.type === 'turn_started' && event.number > first) before = event.number
      if (event.type !== 'turn_started' || event.number !== before) continue
      const history = withOnlyAddendaFor(undefined, historyOf(windowOf(state, events, { first, before }, OPERATOR)))
      return { history, throughTurn: before - 1, nextSeq: event.sinceSeq }
    }
  }
  throw new BrokenInvariant(`Expected turn ${before} in the log, and found none.`)
}

export function mayHaveTakenEffect(state: SessionState, history: readonly HistoryEntry[]): string[] {
  // The list goes to every step, and a tool's own description may quote what a participant's turn must not have.
  const isPrivate = everybodyIn(state).every((person) => may(person, 'read_internal'))
  const cutOff = history.flatMap((entry) =>
    entry.type === 'reply' ? entry.actions.filter(({ state }) => state === 'interrupted') : [],
  )
  const described = cutOff.map(({ tool, description, participantDescription = `use the tool ${tool}` }) =>
    (isPrivate ? description : participantDescription).slice(0, LONGEST_LISTED).toWellFormed(),
  )
  return [...(state.summary.latest?.mayHaveTakenEffect ?? []), ...described].slice(-MOST_UNCERTAIN_ACTIONS)
}

/** The summary as a step gets it, with what the runtime knows for certain after the summarizer's words. */
export function summaryForStep({ summary, questions }: SessionState): Step['summary'] {
  if (!summary.latest) return undefined
  const { text, throughTurn, mayHaveTakenEffect } = summary.latest
  const open = questions.filter(({ seq, expired }) => seq < summary.nextSeq && !expired)
  const lines = [
    text,
    ...mayHaveTakenEffect.map((action) => `This was cut off, and may have taken effect: ${JSON.stringify(action)}`),
    ...open.map(
      ({ text, to }) =>
        `This ${to === OPERATORS ? 'internal question to operators' : 'question'} still awaits its answer: ${JSON.stringify(text)}`,
    ),
  ]
  return { text: lines.join('\n'), throughTurn }
}
