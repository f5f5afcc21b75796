import type { Input, Ledger, Span } from '../ledger.ts'
import { demand, type Outcome } from './outcome.ts'

/** A pause lasts until somebody ends it who may, and meanwhile nothing starts. */
export function checkPause({ ledger }: Outcome): void {
  for (const span of ledger.spansOf('session_paused', 'session_paused', 'session_resumed')) {
    checkNothingStarts(ledger, span)
    checkEnd(ledger, span)
    checkOutlastsRestore(ledger, span)
  }
  for (const input of ledger.heededOf('pause')) if (input.by.role === 'operator') checkHeeded(ledger, input)
}

function checkNothingStarts(ledger: Ledger, { first, last, from, until }: Span<'session_paused'>): void {
  const started = ledger.log
    .slice(first.seq, last?.seq)
    .find(({ type }) => type === 'step_started' || type === 'action_started')
  demand(!started, `event ${started?.seq} starts something during a pause`)
  const { needsYou, status } = ledger.viewAt(ledger.commits.lastIndexOf(ledger.commitOf(first)) + 1)
  demand(
    first.reason === 'person' || needsYou || status !== 'paused' || from === until,
    `the pause at ${first.seq} needs nobody`,
  )
}

function checkEnd(
  ledger: Ledger,
  { first: { reason, seq, by: pausedBy, untilAt }, last, until }: Span<'session_paused'>,
): void {
  if (last?.type !== 'session_resumed') return
  const earlier = (inputs: Input[]) =>
    inputs.filter(
      ({ issued, answered, held }) => issued.order < until && (held || (answered?.order ?? Infinity) > until),
    )
  const mayEnd = ({ by }: Input) =>
    by.role === 'operator' || reason === 'step_limit' || (reason === 'person' && ledger.nameOf(by) === pausedBy)
  const wasAskedFor = earlier(ledger.heededOf('resume', 'retry', 'takeOver', 'conclude')).some(mayEnd)
  const isForTurn = reason === 'step_limit' || reason === 'turn_budget' || reason === 'day_budget'
  const hasLapsed =
    (isForTurn && ledger.viewAt(last.seq).turns.at(-1)?.state !== 'live') ||
    (untilAt !== undefined && untilAt <= last.at)
  demand(wasAskedFor || hasLapsed, `nobody who may ended the pause at ${seq}`)
}

/** The pause of a restore only covers one that a person made. */
function checkOutlastsRestore(ledger: Ledger, { first, last }: Span<'session_paused'>): void {
  if (first.reason !== 'person' || last?.type !== 'session_paused' || last.reason !== 'restore') return
  const resumed = ledger.eventsOf('session_resumed').find(({ seq }) => seq > last.seq)
  const next = resumed && ledger.log[resumed.seq]
  // Concluding or ending the session ends every pause, in nobody's name.
  demand(
    resumed?.by === undefined || next?.type === 'session_paused',
    `the pause at ${first.seq} ended with that of a restore`,
  )
}

/** From the answer to an operator's pause until an operator ends it, no work begins that was not under way. */
function checkHeeded(ledger: Ledger, pause: Input): void {
  const { issued, answered, held, process } = pause
  const since = held ?? answered
  if (!since || (held && ledger.metTakeOver(pause))) return
  // A session whose first commit fails is not there to be paused.
  if (issued.order < ledger.commitOf({ seq: 1 }).order) return
  const endings = ledger
    .heededOf('resume', 'retry', 'takeOver', 'conclude')
    .filter(
      (input) => input.by.role === 'operator' && (input.held || (input.answered?.order ?? Infinity) > issued.order),
    )
  const isMeanwhile = (order: number) => since.order < order && endings.every((input) => order < input.issued.order)
  if (held && ledger.viewAt(ledger.commits.filter(({ order }) => order < held.order).length).verdict) return
  const starts = [
    ...ledger.runs.map((run) => ({ call: run, start: ledger.startOf(run) })),
    ...ledger.eventsOf('step_started').map((start) => ({ call: ledger.callOf(start.stepId), start })),
  ]
  for (const { call, start } of starts) {
    // Only its own process knows of a pause that could not be stored.
    if (!call || !start || (held && call.process !== process)) continue
    demand(!isMeanwhile(ledger.commitOf(start).order), `${call.mark} began after an operator's pause`)
  }
}
