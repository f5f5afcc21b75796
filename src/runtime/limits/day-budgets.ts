import { exceeds } from '../../core/floor/pausing.ts'
import { owns, personNamed } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import type { SessionState } from '../../core/state/index.ts'
import { type DaySpent, dayOf, minus, NOTHING_SPENT, plus, type Spent, todayOf } from '../../core/state/spending.ts'
import { toIso } from '../../core/time.ts'
import type { SessionEvent } from '../../extended-core.ts'
import type { RecordChange } from '../../stores/store.ts'
import type { Environment } from '../environment.ts'
import type { Commit } from '../plugins/hooks.ts'
import { spaceOf } from './quotas.ts'

// A participant's day spans the sessions that they own. Each keeps a record of its share, in the commit that spends it.
// Elsewhere a token's name proves nothing, so there their day is that one session's.

const changesSpending = (event: SessionEvent): boolean =>
  event.type === 'addenda_considered'
    ? event.usage !== undefined
    : event.type === 'usage_reported' || event.type === 'second_opinion_used' || event.type === 'session_resumed'

export function spendingRecords({ events, state }: Commit): RecordChange[] {
  if (!state.owner || !events.some(changesSpending)) return []
  return state.spending.days.flatMap(({ name, day, spent, forgiven }) => {
    const person = personNamed(state, name)
    if (may(person, 'unmetered') || !owns(person, state.owner)) return []
    const value = { day, spent: { ...spent }, forgiven: { ...forgiven } }
    return [{ space: spaceOf(person), key: state.id, sessionId: state.id, value }]
  })
}

export const hasDayBudget = ({ config }: Environment, state: SessionState, name: string): boolean =>
  Object.keys(config.budgets.participantDay).length > 0 && !may(personNamed(state, name), 'unmetered')

/** What the participant has spent today, if that is more than their budget and all that they were granted. */
export async function overspentToday(env: Environment, state: SessionState, name: string): Promise<Spent | undefined> {
  const now = toIso(env.clock.now())
  const person = personNamed(state, name)
  const records = owns(person, state.owner) ? await env.store.records(spaceOf(person)) : []
  const elsewhere = records
    .filter(({ key }) => key !== state.id)
    .map(({ value }) => value as unknown as Omit<DaySpent, 'name'>)
    .filter(({ day }) => day === dayOf(now))
  const shares = [todayOf(state.spending, name, now), ...elsewhere]
  const spent = shares.reduce((sum, share) => plus(sum, share.spent), NOTHING_SPENT)
  const forgiven = shares.reduce((most, share) => larger(most, share.forgiven), NOTHING_SPENT)
  return exceeds(minus(spent, forgiven), env.config.budgets.participantDay) ? spent : undefined
}

const larger = (a: Spent, b: Spent): Spent => ({ tokens: Math.max(a.tokens, b.tokens), cost: Math.max(a.cost, b.cost) })
