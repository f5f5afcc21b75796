import { type Decision, type Handlers, isParticipantsTurn, requireOpen } from '../decision.ts'
import { refuse } from '../errors.ts'
import { findStep } from '../events/turns.ts'
import { fill } from '../language/sentences.ts'
import { messageIdsOf } from '../messages/batching.ts'
import { requireRight } from '../people/rights.ts'
import { discardStep } from '../turns/broken-steps.ts'
import type { Person } from '../vocabulary.ts'
import { abortWork } from './stopping.ts'

export interface TakeOverCommands {
  /** With `force`, also from a colleague who has it. */
  take_over: { by: Person; force?: boolean }
  give_back: { by: Person }
  step_requested_take_over: { stepId: string; reason?: string }
}

export const takeOverHandlers: Handlers<TakeOverCommands> = {
  take_over(decision, { by, force }) {
    requireRight(by, 'take_over')
    requireOpen(decision.state)
    const { takenOver, assignee, turn, unfinishedTurn } = decision.state
    if (takenOver?.by === by.name) return
    if (takenOver && !force)
      refuse('wrong_state', `${takenOver.by} has already taken this session over. Pass "force" to take it from them.`)
    const isUnanswered = turn !== null || Boolean(unfinishedTurn?.failure)
    const awaitsPerson = decision.state.awaitsPerson || (isUnanswered && isParticipantsTurn(decision.state))
    silenceAgent(decision)
    decision.emit('taken_over', { by: by.name, awaitsPerson })
    if (assignee?.id !== by.id)
      decision.emit('session_updated', { by: by.name, assignee: { id: by.id, name: by.name } })
    decision.say({ kind: 'taken_over', text: fill(decision.settings.sentences.takenOver, { name: by.name }) })
  },

  give_back(decision, { by }) {
    requireRight(by, 'take_over')
    requireOpen(decision.state)
    const { takenOver, takeOverRequest } = decision.state
    if (!takenOver && !takeOverRequest) refuse('wrong_state', 'Nobody has taken this session over.')
    if (takenOver) requireRight(by, 'give_back', takenOver.by === by.name)
    const { givenBack, takeOverDeclined } = decision.settings.sentences
    decision.emit('given_back', { by: by.name })
    const text = takenOver ? fill(givenBack, { name: takenOver.by }) : takeOverDeclined
    decision.say({ kind: 'given_back', text, turnId: undefined })
  },

  step_requested_take_over(decision, { stepId, reason }) {
    if (!findStep(decision.state, stepId) || decision.state.takeOverRequest) return
    decision.emit('take_over_requested', { reason })
    decision.say({ kind: 'take_over_requested', text: decision.settings.sentences.takeOverRequested })
  },
}

/** A half-written reply is dropped. A tool that is running may finish, since aborting it would leave its effect unknown. */
function silenceAgent(decision: Decision): void {
  for (const { step } of decision.state.turn?.rounds ?? []) {
    if (step) discardStep(decision, step.id, 'take_over')
  }
  abortWork(decision, { gentle: true, cause: 'A person took the session over.' })
  for (const { id, asker } of decision.state.questions) {
    if (asker === undefined) decision.emit('question_withdrawn', { questionId: id })
  }
}

/** While a person has the floor, nothing waits for the agent. */
export function handOverMessages(decision: Decision): void {
  const ids = messageIdsOf(decision.state.batches.filter(({ editing }) => editing.length === 0))
  if (ids.length > 0) decision.emit('messages_handed_over', { ids })
}
