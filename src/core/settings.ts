import type { CoreSentences } from './language/sentences.ts'
import type { Recurrence } from './state/wakes.ts'
import type { Message, Strategy } from './vocabulary.ts'

/** A limit that is left out doesn't apply. */
export interface Budget {
  tokens?: number
  cost?: number
}

/** The settings that decisions depend on. They may differ between runs, so events record their effects. */
export interface Settings {
  /** When the store was last restored from a backup, if it ever was. */
  restoredMs?: number
  batch: {
    windowMs: number
    maxWaitMs: number
    typingWindowMs: number
    typingLapseMs: number
    editLapseMs: number
    longestEditMs: number
  }
  undoWindowMs: number
  /** The configured stop phrases, in the form that `plainWords` gives. */
  stopPhrases: ReadonlySet<string>
  /** Whether a text is nothing but words for stopping, and courtesy. It is pure, and no judge can replace it. */
  isBareStop(text: string): boolean
  /** When a recurring wake first comes after an instant; undefined if it never does. It is pure. */
  nextTimeMs(recurrence: Recurrence, afterMs: number): number | undefined
  whileBusy: Strategy | undefined
  limits: {
    undelivered: number
    undeliveredBytes: number
    undeliveredChars: number
    steps: number
    restarts: number
    parallelRounds: number
    wakes: number
    wakesPerHour: number
    wakesInARow: number
  }
  budgets: { turn: Budget; session: Budget; participantDay: Budget }
  recoveryAttempts: number
  outcomes: readonly string[]
  sentences: CoreSentences
  agent: AgentTraits
}

/** What the agent declares. The functions are pure and never throw. */
export interface AgentTraits {
  runsOwnTools: boolean
  whileBusy(messages: readonly Message[]): Strategy | undefined
  toolWhileBusy(tool: string, messages: readonly Message[]): Strategy | undefined
}
