import type { SessionState } from '../state/index.ts'
import type { Batch } from '../state/messages.ts'
import type { Round, Turn } from '../state/turns.ts'
import type { Message } from '../vocabulary.ts'

/** What the log adds to every event. */
export interface Stamp {
  seq: number
  at: string
}

/** An event of any type, an extension's included. */
export type Logged = Stamp & { type: string }

/** An event of a log. `Events` gives the body of each type. */
export type EventOf<Events, Type extends keyof Events = keyof Events> = {
  [One in Type]: Stamp & { type: One } & Events[One]
}[Type]

export type Patch = Partial<SessionState>

/** For each event of a group, the fields of the state that it changes. */
export type Folds<Events> = { [Type in keyof Events]: (state: SessionState, event: Events[Type] & Stamp) => Patch }

export type Evolve<Event> = (state: SessionState, event: Event) => SessionState

export function evolverOf<Events>(folds: Folds<Events>): Evolve<EventOf<Events>> {
  return <Type extends keyof Events>(state: SessionState, event: EventOf<Events, Type>) => {
    const next = Object.assign({ ...state }, folds[event.type](state, event))
    next.seq = event.seq
    next.updatedAt = event.at
    return next
  }
}

export const NO_CHANGE: Patch = {}

export const unchanged = (): Patch => NO_CHANGE

export function changeWhere<Item>(
  items: readonly Item[],
  matches: (item: Item) => boolean,
  change: (item: Item) => Partial<Item>,
): Item[] {
  return items.map((item) => (matches(item) ? { ...item, ...change(item) } : item))
}

export function changeById<Item extends { id: string }>(
  items: readonly Item[],
  id: string,
  change: (item: Item) => Partial<Item>,
): Item[] {
  return changeWhere(items, (item) => item.id === id, change)
}

export function changeRound(turn: Turn, roundId: string, change: (round: Round) => Partial<Round>): Turn {
  return { ...turn, rounds: changeById(turn.rounds, roundId, change) }
}

/** Takes messages out of their batches, in the order of `ids`. A batch that is left empty goes. */
export function takeMessages(
  batches: Batch[],
  ids: readonly string[] | undefined,
): { batches: Batch[]; taken: Message[] } {
  if (!ids?.length) return { batches, taken: [] }
  const wanted = new Set(ids)
  const found = new Map<string, Message>()
  const rest: Batch[] = []
  for (const batch of batches) {
    const messages: Message[] = []
    for (const message of batch.messages) {
      if (wanted.has(message.id)) found.set(message.id, message)
      else messages.push(message)
    }
    if (messages.length === batch.messages.length) rest.push(batch)
    else if (messages.length > 0) {
      const unscreened = batch.unscreened.filter((id) => !wanted.has(id))
      const editing = batch.editing.filter(({ id }) => !wanted.has(id))
      rest.push({ ...batch, messages, unscreened, editing, revision: batch.revision + 1 })
    }
  }
  return { batches: rest, taken: ids.map((id) => found.get(id)).filter((message) => message !== undefined) }
}
