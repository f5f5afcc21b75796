/**
 * What a store that several processes share offers besides. One process at a time owns a session that has work: it runs
 * the steps, tools and timers. A resting session has no owner, and whoever next commits work for it becomes that.
 *
 * Ownership rests on the process's lease. A lease runs on the store's clock, has an epoch of its own, and once it has
 * lapsed can never be renewed. Every append but a guest's is checked against it.
 */
export interface Cluster {
  /** Takes a new lease, and gives up any earlier one with all that it owned. */
  join(leaseMs: number): Promise<void>
  /** Extends the lease; false if it has lapsed. */
  renew(leaseMs: number): Promise<boolean>
  /** Takes over up to `limit` sessions that are due and have no living owner. Gives all that this process then owns. */
  adopt(nowMs: number, limit: number): Promise<SessionHead[]>
  /** Gives up a session that has come to rest, unless its log has gone past `seq`. */
  release(sessionId: string, seq: number, wakeMs: number | null): Promise<void>
  /** Takes those duties that no living process has. Gives the ones that this process then has. */
  claimDuties(names: readonly string[]): Promise<string[]>
  /** The heads of those sessions that exist. */
  heads(sessionIds: readonly string[]): Promise<SessionHead[]>
  /** Tells what other processes have done. It is a hint: news may be lost, or may be of an append that conflicted. */
  subscribe(listener: (news: ClusterNews) => void): void
}

/** A session whose owner has died is another's until it is adopted. */
export type OwningProcess = 'me' | 'other' | 'nobody'

export interface SessionHead {
  sessionId: string
  seq: number
  /** Tells a session from an erased one that had its id. */
  createdAt: string
  owner: OwningProcess
}

export interface ClusterNews {
  appended?: [sessionId: string, seq: number][]
  erased?: string
  /** The spaces whose records have changed. */
  spaces?: string[]
}
