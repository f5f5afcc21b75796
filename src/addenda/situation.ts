import { personNamed } from '../core/people/people.ts'
import { may } from '../core/people/rights.ts'
import type { SessionState } from '../core/state/index.ts'
import type { Turn } from '../core/state/turns.ts'
import type { Wake } from '../core/state/wakes.ts'
import { toMs } from '../core/time.ts'
import type { PluginHost } from '../runtime/plugins/plugin.ts'
import { mainText } from '../view/draft.ts'
import type { CalendarEvent } from './calendar/expand.ts'
import { type AddendaState, addendaState, type KeptNote } from './extension/state.ts'
import type { Addendum } from './extension/vocabulary.ts'
import type { Recent } from './recent-turns.ts'

/** A point in a conversation. People count distance both ways: in turns and in time. */
export interface Moment {
  turn: number
  atMs: number
}

export interface Utterance extends Moment {
  kind: 'message' | 'reply'
  /** The id of the message or the turn. */
  id: string
  text: string
}

export type Showing = Moment & Pick<Addendum, 'topic' | 'text' | 'sources' | 'useful' | 'closed'>

/** All that a reply's addenda may draw on. The person addressed may read every part of it. */
export interface Situation {
  turnId: string
  to: string
  now: Moment
  timeZone: string
  /** The main text. */
  reply: string
  /** What the person and the agent said to each other before it, the oldest first. */
  talk: Utterance[]
  summary?: { text: string; throughTurn: number; at: string }
  notes: KeptNote[]
  events: CalendarEvent[]
  /** Theirs that are still to come. */
  reminders: Wake[]
  /** Their addenda in those turns, the oldest first. */
  shown: Showing[]
  muted: AddendaState['muted']
}

export type Calendar = () => Promise<CalendarEvent[]>

/** The calendars are the operators', and an addendum reaches no participant but the one that it is for. */
export const eventsFor = async (state: SessionState, name: string, calendar: Calendar): Promise<CalendarEvent[]> =>
  may(personNamed(state, name), 'read_internal') ? calendar() : []

/** The situation at the end of the live turn, from the latest turns as the person addressed reads them. */
export async function situationOf(
  { config, clock }: PluginHost,
  state: SessionState & { turn: Turn },
  view: Recent,
  calendar: Calendar,
): Promise<Situation> {
  const { id: turnId, startedBy: to } = state.turn
  const person = personNamed(state, to)
  const messages = Map.groupBy(
    view.messages.filter(({ author, state, control }) => author === to && state === 'delivered' && !control),
    (message) => message.turnId,
  )
  const talk: Utterance[] = []
  const shown: Showing[] = []
  for (const turn of view.turns) {
    for (const { id, at, text } of messages.get(turn.id) ?? [])
      talk.push({ kind: 'message', id, turn: turn.number, atMs: toMs(at), text })
    if (turn.startedBy !== to || turn.id === turnId) continue
    const moment = { turn: turn.number, atMs: toMs(turn.endedAt ?? turn.startedAt) }
    if (turn.state === 'done') talk.push({ kind: 'reply', id: turn.id, ...moment, text: mainText(turn) })
    shown.push(...turn.addenda.map((addendum) => ({ ...addendum, ...moment })))
  }
  return {
    turnId,
    to,
    now: { turn: state.counts.turns, atMs: clock.now() },
    timeZone: person.timeZone ?? config.timeZone,
    reply: mainText(view.turns.at(-1) ?? { steps: [] }),
    talk,
    summary: view.summary ?? undefined,
    notes: addendaState.of(state).notes.filter(({ owner }) => owner === to),
    reminders: view.wakes.filter((wake) => wake.reminder && wake.for === to),
    events: await eventsFor(state, to, calendar),
    shown,
    muted: addendaState.of(state).muted.filter(({ owner }) => owner === to),
  }
}
