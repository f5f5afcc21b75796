import type { SessionState } from '../core/state.ts'
import { toMs } from '../core/time.ts'
import type { PluginHost } from '../runtime/plugin.ts'
import { type Entry, Follower } from './follower.ts'
import { type Reading, type Remark, read, type Utterance } from './language/read.ts'
import { Tracker } from './topics/tracker.ts'

/** A model's findings in the latest utterances, or undefined if it has none to give. */
export type FindRemarks = (utterances: readonly Utterance[]) => Promise<Map<Utterance, Remark[]> | undefined>

/** Other sessions have their turn this often. */
const CHARS_AT_A_TIME = 2000
const CHARS_PER_ENTRY = 100

/** What addenda know of one session: a tracker for each person. All of it comes from the log. */
export class Memory {
  readonly salt: string
  readonly follower: Follower
  /** The base forms of the latest reply's words. */
  replyContent: string[] = []
  readonly #host: PluginHost
  readonly #trackers = new Map<string, Tracker>()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(host: PluginHost, { id, salt }: SessionState) {
    this.#host = host
    this.salt = salt
    this.follower = new Follower(id)
  }

  trackerOf(person: string): Tracker {
    const tracker = this.#trackers.get(person) ?? new Tracker()
    this.#trackers.set(person, tracker)
    return tracker
  }

  /** Brings the trackers up to this state, and gives the utterances that were new. Calls wait for each other. */
  catchUp(state: SessionState, findRemarks?: FindRemarks): Promise<Utterance[]> {
    const done = this.#queue.then(() => this.#catchUp(state, findRemarks))
    this.#queue = done
    return done
  }

  async #catchUp(state: SessionState, findRemarks?: FindRemarks): Promise<Utterance[]> {
    const { config, pacer } = this.#host
    const entries = await this.follower.catchUp(this.#host, state)
    const utterances = entries.flatMap((entry) => ('utterance' in entry ? [entry.utterance] : []))
    const found = await findRemarks?.(utterances)

    const notes = Map.groupBy(state.addenda.notes, ({ owner }) => owner)
    for (const person of new Set([...this.#trackers.keys(), ...notes.keys()])) {
      this.trackerOf(person).keep(notes.get(person) ?? [])
    }
    const readingOf = (utterance: Utterance): Reading => {
      const reading = read(utterance, config.timeZone)
      return { ...reading, remarks: found?.get(utterance) ?? reading.remarks }
    }
    let chars = 0
    for (const entry of entries) {
      chars += CHARS_PER_ENTRY + ('utterance' in entry ? entry.utterance.text.length : 0)
      if (chars > CHARS_AT_A_TIME) {
        await pacer.turn()
        chars = 0
      }
      this.#take(entry, readingOf)
    }
    for (const tracker of this.#trackers.values()) tracker.forgetBefore(state.counts.turns - config.addenda.window + 1)
    return utterances
  }

  #take(entry: Entry, readingOf: (utterance: Utterance) => Reading): void {
    if ('utterance' in entry) {
      const reading = readingOf(entry.utterance)
      if (entry.utterance.by === 'agent') this.replyContent = reading.content
      this.trackerOf(entry.person).hear(entry.utterance, reading)
      return
    }
    const { event, turn } = entry
    if (event.type === 'addendum_rated') this.trackerOf(event.to).rate(event.topic, event.rating)
    else for (const { to, topic } of event.addenda) this.trackerOf(to).show(topic, { turn, atMs: toMs(event.at) })
  }
}
