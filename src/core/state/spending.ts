import type { Usage } from '../vocabulary.ts'

/** What budgets count. Tokens that came from a provider's cache are left out, since they cost little. */
export interface Spent {
  tokens: number
  cost: number
}

/** What one person's turns have spent in this session on one UTC day. */
export interface DaySpent {
  name: string
  day: string
  spent: Spent
  /** What they had spent that day in all their sessions, when an operator last granted more. */
  forgiven: Spent
}

export interface Spending {
  /** The session's, since it began or was last granted more. */
  sinceGrant: Spent
  /** The latest day of each person. */
  days: DaySpent[]
}

export const NOTHING_SPENT: Spent = { tokens: 0, cost: 0 }

export const NO_SPENDING: Spending = { sinceGrant: NOTHING_SPENT, days: [] }

export const spentOn = ({ inputTokens, outputTokens, cachedTokens = 0, cost }: Usage): Spent => ({
  tokens: Math.max(0, inputTokens - cachedTokens) + outputTokens,
  cost: cost?.amount ?? 0,
})

export const plus = (a: Spent, b: Spent): Spent => ({ tokens: a.tokens + b.tokens, cost: a.cost + b.cost })

export const minus = (a: Spent, b: Spent): Spent => ({ tokens: a.tokens - b.tokens, cost: a.cost - b.cost })

export const dayOf = (at: string): string => at.slice(0, 'YYYY-MM-DD'.length)

export function todayOf({ days }: Spending, name: string, at: string): DaySpent {
  const day = dayOf(at)
  const known = days.find((each) => each.name === name && each.day === day)
  return known ?? { name, day, spent: NOTHING_SPENT, forgiven: NOTHING_SPENT }
}

export function withSpent(spending: Spending, name: string, spent: Spent, at: string): Spending {
  const today = todayOf(spending, name, at)
  return {
    sinceGrant: plus(spending.sinceGrant, spent),
    days: [
      ...spending.days.filter((each) => each.name !== name && each.day === today.day),
      { ...today, spent: plus(today.spent, spent) },
    ],
  }
}
