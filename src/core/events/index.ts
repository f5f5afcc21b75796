import { actionFolds } from './action-folds.ts'
import type { ActionEvents } from './actions.ts'
import type { Folds } from './fold.ts'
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

export interface CoreEvents
  extends SessionEvents,
    PeopleEvents,
    PauseEvents,
    MessageEvents,
    TurnEvents,
    ActionEvents,
    QuestionEvents,
    WakeEvents,
    ForkEvents,
    SummaryEvents {}

export const CORE_FOLDS: Folds<CoreEvents> = {
  ...sessionFolds,
  ...peopleFolds,
  ...pauseFolds,
  ...messageFolds,
  ...turnFolds,
  ...actionFolds,
  ...questionFolds,
  ...wakeFolds,
  ...forkFolds,
  ...summaryFolds,
}
