import { type Decision, type Handlers, maySteer, requireOpen, requireOperator } from './decision.ts'
import { refuse } from './errors.ts'
import type { SessionEvents } from './events/session.ts'
import { withdrawQuestions } from './questions.ts'
import { discardStep } from './steps.ts'
import { abortWork, holdMessages, liftStop } from './stopping.ts'
import type { Person } from './vocabulary.ts'

export type NewSession = SessionEvents['session_created']

export interface LifecycleCommands {
  create: NewSession
  update: { by: Person; changes: Omit<SessionEvents['session_updated'], 'by'> }
  /** Without `actionIds`, the verdict rests on the latest actions that ran. */
  conclude: { by: Person; outcome: string; rationale: string; actionIds?: string[] }
  reopen: { by: Person }
  end: { by: Person }
  /** Ends the session in favour of a successor. Repeating it changes nothing, so there is only ever one. */
  restart: { by: Person; successorId: string }
  retry: { by: Person }
}

export const lifecycleHandlers: Handlers<LifecycleCommands> = {
  create(decision, session) {
    if (decision.state.seq > 0) refuse('already_exists', `A session with the id "${decision.state.id}" already exists.`)
    createSession(decision, session)
  },

  update(decision, { by, changes }) {
    requireOperator(by, "change a session's settings")
    if (Object.values(changes).some((value) => value !== undefined))
      decision.emit('session_updated', { by: by.name, ...changes })
  },

  conclude(decision, { by, outcome, rationale, actionIds }) {
    requireOperator(by, 'record a verdict')
    const { outcomes } = decision.rules
    if (!outcomes.includes(outcome)) refuse('invalid_input', `outcome: expected one of ${outcomes.join(', ')}.`)
    requireOpen(decision.state)
    windDown(decision)
    const ran = decision.state.evidence
    const unknown = actionIds?.find((id) => !ran.some(({ actionId }) => actionId === id))
    if (unknown) refuse('invalid_input', `actionIds: "${unknown}" is not among the latest actions that ran.`)
    const evidence = ran.filter(({ actionId }) => actionIds?.includes(actionId) ?? true)
    decision.emit('verdict', { outcome, rationale, by: by.name, evidence })
  },

  reopen(decision, { by }) {
    requireOperator(by, 'withdraw a verdict')
    if (decision.state.ended) refuse('wrong_state', 'This session has ended for good. Restart it to open a new one.')
    if (!decision.state.verdict) refuse('wrong_state', 'This session has no verdict to withdraw.')
    decision.emit('verdict_cancelled', { by: by.name })
  },

  end(decision, { by }) {
    requireOperator(by, 'end a session')
    if (decision.state.ended) refuse('wrong_state', 'This session has already ended.')
    windDown(decision)
    decision.emit('session_ended', { by: by.name })
  },

  restart(decision, { by, successorId }) {
    requireOperator(by, 'restart a session')
    if (decision.state.ended?.successorId) return
    windDown(decision)
    decision.emit('session_ended', { by: by.name, successorId })
  },

  retry(decision, { by }) {
    requireOpen(decision.state)
    const { turn, unfinishedTurn, stopped } = decision.state
    if ((turn || unfinishedTurn) && !maySteer(decision.state, by))
      refuse('forbidden', 'You can only retry a turn that you started.')
    if (turn) {
      const step =
        turn.rounds[0]?.step ?? refuse('wrong_state', 'No step is running now. Stop the turn first, then retry.')
      return discardStep(decision, step.id, 'retry')
    }
    if (!unfinishedTurn && !stopped) refuse('wrong_state', 'There is no failed or stopped turn to retry.')
    liftStop(decision, by)
    if (!unfinishedTurn) return
    const discardedStepIds = unfinishedTurn.rounds.flatMap(({ brokenStepId }) => brokenStepId ?? [])
    decision.emit('turn_resumed', { turnId: unfinishedTurn.id, by: by.name, discardedStepIds })
  },
}

export function createSession(
  decision: Decision,
  { salt, mode, title, goal, channel, predecessorId }: NewSession,
): void {
  decision.emit('session_created', { salt, mode, title, goal, channel, predecessorId })
}

function windDown(decision: Decision): void {
  abortWork(decision, { gentle: false })
  holdMessages(decision, decision.state.batches)
  withdrawQuestions(decision)
}
