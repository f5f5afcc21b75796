// Pages served over plain HTTP away from localhost have neither `crypto.randomUUID` nor Web Locks.

export const freshId = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36).padStart(7, '0')).join('')

/** Waits until no other tab has the lock. Without Web Locks, each tab goes ahead by itself. */
export async function withLock<Result>(name: string, use: () => Promise<Result>): Promise<Result> {
  return navigator.locks ? navigator.locks.request(`turnwise ${name}`, use) : use()
}

/** Gives undefined if another tab has the lock. */
export async function ifUnlocked<Result>(name: string, use: () => Promise<Result>): Promise<Result | undefined> {
  if (!navigator.locks) return use()
  return navigator.locks.request(`turnwise ${name}`, { ifAvailable: true }, (lock) => (lock ? use() : undefined))
}
