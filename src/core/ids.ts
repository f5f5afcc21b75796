import type { SessionState } from './state/index.ts'

const LETTERS = { actions: 'a', questions: 'q' } as const
type Kind = keyof typeof LETTERS

/**
 * A letter, a number and the session's salt. A restored store counts again from where its backup stood, so its ids
 * also name the restore: tools use them as idempotency keys, and a page from before may still send one.
 */
export function nextId(state: SessionState, kind: Kind, restoredMs: number | undefined): string {
  const id = `${LETTERS[kind]}${state.counts[kind] + 1}-${state.salt}`
  return restoredMs === undefined ? id : `${id}-${restoredMs.toString(36)}`
}

export const numberOf = (id: string): number => Number.parseInt(id.slice(1), 10)

/** Whether the session has had this id, even if it no longer holds what it named. */
export function wasGivenOut({ salt, counts }: SessionState, kind: Kind, id: string): boolean {
  const number = numberOf(id)
  return number <= counts[kind] && `${id}-`.startsWith(`${LETTERS[kind]}${number}-${salt}-`)
}

export const idsOf = (items: readonly { id: string }[]): string[] => items.map(({ id }) => id)
