// Pages served over plain HTTP away from localhost have no Web Locks. There each tab goes ahead by itself.

/** Waits until no other tab has the lock. */
export async function withLock<Result>(name: string, use: () => Promise<Result>): Promise<Result> {
  return navigator.locks ? navigator.locks.request(`turnwise ${name}`, use) : use()
}

/** Gives undefined if another tab has the lock. */
export async function ifUnlocked<Result>(name: string, use: () => Promise<Result>): Promise<Result | undefined> {
  if (!navigator.locks) return use()
  return navigator.locks.request(`turnwise ${name}`, { ifAvailable: true }, (lock) => (lock ? use() : undefined))
}
