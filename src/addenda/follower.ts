import type { SessionEvent } from '../core/events/index.ts'
import type { SessionState } from '../core/state.ts'
import { toMs } from '../core/time.ts'
import type { PluginHost } from '../runtime/plugin.ts'
import { readTurns } from '../runtime/reading.ts'
import { shorten } from '../runtime/sizes.ts'
import { mainText } from '../view/draft.ts'
import { emptyView, reduceView } from '../view/reduce.ts'
import type { SessionView } from '../view/types.ts'
import { MOST_READ_CHARS } from './language/prose.ts'
import type { Utterance } from './language/read.ts'

/** Something in the log that bears on one person's topics. */
export type Entry =
  { person: string; utterance: Utterance } | { turn: number; event: SessionEvent<'addenda_added' | 'addendum_rated'> }

const MOST_MESSAGES_OF_TURN = 50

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
  async catchUp({ logs, config }: PluginHost, state: SessionState): Promise<Entry[]> {
    const { seq } = this.#view
    if (seq >= state.seq) return []
    if (seq === 0) {
      const { events } = await readTurns(logs, state, {
        turns: config.addenda.window,
        mostBytes: config.limits.pageBytes,
      })
      return this.#follow(events)
    }
    const events: SessionEvent[] = []
    for await (const piece of logs.forwards(state.id, seq, state.seq)) {
      // Enough is kept to tell that a message was very long.
      for (const event of piece) shorten(event, 5 * MOST_READ_CHARS)
      events.push(...piece)
    }
    return this.#follow(events)
  }

  #follow(events: readonly SessionEvent[]): Entry[] {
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
      .slice(-MOST_MESSAGES_OF_TURN)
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
