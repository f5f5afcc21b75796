import type { Runtime, Store } from '../../../src/index.ts'
import type { ChatService } from '../chat-service.ts'
import type { Ledger, Moment } from '../ledger.ts'
import type { Viewer } from '../viewer.ts'
import type { World } from '../world.ts'

/** What a checker gets: one session of a finished run. */
export interface Outcome {
  world: World
  chat: ChatService
  ledger: Ledger
  runtime: Runtime
  store: Store
  viewer: Viewer
  /** From here on, nobody did anything. */
  restingSince: Moment
}

export class Violation extends Error {}

export function demand(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Violation(otherwise)
}

/** A decision counts from when it is made, and a slow store commits it a little later. */
export const COMMIT_DELAY_MS = 500
/** A server that misses the news of another's commit finds it at its next poll. */
export const NEWS_DELAY_MS = 2000
/** No fault holds a process up for longer. */
export const LONGEST_STALL_MS = 30_000
/** A post that has been cleared to go leaves after a few more calls to a slow store. */
export const SENDING_DELAY_MS = 800
