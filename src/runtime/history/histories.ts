import { OPERATOR } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { SessionEvent } from '../../extended-core.ts'
import { type HistoryEntry, historyOf } from '../../view/history.ts'
import { KeptHistory } from '../../view/kept-history.ts'
import type { LogReader } from '../reading/log-reader.ts'
import { readView } from '../reading/reading.ts'

const MOST_BYTES = 64 * 2 ** 20
/** A history that is read anew has fewer turns past this, which is several times what any model takes. */
export const HISTORY_BYTES = 16 * 2 ** 20
/** A history gives up the turns that no step has asked for in this many turns. */
const TURNS_BETWEEN_TRIMS = 16
/** Further behind than this, as after another server has had the session, it is read anew. */
const MOST_EVENTS_BEHIND = 2000

interface Kept {
  history: KeptHistory
  /** Tells the session from an earlier one with the same id. */
  salt: string
  /** Whether earlier turns were asked for, and had no room. */
  isCut: boolean
  countedBytes: number
  trimmedAtTurn: number
  /** The oldest turn that was asked for since then. */
  oldestAsked: number
}

/**
 * The histories that steps have read lately, kept up with each commit. They outlast their sessions' time in memory,
 * since a person often takes minutes to answer. Past a limit for all together, those read longest ago go.
 */
export class Histories {
  readonly #logs: LogReader
  readonly #mostBytes: number
  /** In the order of their last reading. */
  readonly #kept = new Map<string, Kept>()
  #bytes = 0

  constructor(logs: LogReader, mostBytes = MOST_BYTES) {
    this.#logs = logs
    this.#mostBytes = mostBytes
  }

  /** The history that the step sees: the last `turns` turns, or those before the turn numbered `before`. */
  async read(state: SessionState, stepId: string, page: { turns: number; before?: number }): Promise<HistoryEntry[]> {
    const latest = state.counts.turns
    if (page.before !== undefined && page.before <= latest)
      return historyOf(await readView(this.#logs, state, { ...page, mostBytes: HISTORY_BYTES }, OPERATOR), stepId)
    const first = Math.max(1, latest + 1 - page.turns)
    const found = this.#kept.get(state.id)
    const usable = found?.salt === state.salt && (found.isCut || found.history.firstTurn <= first) ? found : undefined
    const kept = usable?.history.seq === state.seq ? usable : await this.#load(state, page.turns, usable)
    kept.oldestAsked = Math.min(kept.oldestAsked, first)
    if (latest >= kept.trimmedAtTurn + TURNS_BETWEEN_TRIMS) {
      if (kept.oldestAsked > kept.history.firstTurn) {
        kept.history.forgetBefore(kept.oldestAsked)
        kept.isCut = false
      }
      kept.trimmedAtTurn = latest
      kept.oldestAsked = latest
    }
    this.forget(state.id)
    this.#kept.set(state.id, kept)
    this.#recount(kept)
    return kept.history.read(first, stepId)
  }

  committed({ id, salt }: SessionState, events: readonly SessionEvent[]): void {
    const kept = this.#kept.get(id)
    if (kept?.salt !== salt || events[0]?.seq !== kept.history.seq + 1) return
    if (kept.history.add(events)) this.#recount(kept)
    else this.forget(id)
  }

  forget(sessionId: string): void {
    const kept = this.#kept.get(sessionId)
    if (!kept) return
    this.#kept.delete(sessionId)
    this.#bytes -= kept.countedBytes
    kept.countedBytes = 0
  }

  async #load(state: SessionState, turns: number, behind: Kept | undefined): Promise<Kept> {
    // While the store is read, nothing else may add to this history.
    this.forget(state.id)
    const missing = behind ? state.seq - behind.history.seq : 0
    if (behind && missing > 0 && missing <= MOST_EVENTS_BEHIND) {
      const events = await this.#logs.piece(state.id, behind.history.seq, missing)
      if (events.length === missing && behind.history.add(events)) return behind
    }
    const history = new KeptHistory(await readView(this.#logs, state, { turns, mostBytes: HISTORY_BYTES }, OPERATOR))
    const latest = state.counts.turns
    const isCut = history.firstTurn > Math.max(1, latest + 1 - turns)
    return { history, isCut, salt: state.salt, countedBytes: 0, trimmedAtTurn: latest, oldestAsked: latest }
  }

  #recount(kept: Kept): void {
    this.#bytes += kept.history.bytes - kept.countedBytes
    kept.countedBytes = kept.history.bytes
    if (this.#bytes <= this.#mostBytes) return
    for (const sessionId of this.#kept.keys()) {
      this.forget(sessionId)
      if (this.#bytes <= this.#mostBytes) return
    }
  }
}
