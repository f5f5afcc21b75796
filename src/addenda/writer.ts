import { causeOf } from '../core/errors.ts'
import { exceeds } from '../core/floor/pausing.ts'
import { personNamed } from '../core/people/people.ts'
import type { SessionState } from '../core/state/index.ts'
import type { Turn } from '../core/state/turns.ts'
import { MINUTE_MS, toIso } from '../core/time.ts'
import { isNextInputWaiting } from '../core/turns/finishing.ts'
import type { Consult } from '../runtime/agent/agent.ts'
import type { PluginHost } from '../runtime/plugins/plugin.ts'
import type { RecordChange } from '../stores/store.ts'
import { Calendars } from './calendar/calendars.ts'
import { linked } from './check-ins.ts'
import { compose, isReadable, MOST_REPLY_CHARS } from './compose.ts'
import type { WrittenAddenda } from './extension/commands.ts'
import type { KeptNote } from './extension/state.ts'
import type { Note } from './extension/vocabulary.ts'
import { type AskModel, askWith, type ModelOutcome } from './model/ask.ts'
import { personalNotes, showingRecords } from './personal-notes.ts'
import { Ledger } from './quality/ledger.ts'
import { RecentTurns } from './recent-turns.ts'
import { type Calendar, eventsFor, situationOf } from './situation.ts'
import { shifted } from './utility.ts'

const PASSING_PROBLEM_MS = 10 * MINUTE_MS
/** A model that is too slow or too weak would otherwise keep every turn open, at a cost and for nothing. */
const FAILURES_BEFORE_BREAK = 3
const BREAK_MS = 10 * MINUTE_MS

/** A reply's addenda, and the records that are committed with them. */
type Written = WrittenAddenda & { records: RecordChange[] }

/** Writes the addenda of a runtime's replies. */
export class AddendaWriter {
  readonly ledger: Ledger
  readonly recent: RecentTurns
  readonly #host: PluginHost
  readonly #consult: Consult | undefined
  readonly #calendars: Calendars
  readonly #calendar: Calendar = () => this.#calendars.upcoming()
  #failures = { inARow: 0, lastMs: 0 }
  #cancelClearing: (() => void) | undefined

  constructor(host: PluginHost, consult?: Consult) {
    this.#host = host
    this.#consult = consult
    this.ledger = new Ledger(host)
    this.recent = new RecentTurns(host.logs, host.config.limits.pageBytes)
    this.#calendars = new Calendars(host)
    this.#calendars.refresh()
  }

  async write(state: SessionState, signal: AbortSignal): Promise<Written | undefined> {
    try {
      return state.turn ? await this.#write({ ...state, turn: state.turn }, signal) : undefined
    } catch (error) {
      if (!signal.aborted) this.#tell(`A reply went without addenda: ${causeOf(error)}`)
      throw error
    }
  }

  /** The note with the event that it is linked to, and the check-in that follows from that. */
  async linked(state: SessionState, kept: KeptNote): Promise<Note> {
    const timeZone = personNamed(state, kept.owner).timeZone ?? this.#host.config.timeZone
    const { event, checkInsMs } = linked(kept, await eventsFor(state, kept.owner, this.#calendar), timeZone)
    const [checkInMs] = checkInsMs
    return event && checkInMs
      ? { ...kept.note, calendar_event_id: event.id, next_check_in: toIso(checkInMs) }
      : kept.note
  }

  close(): Promise<void> {
    this.#cancelClearing?.()
    return this.#calendars.close()
  }

  async #write(state: SessionState & { turn: Turn }, signal: AbortSignal): Promise<Written | undefined> {
    const { addenda: config } = this.#host.config
    const ask = this.#askFor(state, signal)
    // Templates need no more of the past than the spacing does.
    const turns = ask ? Math.max(config.window, config.spacing + 1) : config.spacing + 1
    const person = personNamed(state, state.turn.startedBy)
    const situation = await situationOf(this.#host, state, await this.recent.read(state, turns, person), this.#calendar)
    if (situation.reply.length > MOST_REPLY_CHARS)
      this.#tell(`A reply of over ${MOST_REPLY_CHARS} characters got no addenda.`)
    if (!isReadable(situation.reply)) return undefined

    const thresholds = shifted(config.thresholds, await this.ledger.offset())
    signal.throwIfAborted()
    const personal = await personalNotes(this.#host, state, person)
    const notes = [...personal, ...situation.notes]
    const { call, violations, ...composed } = await compose({ ...situation, notes }, { ...config, thresholds }, ask)
    if (call && !signal.aborted) this.#note(call)
    for (const { topic } of composed.addenda)
      if (personal.some(({ note }) => note.topic_id === topic.noteId)) topic.isPersonal = true
    const shownIds = composed.addenda.map(({ topic }) => topic.noteId)
    const records = showingRecords(person, personal, {
      shownIds,
      doneIds: composed.doneNoteIds,
      at: toIso(situation.now.atMs),
    })
    return { ...composed, violations: violations.length > 0 ? violations : undefined, usage: call?.usage, records }
  }

  #askFor(state: SessionState & { turn: Turn }, signal: AbortSignal): AskModel | undefined {
    const { clock, config } = this.#host
    const { inARow, lastMs } = this.#failures
    const hasBreak = inARow >= FAILURES_BEFORE_BREAK && clock.elapsed() - lastMs < BREAK_MS
    const isSpent =
      exceeds(state.spending.sinceGrant, config.budgets.session) || exceeds(state.turn.spent, config.budgets.turn)
    if (!this.#consult || hasBreak || isSpent || isNextInputWaiting(state)) return undefined
    return askWith(this.#consult, clock, config.addenda.modelTimeMs, signal)
  }

  #note({ failure }: ModelOutcome): void {
    const { clock, setProblem } = this.#host
    this.#failures = { inARow: failure === undefined ? 0 : this.#failures.inARow + 1, lastMs: clock.elapsed() }
    const advice =
      this.#failures.inARow >= FAILURES_BEFORE_BREAK
        ? ` It is asked again in ${BREAK_MS / MINUTE_MS} minutes. See addenda.modelTime and addenda.useModel.`
        : ''
    const cause = failure?.replace(/\.$/, '')
    setProblem('addenda.model', cause === undefined ? null : `The model for addenda failed: ${cause}.${advice}`)
  }

  /** Shows operators, for a while, a fault that cost one reply its addenda. */
  #tell(message: string): void {
    const { clock, setProblem } = this.#host
    setProblem('addenda', message)
    this.#cancelClearing?.()
    this.#cancelClearing = clock.after(PASSING_PROBLEM_MS, () => setProblem('addenda', null), { background: true })
  }
}
