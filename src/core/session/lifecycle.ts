import { type Decision, type Handlers, isOwnTurn, requireOpen } from '../decision.ts'
import { refuse } from '../errors.ts'
import type { SessionEvents } from '../events/session.ts'
import { resume } from '../floor/pausing.ts'
import { abortWork, holdMessages, liftStop } from '../floor/stopping.ts'
import { fill, outcomeInWords } from '../language/sentences.ts'
import { admit } from '../people/admission.ts'
import { nameIn } from '../people/people.ts'
import { requireRight } from '../people/rights.ts'
import { citing, type EvidenceIds, evidenceId, MOST_EVIDENCE } from '../state/evidence.ts'
import type { Wake } from '../state/wakes.ts'
import { discardStep } from '../turns/broken-steps.ts'
import { withdrawQuestions } from '../turns/questions.ts'
import type { Evidence, Person } from '../vocabulary.ts'
import { cancelAllWakes, owedReminders } from '../wakes/wakes.ts'
import { checkMetadata, createSession, type NewSession } from './creation.ts'

export interface LifecycleCommands {
  /** `inherited` are the reminders of the session that it succeeds, each with its person. */
  create: NewSession & { inherited?: { wake: Wake; person: Person }[] }
  update: { by: Person; changes: Omit<SessionEvents['session_updated'], 'by'> }
  /** With either list of ids, the verdict rests on exactly what is named. With neither, on all that is citable. */
  conclude: { by: Person; outcome: string; rationale: string } & Partial<EvidenceIds>
  /** A participant gets a token, so from now on they may be reading. */
  invite: { by: Person; person: Person }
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
    for (const { wake, person } of session.inherited ?? [])
      decision.emit('wake_set', { wake: { ...wake, for: admit(decision, person).name } })
  },

  update(decision, { by, changes }) {
    requireRight(by, 'update')
    if (Object.values(changes).some((value) => value !== undefined))
      decision.emit('session_updated', { by: by.name, ...changes })
    checkMetadata(decision.state.metadata)
  },

  conclude(decision, { by, outcome, rationale, actionIds, questionIds }) {
    requireRight(by, 'conclude')
    const { outcomes } = decision.settings
    if (!outcomes.includes(outcome)) refuse('invalid_input', `outcome: expected one of ${outcomes.join(', ')}.`)
    requireOpen(decision.state)
    const shown = decision.state.citable.latest
    windDown(decision, 'The session was concluded.')
    const { latest, earlierCount } = decision.state.citable
    // An action that was cut off just now may have pushed one out of the list that the operator chose from.
    const evidence =
      actionIds || questionIds
        ? requireCitable([...new Set([...shown, ...latest])], {
            actionIds: actionIds ?? [],
            questionIds: questionIds ?? [],
          })
        : latest
    const uncitedCount = earlierCount + latest.length - evidence.length || undefined
    decision.emit('verdict', { outcome, rationale, by: by.name, evidence, uncitedCount })
  },

  invite(decision, { by, person }) {
    // Whoever issues a token can use it, and would then be writing as that person.
    requireRight(by, nameIn(decision.state, person) === undefined ? 'manage_tokens' : 'reinvite')
    admit(decision, person, by.name)
  },

  reopen(decision, { by }) {
    requireRight(by, 'reopen')
    if (decision.state.ended) refuse('wrong_state', 'This session has ended for good. Restart it to open a new one.')
    const { outcome } = decision.state.verdict ?? refuse('wrong_state', 'This session has no verdict to withdraw.')
    decision.emit('verdict_cancelled', { by: by.name })
    const text = fill(decision.settings.sentences.verdictWithdrawn, { outcome: outcomeInWords(outcome) })
    decision.say({ kind: 'reopened', text, by: by.name })
  },

  end(decision, { by }) {
    requireRight(by, 'end')
    if (decision.state.ended) refuse('wrong_state', 'This session has already ended.')
    windDown(decision, 'The session was ended.')
    decision.emit('session_ended', { by: by.name })
  },

  restart(decision, { by, successorId }) {
    requireRight(by, 'restart')
    restart(decision, by, successorId)
  },

  retry(decision, { by }) {
    requireOpen(decision.state)
    const { turn, unfinishedTurn, stopped, takenOver, paused } = decision.state
    requireRight(by, 'retry', !(turn || unfinishedTurn) || isOwnTurn(decision.state, by))
    if (takenOver) refuse('wrong_state', 'A person has taken this session over, so the agent has nothing to retry.')
    if (turn && paused && !turn.rounds[0]?.step) return resume(decision, by)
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

export function restart(decision: Decision, by: Person, successorId: string): void {
  if (decision.state.ended?.successorId) return
  const kept = owedReminders(decision.state)
  windDown(decision, 'The session was restarted.')
  decision.emit('session_ended', { by: by.name, successorId, reminders: kept.length > 0 ? kept : undefined })
}

function requireCitable(candidates: readonly Evidence[], named: EvidenceIds): Evidence[] {
  const citable = citing(candidates)
  for (const [field, kind] of [
    ['actionIds', 'an action that ran'],
    ['questionIds', 'an answered question'],
  ] as const) {
    const unknown = named[field].find((id) => !citable[field].includes(id))
    if (unknown)
      refuse(
        'invalid_input',
        `${field}: "${unknown}" is not ${kind}, among this session's latest ${MOST_EVIDENCE} results.`,
      )
  }
  const ids = new Set([...named.actionIds, ...named.questionIds])
  return candidates.filter((item) => ids.has(evidenceId(item)))
}

function windDown(decision: Decision, cause: string): void {
  abortWork(decision, { gentle: false, cause })
  if (decision.state.paused) decision.emit('session_resumed', {})
  holdMessages(decision, decision.state.batches)
  withdrawQuestions(decision)
  cancelAllWakes(decision)
}
