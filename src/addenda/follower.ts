import type { SessionEvent } from '../core/events/index.ts'
import type { SessionState } from '../core/state.ts'
import { toMs } from '../core/time.ts'
import { readSinceTurn } from '../runtime/reading.ts'
import type { Store } from '../stores/store.ts'
import { mainText } from '../view/draft.ts'
import { emptyView, reduceView } from '../view/reduce.ts'
import type { SessionView } from '../view/types.ts'
import type { Utterance } from './language/read.ts'

/** Something in the log that bears on one person's topics. */
export type Entry =
  { person: string; utterance: Utterance } | { turn: number; event: SessionEvent<'addenda_added' | 'addendum_rated'> }

const ENDS_A_STRETCH = new Set(['turn_ended', 'addenda_added', 'addendum_rated'])

/** Follows one session's log by `seq`, whichever process wrote it. It keeps only the latest turn. */
export class Follower {
  #view: SessionView
  #heardStepId: string | undefined

  constructor(sessionId: string) {
    this.#view = emptyView(sessionId)
  }

  /** The latest turn's text without addenda. */
  get reply(): string {
    return mainText(this.#view.turns.at(-1) ?? { steps: [] })
  }

  /** What has happened since the last call; at first, in the last `window` turns. */
  async catchUp(store: Store, state: SessionState, window: number): Promise<Entry[]> {
    const { seq } = this.#view
    if (seq >= state.seq) return []
    const events =
      seq === 0
        ? await readSinceTurn(store, state, state.counts.turns - window + 1)
        : await store.read(state.id, seq, state.seq - seq)
    const entries: Entry[] = []
    let start = 0
    for (const [index, event] of events.entries()) {
      if (!ENDS_A_STRETCH.has(event.type) && index < events.length - 1) continue
      this.#view = reduceView(this.#view, events.slice(start, index + 1))
      start = index + 1
      entries.push(...this.#takeUtterances())
      if (event.type === 'addenda_added' || event.type === 'addendum_rated') {
        entries.push({ turn: this.#view.turns.at(-1)?.number ?? 0, event })
      }
    }
    return entries
  }

  #takeUtterances(): Entry[] {
    const { turns, messages } = this.#view
    const turn = turns.at(-1)
    if (!turn) return []
    const entries = messages
      .filter(({ state, control }) => state === 'delivered' && !control)
      .map(
        ({ author, id, at, text }): Entry => ({
          person: author,
          utterance: { by: 'person', id, turn: turn.number, atMs: toMs(at), text },
        }),
      )
    // Earlier steps only announce the actions that followed them.
    const step = turn.steps.findLast(({ roundId, state, text }) => !roundId && state === 'done' && text !== '')
    if (step && step.id !== this.#heardStepId && turn.state !== 'stopped' && turn.state !== 'failed') {
      const atMs = toMs(step.endedAt ?? step.startedAt)
      entries.push({
        person: turn.startedBy,
        utterance: { by: 'agent', id: turn.id, turn: turn.number, atMs, text: step.text },
      })
      this.#heardStepId = step.id
    }
    const undelivered = messages.filter(({ state }) => state === 'batching' || state === 'queued')
    this.#view = { ...this.#view, turns: [turn], messages: undelivered, notices: [], actions: [], questions: [] }
    return entries
  }
}
