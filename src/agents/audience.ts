import { type Actor, may } from '../core/people/rights.ts'
import type { Person } from '../core/vocabulary.ts'
import type { CallContext, Step } from '../runtime/agent/agent.ts'

/** Whether what is for operators must be kept from this person. */
export const isParticipant = (person: Actor): boolean => !may(person, 'read_internal')

/** Participants read whatever a step writes, also in an operator's turn. */
export const hasParticipants = (people: readonly Person[]): boolean => people.some(isParticipant)

/** Such a turn has only the tools that were declared for participants. */
export const isParticipantsCall = ({ person }: Pick<CallContext, 'person'>): boolean => !may(person, 'use_any_tool')

/** Answers a participant for whom the agent does no work. Only operators see `why`. */
export function turnAway(step: Step, sentence: string, why: string): void {
  step.report({ id: 'participants', kind: 'tool', title: why, state: 'failed' })
  step.write(sentence)
}
