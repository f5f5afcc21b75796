import { isUndelivered, type MessageView, type QuestionView, type SessionView } from '../../client/index.ts'
import { ownNameIn } from '../../client/own-name.ts'
import { OPERATOR, OPERATORS } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import type { Person } from '../../core/vocabulary.ts'
import { oneLine } from '../terminal/printable.ts'

/** The person at this terminal. */
export interface Reader {
  person: Person
  /** What the session calls them, which may be "Ann (2)". Undefined until they have acted in it. */
  name: string | undefined
}

export const readerOf = (view: SessionView | null, person: Person): Reader => ({
  person,
  name: ownNameIn(view, person),
})

/** The role comes first, so that no name can pass for one. The first operator has no name but the role. */
export function speakerOf({ author, role }: Pick<MessageView, 'author' | 'role'>): string {
  if (role !== 'operator') return `Participant ${oneLine(author)}`
  return author === OPERATOR.name ? 'Operator' : `Operator ${oneLine(author)}`
}

/** The participants who have written in the view, in a few words; undefined if there are none. */
export function participantsIn({ messages }: SessionView): string | undefined {
  const [first, ...others] = new Set(messages.filter(({ role }) => role === 'participant').map(({ author }) => author))
  return first && (others.length > 0 ? 'the participants' : oneLine(first))
}

export const isForOperators = ({ to }: QuestionView): boolean => to === OPERATORS

export const openForOperators = (view: SessionView | null): QuestionView[] =>
  view?.questions.filter((question) => question.state === 'open' && isForOperators(question)) ?? []

export const isReadersTurn = ({ turns }: SessionView, { name }: Reader): boolean =>
  name !== undefined && turns.at(-1)?.startedBy === name

/** The held messages that this person can let go. */
export const heldFor = ({ messages }: SessionView, { person, name }: Reader): MessageView[] =>
  messages.filter(({ state, author }) => state === 'held' && may(person, 'amend', author === name))

export const isInFlight = (view: SessionView | null): boolean =>
  view !== null &&
  (view.status === 'working' || view.actions.some(({ endedAt }) => endedAt === undefined) || hasPausedWork(view))

const hasPausedWork = ({ paused, turns, batches }: SessionView): boolean =>
  paused !== null && (turns.at(-1)?.state === 'live' || batches.length > 0)

/** Whether there is something to stop that this person's stop would reach. */
export function canStop(view: SessionView | null, reader: Reader): boolean {
  if (!view || !isInFlight(view)) return false
  const isWaiting = view.messages.some((message) => message.author === reader.name && isUndelivered(message))
  return may(reader.person, 'stop', isWaiting || isReadersTurn(view, reader))
}
