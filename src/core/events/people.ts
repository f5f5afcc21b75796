import type { Person } from '../vocabulary.ts'
import { type Folds, takeMessages } from './fold.ts'

export interface PeopleEvents {
  /** Says who is behind a name in this session's log. It comes before the first thing that they do. */
  person_joined: { person: Person; invitedBy?: string }
  take_over_requested: { reason?: string }
  /** `awaitsPerson` says that a participant's last words have had no reply. */
  taken_over: { by: string; awaitsPerson: boolean }
  /** Messages that were waiting for the agent go to the person who took over. */
  messages_handed_over: { ids: string[] }
  /** It also ends a request that nobody took up. */
  given_back: { by: string }
}

export const peopleFolds: Folds<PeopleEvents> = {
  person_joined: ({ people }, { person }) => ({
    people: [...people.filter(({ name }) => name !== person.name), person],
  }),
  take_over_requested: (_, { reason, at }) => ({ takeOverRequest: { reason, at }, awaitsPerson: true }),
  taken_over: ({ answers }, { by, at, awaitsPerson }) => ({
    takenOver: { by, at },
    takeOverRequest: null,
    awaitsPerson,
    stopped: false,
    begun: true,
    // Whatever the agent had left to do is the person's now, so neither Retry nor an answer takes it up later.
    unfinishedTurn: null,
    answers: answers.map(({ answer }) => ({ answer, startsStep: false })),
  }),
  messages_handed_over: ({ batches, awaitsPerson }, { ids }) => ({
    batches: takeMessages(batches, ids).batches,
    awaitsPerson: awaitsPerson || batches.some(({ role }) => role === 'participant'),
  }),
  given_back: () => ({ takenOver: null, takeOverRequest: null, awaitsPerson: false }),
}
