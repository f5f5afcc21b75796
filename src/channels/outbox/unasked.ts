import { personNamed } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import { evolve, type SessionEvent } from '../../extended-core.ts'
import type { Commit } from '../../runtime/plugins/hooks.ts'

/** The events of a commit that nobody asked for, as in a wake's turn that is no reminder's, with their person's zone. */
export function unaskedIn({ before, events }: Commit, defaultZone: string): Map<SessionEvent, string> {
  const unasked = new Map<SessionEvent, string>()
  if (before.wakes.pending.length + before.wakes.waiting.length === 0 && !before.turn?.woken && !events.some(isWaking))
    return unasked
  let state = before
  for (const event of events) {
    const next = evolve(state, event)
    const name = event.type === 'notice' ? noticedFor(state, event) : (unaskedFor(next) ?? unaskedFor(state))
    const isPeoples = event.type === 'message_received' || event.type === 'batch_closed'
    if (name !== undefined && !isPeoples) unasked.set(event, personNamed(next, name).timeZone ?? defaultZone)
    state = next
  }
  return unasked
}

const isWaking = ({ type }: SessionEvent): boolean => type === 'wake_came'

const unaskedFor = ({ turn }: SessionState): string | undefined =>
  turn?.woken && !turn.woken.isReminder ? turn.startedBy : undefined

function noticedFor(state: SessionState, { kind }: SessionEvent<'notice'>): string | undefined {
  if (kind === 'wakes_suspended') return state.wakes.waiting[0]?.for
  return kind === 'reminder' ? undefined : unaskedFor(state)
}
