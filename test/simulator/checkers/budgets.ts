import type { SessionEvent } from '../../../src/index.ts'
import type { Ledger } from '../ledger.ts'
import { demand, type Outcome } from './outcome.ts'

type PauseReason = SessionEvent<'session_paused'>['reason']

interface Budget {
  reason: PauseReason
  tokens?: number
  /** Those whose spending and grants may count towards it. */
  sessions: Ledger[]
  /** Names what a step's tokens count against, if they do. */
  payerOf(turnId: string, at: string): string | undefined
}

/** The agent is not called once its steps or tokens have run out, until somebody grants more. Nor is it halted sooner. */
export function checkBudgets({ ledger, world: { plan, ledgers } }: Outcome): void {
  checkSteps(ledger, plan.config.limits.steps)
  const { turn, session, participantDay } = plan.config.budgets ?? {}
  const dayOf = (turnId: string, at: string) => {
    const starter = ledger.view.turns.find(({ id }) => id === turnId)?.startedBy
    return ledger.isParticipant(starter) ? `${starter} on ${at.slice(0, 10)}` : undefined
  }
  const budgets: Budget[] = [
    { reason: 'turn_budget', ...turn, sessions: [ledger], payerOf: (turnId) => turnId },
    { reason: 'session_budget', ...session, sessions: [ledger], payerOf: () => 'the session' },
    { reason: 'day_budget', ...participantDay, sessions: [...ledgers.deleted, ...ledgers.current], payerOf: dayOf },
  ]
  for (const budget of budgets) {
    // A deleted session's tokens no longer count, and what was granted for them still does.
    if (!budget.sessions.some(({ erased }) => erased)) checkTokens(ledger, budget)
    checkHalts(ledger, budget)
  }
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

function checkTokens(ledger: Ledger, { reason, tokens: budget, sessions, payerOf }: Budget): void {
  if (budget === undefined) return
  const seqHere = (session: Ledger, seq: number) =>
    session === ledger ? seq : ledger.commits.filter(({ order }) => order < session.commitOf({ seq }).order).length
  const grants = [
    ...sessions.flatMap((session) => grantsOf(session, reason).map((seq) => seqHere(session, seq))),
    // A fork has spent nothing yet.
    ...ledger.eventsOf('session_forked').map(({ seq }) => seq),
  ]
  const steps = ledger.eventsOf('step_started').flatMap(({ stepId, turnId, seq, at }) => {
    const call = ledger.callOf(stepId)
    const ended = ledger.eventsOf('step_ended').find((event) => event.stepId === stepId && event.state === 'done')
    return call ? { call, payer: payerOf(turnId, at), seq, doneSeq: ended?.seq ?? Infinity } : []
  })
  for (const { call, payer, seq } of steps) {
    const since = Math.max(0, ...grants.filter((each) => each < seq))
    const before = steps.filter((other) => other.payer === payer && since < other.seq && other.doneSeq < seq)
    const spent = before.reduce((sum, other) => sum + other.call.tokens, 0)
    demand(!payer || spent < budget, `${call.mark} was called after ${payer} had spent ${spent} of ${budget} tokens`)
  }
}

function checkHalts(ledger: Ledger, { reason, tokens: budget, sessions }: Budget): void {
  for (const pause of ledger.eventsOf('session_paused').filter((event) => event.reason === reason)) {
    const { order } = ledger.commitOf(pause)
    const steps = [...new Set(sessions.flatMap(({ steps }) => steps))]
    const spent = steps.reduce((sum, { began, tokens }) => sum + (began.order < order ? tokens : 0), 0)
    demand(spent >= (budget ?? Infinity), `it paused for ${reason} after only ${spent} tokens`)
  }
}
