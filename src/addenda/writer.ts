import type { Appendix } from '../core/addenda.ts'
import { causeOf } from '../core/errors.ts'
import type { KeptNote, Note } from '../core/events/addenda.ts'
import { personNamed } from '../core/people.ts'
import { may } from '../core/rights.ts'
import type { SessionState, Turn } from '../core/state.ts'
import { toIso } from '../core/time.ts'
import type { PluginHost } from '../runtime/plugin.ts'
import { Calendars } from './calendar/calendars.ts'
import type { CalendarEvent } from './calendar/expand.ts'
import { checkInsOf, eventFor } from './calendar/links.ts'
import { compose } from './compose.ts'
import { firstBlocks } from './format/markdown.ts'
import { errorsIn } from './format/validate.ts'
import { MOST_READ_CHARS } from './language/prose.ts'
import { Memory } from './memory.ts'
import type { Assist } from './model/assistant.ts'
import { Ledger } from './quality/ledger.ts'
import { MINUTE_MS } from './time.ts'
import { isFinishedNote, topicOfNote } from './topics/notes.ts'
import { shifted } from './utility.ts'

const SESSIONS_KEPT = 256
/** Some Markdown takes the parser time that grows with the square of its length. */
const MOST_REPLY_CHARS = 32_000
const MOST_REPLY_LINES = 400
const PASSING_PROBLEM_MS = 10 * MINUTE_MS

/** Writes the addenda of a runtime's replies. */
export class Writer {
  readonly ledger: Ledger
  readonly #host: PluginHost
  readonly #assist: Assist | undefined
  readonly #calendars: Calendars
  /** The last used comes last. */
  readonly #memories = new Map<string, Memory>()
  #cancelClearing: (() => void) | undefined

  constructor(host: PluginHost, assist?: Assist) {
    this.#host = host
    this.#assist = assist
    this.ledger = new Ledger(host)
    this.#calendars = new Calendars(host)
    this.#calendars.refresh()
  }

  async write(state: SessionState, signal: AbortSignal): Promise<Appendix | undefined> {
    try {
      return state.turn ? await this.#write(state, state.turn, signal) : undefined
    } catch (error) {
      this.forget(state.id)
      if (!signal.aborted) this.#tell(`A reply went without addenda: ${causeOf(error)}`)
      throw error
    }
  }

  /** The note with the event that it is linked to, and the check-in that follows from that. */
  async linked(state: SessionState, kept: KeptNote): Promise<Note> {
    const topic = topicOfNote(kept)
    const event = eventFor(topic, await this.#eventsFor(state, kept.owner))
    const [checkInMs] = event ? checkInsOf(topic, event, this.#host.config.timeZone) : []
    return checkInMs ? { ...kept.note, calendar_event_id: event?.id, next_check_in: toIso(checkInMs) } : kept.note
  }

  forget(sessionId: string): void {
    this.#memories.delete(sessionId)
  }

  close(): Promise<void> {
    this.#cancelClearing?.()
    return this.#calendars.close()
  }

  async #write(
    state: SessionState,
    { id: turnId, startedBy: to }: Turn,
    signal: AbortSignal,
  ): Promise<Appendix | undefined> {
    const { config, clock } = this.#host
    const assistance = this.#assist?.(this.#host, signal)
    const memory = this.#memoryOf(state)
    const turn = state.counts.turns
    const heard = await memory.catchUp(state, assistance?.findRemarks)
    if (heard.some((one) => one.turn === turn && one.by === 'person' && one.text.length > 4 * MOST_READ_CHARS)) {
      this.#tell(`A message was very long, so addenda read only its first ${MOST_READ_CHARS} characters.`)
    }
    const text = memory.follower.reply
    if (text.length > MOST_REPLY_CHARS) this.#tell(`A reply of over ${MOST_REPLY_CHARS} characters got no addenda.`)
    if (text.trim() === '' || text.length > MOST_REPLY_CHARS || firstBlocks(text, MOST_REPLY_LINES) !== text)
      return undefined

    const tracker = memory.trackerOf(to)
    const reply = {
      turnId,
      to,
      text,
      content: memory.replyContent,
      events: await this.#eventsFor(state, to),
      thresholds: shifted(config.addenda.thresholds, await this.ledger.offset()),
      muted: state.addenda.muted.filter(({ owner }) => owner === to),
      now: { turn, atMs: clock.now() },
    }
    const { addenda, suffix } = await compose(tracker, reply, config, assistance)
    const violations = [...new Set(errorsIn(text + suffix).map(({ rule }) => rule))]
    const doneNoteIds = tracker.topics.flatMap(({ kept, isDone }) =>
      kept && isDone && !isFinishedNote(kept.note) ? [kept.note.topic_id] : [],
    )
    return { addenda, suffix, doneNoteIds, violations: violations.length > 0 ? violations : undefined }
  }

  /** The calendars are the operators', and an addendum reaches no participant but the one that it is for. */
  async #eventsFor(state: SessionState, addressee: string): Promise<CalendarEvent[]> {
    return may(personNamed(state, addressee), 'read_internal') ? this.#calendars.upcoming() : []
  }

  #memoryOf(state: SessionState): Memory {
    const known = this.#memories.get(state.id)
    // Another process may have erased the session, and a new one may have taken its id.
    const memory = known?.salt === state.salt ? known : new Memory(this.#host, state)
    this.#memories.delete(state.id)
    this.#memories.set(state.id, memory)
    const [oldest = ''] = this.#memories.keys()
    if (this.#memories.size > SESSIONS_KEPT) this.forget(oldest)
    return memory
  }

  /** Shows operators, for a while, a fault that cost one reply its addenda. */
  #tell(message: string): void {
    const { clock, setProblem } = this.#host
    setProblem('addenda', message)
    this.#cancelClearing?.()
    this.#cancelClearing = clock.after(PASSING_PROBLEM_MS, () => setProblem('addenda', null), { background: true })
  }
}
