import { isDeepStrictEqual } from 'node:util'
import type { ActionView } from '../../../src/client/index.ts'
import type { Gate, SessionEvent, SessionView } from '../../../src/index.ts'
import { type Call, type Moment, wasAccepted } from '../ledger.ts'
import { GATES, TOOLS } from '../toolbox.ts'
import { checkConsent } from './consent.ts'
import { demand, NEWS_DELAY_MS, type Outcome } from './outcome.ts'
import { checkPassage } from './passage.ts'

const stricterOf = (a: Gate, b: Gate): Gate => (GATES.indexOf(a) > GATES.indexOf(b) ? a : b)

/** Nothing is done without its gate: not before it is passed, not against an unread message, not after a stop, not twice. */
export function checkGates(outcome: Outcome): void {
  const { ledger } = outcome
  const { actions } = ledger.view
  const effects = [
    ...ledger.runs.map(({ actionId, began, args }) => ({
      action: actions.find(({ id }) => id === actionId),
      began,
      args,
    })),
    ...ledger.permits.map(({ description, granted }) => ({
      action: actions.find((each) => each.description === description),
      began: granted,
      args: undefined,
    })),
  ]
  const starts = ledger.eventsOf('action_started')
  for (const { action, began, args } of effects) {
    const start = starts.find(({ actionId }) => actionId === action?.id)
    demand(
      action && start && ledger.commitOf(start).order < began.order,
      'an action ran before its start was committed',
    )
    demand(
      args === undefined || isDeepStrictEqual(args, action.args),
      `${action.id} ran with other arguments than were shown`,
    )
    const { idempotent, whileBusy = 'queue' } = TOOLS[action.tool] ?? {}
    const mayRunAgain = idempotent || whileBusy === 'restart' || whileBusy === 'parallel'
    demand(mayRunAgain || effects.filter((other) => other.action === action).length === 1, `${action.id} ran twice`)
  }

  checkAborts(outcome)

  for (const start of starts) {
    const view = ledger.viewAt(start.seq - 1)
    const action = view.actions.find(({ id }) => id === start.actionId) as ActionView
    checkNoStop(outcome, action, start)
    // A run for new input goes on with what has begun. Any other meets the gate that its tool has at that moment.
    const run = start.rerun ? undefined : ledger.runs.find((each) => ledger.startOf(each) === start)
    const gate = action.permit
      ? (action.description.split(' ')[0] as Gate)
      : stricterOf(action.gate, run?.gate ?? 'none')
    if (start.rerun) continue
    if (gate === 'none') continue
    demand(action.roundId === undefined, `${action.id} ran in a parallel round`)
    checkPassage(outcome, action, gate, start)
    checkConsent(ledger, view, action, start, run)
    checkNoObjection(outcome, view, action, ledger.commitOf(start))
    // One that had no gate when an earlier one failed has since been put before people on its own.
    if (ledger.eventsOf('action_proposed').some(({ actionId, gate }) => actionId === action.id && gate === 'none'))
      continue
    const earlier = view.actions.filter(
      ({ stepId, seq, permit }) => stepId === action.stepId && seq < action.seq && !permit,
    )
    demand(
      earlier.every(({ state }) => state === 'done' || state === 'suggested'),
      `${action.id} ran though an earlier action had not succeeded`,
    )
  }
}

/** Work that the log has called off was really told so, on whichever server it ran. */
function checkAborts({ ledger, world }: Outcome): void {
  if (world.hasSuffered('freeze', 'disconnect')) return
  const graceMs = world.plan.isCluster ? NEWS_DELAY_MS : 0
  function demandAborted(call: Call | undefined, calledOff: SessionEvent): void {
    const ranOn = call?.ended && !call.wasAborted && call.ended.ms > ledger.commitOf(calledOff).ms + graceMs
    demand(!ranOn, `${call?.mark} ran on without being aborted`)
  }
  for (const event of ledger.eventsOf('action_settled')) {
    for (const run of ledger.runs) if (run.actionId === event.actionId) demandAborted(run, event)
  }
  for (const event of ledger.eventsOf('step_ended')) demandAborted(ledger.callOf(event.stepId), event)
}

function checkNoStop({ ledger, world }: Outcome, action: ActionView, start: SessionEvent<'action_started'>): void {
  const proposed = ledger.commitOf(action)
  const { hasSlowJudges } = world.plan
  for (const stop of ledger
    .inputsOf('stop', 'typeStop', ...(hasSlowJudges ? [] : (['guessStop'] as const)))
    .filter(wasAccepted)) {
    // A slow judge may still be reading "please stop" when it is acknowledged.
    if (stop.by.role !== 'operator' || stop.text === 'please stop' || stop.issued.order < proposed.order) continue
    const isGentle = stop.text === 'wait' && start.run > 1
    demand(
      isGentle || ledger.commitOf(start).order < (stop.answered as Moment).order,
      `${action.id} started after a stop`,
    )
  }
}

/** Each waiting message that could be about the action was read by the judge, or was there when somebody ran it anyway. */
function checkNoObjection({ ledger, world }: Outcome, view: SessionView, action: ActionView, started: Moment): void {
  const startedBy = view.turns.at(-1)?.startedBy
  const overruled = ledger
    .eventsOf('action_passed')
    .filter(({ actionId, via }) => actionId === action.id && (via === 'control' || via === 'code'))
    .findLast(({ seq }) => seq <= view.seq)
  const proposedAs = ledger.eventsOf('action_proposed').find(({ actionId }) => actionId === action.id)?.description
  for (const { id, seq, state, whileBusy, role, author, text } of view.messages) {
    const isWaiting = state === 'batching' || state === 'queued'
    const isAside = whileBusy === 'queue' || whileBusy === 'parallel'
    if (!isWaiting || isAside || (role !== 'operator' && author !== startedBy) || seq < (overruled?.seq ?? 0)) continue
    const wasCleared = world.findings.some(
      ({ plan, reply, relation, found }) =>
        (plan === action.description || plan === proposedAs) &&
        reply.includes(text) &&
        relation !== 'change' &&
        found.order < started.order,
    )
    demand(wasCleared, `${action.id} started while ${id} was waiting unjudged`)
  }
}
