import { type Decision, type Handlers, requireOpen } from '../decision.ts'
import { refuse } from '../errors.ts'
import { isUntold, type WakeEvents } from '../events/wakes.ts'
import { admit, asKnownIn } from '../people/admission.ts'
import { everybodyIn, nameIn, owns, personNamed } from '../people/people.ts'
import { may, requireRight } from '../people/rights.ts'
import type { SessionState } from '../state/index.ts'
import type { Turn } from '../state/turns.ts'
import type { Wake } from '../state/wakes.ts'
import type { Person } from '../vocabulary.ts'

// Setting and cancelling wakes. What happens when their time comes is in `waking.ts`.

export type WakeRequest = Pick<Wake, 'note' | 'dueAt' | 'recurrence'> & { reminder?: boolean }

/** What a step asks for. It counts once the step has returned, so one that runs again sets nothing twice. */
export type WakeChange = ({ type: 'set'; id: string } & WakeRequest) | { type: 'cancel'; id: string }

export interface WakeCommands {
  /** With `wakeId` it moves that wake. A `key` that was seen before changes nothing. */
  set_wake: WakeRequest & { by: Person; personId?: string; wakeId?: string; key?: string }
  cancel_wake: { by: Person; wakeId: string }
}

export const wakeHandlers: Handlers<WakeCommands> = {
  set_wake(decision, { by, personId, wakeId, key, reminder, note, dueAt, recurrence }) {
    const { state, settings } = decision
    if (key !== undefined && findKey(state, by, key)) return
    requireOpen(state)
    const moved = wakeId === undefined ? undefined : findOwn(state, by, wakeId)
    requireRight(by, 'wake', (personId ?? by.id) === by.id)
    if (!moved) requireRoomForWake(openWakes(state), settings.limits.wakes)
    const person = wakesWhom(state, by, personId, moved)
    // An owner who has yet to speak has no name in the log, and their turn needs one.
    if (person !== by && nameIn(state, person) === undefined && owns(person, state.owner))
      admit(decision, person, by.name)
    // A participant can read only reminders, and must be able to read what they set.
    const isReminder = !may(by, 'read_internal') || (reminder ?? moved?.reminder)
    const id = wakeId ?? `w${state.seq + 1}-${state.salt}`
    setWake(decision, moved, {
      wake: { id, note, dueAt, recurrence, for: person.name, by: by.name, reminder: isReminder || undefined },
      key: key === undefined ? undefined : keyOf(by, key),
    })
  },

  cancel_wake(decision, { by, wakeId }) {
    cancelWake(decision, findOwn(decision.state, by, wakeId), { by: by.name })
  },
}

const keyOf = ({ name }: Pick<Person, 'name'>, key: string): string => JSON.stringify([name, key])

export const findKey = (
  { wakes }: SessionState,
  by: Pick<Person, 'name'>,
  key: string,
): Pick<Wake, 'id' | 'dueAt'> | undefined => wakes.keys.find((known) => known.key === keyOf(by, key))

/** Those that are still to come, and those that have come and wait for the agent. */
export const openWakes = ({ wakes: { pending, waiting } }: SessionState): Wake[] => [
  ...waiting.filter(({ id }) => !pending.some((wake) => wake.id === id)).map(({ told, ...wake }) => wake),
  ...pending,
]

/** The reminders that neither the agent nor their people have got, each at its earliest time. */
export function owedReminders({ wakes: { pending, waiting } }: SessionState): Wake[] {
  const all = [...waiting, ...pending].filter(isUntold)
  return all.filter(({ id }, index) => all.findIndex((wake) => wake.id === id) === index)
}

export function requireRoomForWake({ length }: readonly unknown[], most: number): void {
  if (length >= most) refuse('too_many_messages', `A session can have ${most} wakes at most. Cancel one first.`)
}

export const readerOf = (wake: Wake): string | undefined => (wake.reminder ? wake.for : undefined)

/** Whether participants are present who must not learn of it. They read only the reminders that are theirs. */
export function isInternalWake(wake: Pick<Wake, 'for' | 'reminder'>, people: readonly Person[]): boolean {
  const participants = people.filter((person) => !may(person, 'read_internal'))
  return participants.length > 0 && !(wake.reminder && participants.some(({ name }) => name === wake.for))
}

function findOwn(state: SessionState, by: Person, wakeId: string): Wake {
  const wake = openWakes(state).find((each) => each.id === wakeId && may(by, 'wake', readerOf(each) === by.name))
  return wake ?? refuse('not_found', 'There is no such wake in this session. It may have come already.')
}

/** A script wakes the session for whoever it belongs to, so that its turn has no more tools than theirs. */
export function wakesWhom(state: SessionState, by: Person, personId?: string, moved?: Wake): Person {
  if (!may(by, 'wake') || personId === by.id) return by
  const people = everybodyIn(state).map((person) => (owns(person, state.owner) ? asKnownIn(state, person) : person))
  if (personId !== undefined) return personWithId(people, personId)
  if (moved) return personNamed(state, moved.for)
  const others = people.filter(({ name }) => name !== by.name)
  const owner = people.find((person) => owns(person, state.owner))
  const onlyOther = state.channel && others.length === 1 ? others[0] : undefined
  return owner ?? onlyOther ?? by
}

function personWithId(people: readonly Person[], personId: string): Person {
  const [person, another] = people.filter(({ id }) => id === personId)
  if (person && !another) return person
  return refuse(
    'invalid_input',
    `for: ${another ? 'more than one person' : 'nobody'} in this session has the id "${personId}".`,
  )
}

function setWake(decision: Decision, replaced: Wake | undefined, event: WakeEvents['wake_set']): void {
  // Whoever could read the old one and cannot read the new would otherwise go on seeing it.
  const reader = replaced && readerOf(replaced)
  if (replaced && reader !== undefined && reader !== readerOf(event.wake)) cancelWake(decision, replaced, {})
  decision.emit('wake_set', event)
}

function cancelWake(decision: Decision, wake: Wake, origin: Pick<WakeEvents['wake_cancelled'], 'by' | 'stepId'>): void {
  decision.emit('wake_cancelled', { wakeId: wake.id, readBy: readerOf(wake), ...origin })
}

export function cancelAllWakes(decision: Decision): void {
  for (const wake of openWakes(decision.state)) cancelWake(decision, wake, {})
}

/** The wakes that a step of this turn may see, move and cancel. */
export const wakesOfTurn = (state: SessionState, { startedBy }: Turn): Wake[] =>
  state.wakes.pending.filter((wake) => wake.for === startedBy && (wake.reminder || wake.by === undefined))

export function changeWakes(decision: Decision, turn: Turn, stepId: string, changes: readonly WakeChange[]): void {
  for (const change of changes) {
    const known = openWakes(decision.state).find(({ id }) => id === change.id)
    if (change.type === 'cancel') {
      if (known) cancelWake(decision, known, { stepId })
      continue
    }
    const { type, reminder = known ? Boolean(known.reminder) : true, ...request } = change
    // Only a person can ask to be disturbed at any hour, so a turn in which nobody spoke sets no reminder.
    const isReminder = reminder && !turn.woken
    setWake(decision, known, { wake: { ...request, for: turn.startedBy, reminder: isReminder || undefined }, stepId })
  }
}
