import type { PauseReason } from '../../../src/core/state/floor.ts'
import { demand, type Ledger } from '../ledger.ts'
import type { Outcome } from '../simulate.ts'

/** The agent is not called once its steps or tokens have run out, until somebody grants more. Nor is it halted sooner. */
export function checkBudgets({ ledger, world: { plan } }: Outcome): void {
  checkSteps(ledger, plan.config.limits.steps)
  const { turn, session, participantDay } = plan.config.budgets ?? {}
  const starterOf = (turnId: string) => ledger.view.turns.find(({ id }) => id === turnId)?.startedBy
  checkTokens(ledger, 'turn_budget', turn?.tokens, (turnId) => turnId)
  checkTokens(ledger, 'session_budget', session?.tokens, () => 'the session')
  checkTokens(ledger, 'day_budget', participantDay?.tokens, (turnId) =>
    ledger.isParticipant(starterOf(turnId)) ? starterOf(turnId) : undefined,
  )
}

/** Where a person ended a pause of this kind. */
const grantsOf = (ledger: Ledger, reason: PauseReason): number[] =>
  ledger
    .spansOf('session_paused', 'session_paused', 'session_resumed')
    .flatMap(({ first, last }) =>
      first.reason === reason && last?.type === 'session_resumed' && last.by ? last.seq : [],
    )

function checkSteps(ledger: Ledger, limit: number): void {
  const grants = grantsOf(ledger, 'step_limit')
  let counted: string[] = []
  for (const event of ledger.log) {
    if (event.type === 'turn_started' || event.type === 'turn_resumed' || grants.includes(event.seq)) counted = []
    if (event.type === 'step_ended' && event.state === 'discarded')
      counted = counted.filter((id) => id !== event.stepId)
    if (event.type !== 'step_started') continue
    // The limit is not for a person who talks while an action waits.
    const isTalk =
      (event.messageIds ?? event.answers) && ledger.viewAt(event.seq).actions.some(({ endedAt }) => !endedAt)
    counted = isTalk ? [] : [...counted, event.stepId]
    demand(counted.length <= limit, `${event.stepId} is past the limit of ${limit} steps`)
  }
}

/** `payerOf` names what a turn's tokens count against, if they do. */
function checkTokens(
  ledger: Ledger,
  reason: PauseReason,
  budget: number | undefined,
  payerOf: (turnId: string) => string | undefined,
): void {
  const grants = grantsOf(ledger, reason)
  const steps = ledger.eventsOf('step_started').flatMap(({ stepId, turnId, seq }) => {
    const call = ledger.callOf(stepId)
    const ended = ledger.eventsOf('step_ended').find((event) => event.stepId === stepId && event.state === 'done')
    return call ? { call, payer: payerOf(turnId), seq, doneSeq: ended?.seq ?? Infinity } : []
  })
  for (const { call, payer, seq } of budget === undefined ? [] : steps) {
    const since = grants.findLast((each) => each < seq) ?? 0
    const before = steps.filter((other) => other.payer === payer && since < other.seq && other.doneSeq < seq)
    const spent = before.reduce((sum, other) => sum + other.call.tokens, 0)
    demand(
      !payer || spent < (budget ?? 0),
      `${call.mark} was called after ${payer} had spent ${spent} of ${budget} tokens`,
    )
  }
  for (const pause of ledger.eventsOf('session_paused').filter((event) => event.reason === reason)) {
    const { order } = ledger.commitOf(pause)
    const spent = ledger.steps.reduce((sum, { began, tokens }) => sum + (began.order < order ? tokens : 0), 0)
    demand(spent >= (budget ?? Infinity), `it paused for ${reason} after only ${spent} tokens`)
  }
}
