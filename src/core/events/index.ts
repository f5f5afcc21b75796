import type { SessionState } from '../state/index.ts'
import { actionFolds } from './action-folds.ts'
import type { ActionEvents } from './actions.ts'
import { type AddendaEvents, addendaFolds } from './addenda.ts'
import { type ChannelEvents, channelFolds } from './channels.ts'
import type { Folds, Patch, Stamp } from './fold.ts'
import { type ForkEvents, forkFolds } from './forks.ts'
import { messageFolds } from './message-folds.ts'
import type { MessageEvents } from './messages.ts'
import { type PauseEvents, pauseFolds } from './pauses.ts'
import { type PeopleEvents, peopleFolds } from './people.ts'
import { type QuestionEvents, questionFolds } from './questions.ts'
import { type SessionEvents, sessionFolds } from './session.ts'
import { type SummaryEvents, summaryFolds } from './summary.ts'
import { type TurnEvents, turnFolds } from './turns.ts'
import { type WakeEvents, wakeFolds } from './wakes.ts'

export interface EventBodies
  extends SessionEvents,
    PeopleEvents,
    PauseEvents,
    MessageEvents,
    TurnEvents,
    ActionEvents,
    QuestionEvents,
    WakeEvents,
    ForkEvents,
    ChannelEvents,
    AddendaEvents,
    SummaryEvents {}

export type EventType = keyof EventBodies

/** An entry of a session's log. `SessionEvent<'notice'>` narrows it to one type. */
export type SessionEvent<Type extends EventType = EventType> = {
  [One in Type]: Stamp & { type: One } & EventBodies[One]
}[Type]

const FOLDS: Folds<EventBodies> = {
  ...sessionFolds,
  ...peopleFolds,
  ...pauseFolds,
  ...messageFolds,
  ...turnFolds,
  ...actionFolds,
  ...questionFolds,
  ...wakeFolds,
  ...forkFolds,
  ...channelFolds,
  ...addendaFolds,
  ...summaryFolds,
}

function patchFor<Type extends EventType>(state: SessionState, event: SessionEvent<Type>): Patch {
  return FOLDS[event.type](state, event)
}

/** The state after one more event. It depends on no setting, so a log folds the same way under any config. */
export function evolve(state: SessionState, event: SessionEvent): SessionState {
  const next = Object.assign({ ...state }, patchFor(state, event))
  next.seq = event.seq
  next.updatedAt = event.at
  return next
}

export const EVENT_TYPES = Object.keys(FOLDS) as EventType[]

export const isKnownEvent = ({ type }: { type: string }): boolean => Object.hasOwn(FOLDS, type)
