import type { SessionEvent, Store } from '../../src/index.ts'
import { type Commit, type Input, Ledger, type Moment } from './ledger.ts'

export type Append = Parameters<Store['append']>[0][number]

/** The ledgers of all sessions of a run, kept up with what the store really takes and erases. */
export class Ledgers {
  /** One for each session id, in the order of their first use. That of an id which is free has an empty log. */
  readonly current: Ledger[] = []
  readonly deleted: Ledger[] = []
  /** What has been copied so far for each fork that is not finished. */
  readonly unfinishedForks = new Map<string, Append[]>()
  /** Whose commit each process made last, by session id. Work follows a commit, so that is whose work it starts. */
  readonly #lastWritten = new Map<string, Ledger>()
  readonly #threadInputs = new Map<string, Input[]>()

  of(sessionId: string): Ledger {
    return this.current.find((ledger) => ledger.sessionId === sessionId) ?? this.#add(new Ledger(sessionId))
  }

  /** The session that a process means by this id, which may not yet know of a deletion. */
  asKnownTo(process: number, sessionId: string): Ledger {
    return this.#lastWritten.get(`${process} ${sessionId}`) ?? this.of(sessionId)
  }

  inThread(thread: string): readonly Input[] {
    return this.#threadInputs.get(thread) ?? []
  }

  /** What is said in a chat thread may reach any of its sessions, even one that is yet to be opened. */
  noteInThread(thread: string, input: Input): void {
    this.#threadInputs.set(thread, [...this.inThread(thread), input])
    for (const ledger of this.current) if (ledger.view.channel?.thread === thread) ledger.noteUnanswered(input)
  }

  noteCommit(append: Append, commit: Commit): void {
    const { sessionId, events } = append
    const [first] = events
    if (first?.type === 'session_created' && first.isFork) this.unfinishedForks.set(sessionId, [])
    if (this.unfinishedForks.has(sessionId)) {
      this.#noteCopy(append, commit)
      return
    }
    const ledger = this.of(sessionId)
    if (first?.type === 'session_created' && first.channel)
      for (const input of this.inThread(first.channel.thread)) ledger.noteUnanswered(input)
    ledger.record(append, commit)
    this.#lastWritten.set(`${commit.process} ${sessionId}`, ledger)
  }

  noteErasure(sessionId: string, erased: Moment): void {
    if (this.unfinishedForks.delete(sessionId)) return
    const ledger = this.of(sessionId)
    if (ledger.log.length === 0) return
    ledger.erased = erased
    this.deleted.push(ledger)
    // What is still under way may reach the next session with this id.
    const next = new Ledger(sessionId)
    next.vacancy = 'new'
    for (const input of ledger.inputs) if (!input.answered || input.held) next.noteUnanswered(input)
    this.current[this.current.indexOf(ledger)] = next
  }

  #noteCopy(append: Append, commit: Commit): void {
    const { sessionId, events } = append
    const appends = this.unfinishedForks.get(sessionId) ?? []
    const copied = appends.flatMap((each) => each.events)
    const created = copied[0] as SessionEvent<'session_created'> | undefined
    // The copy of a fork has that fork's own event too.
    const forked = events.find((event) => event.type === 'session_forked' && event.salt === created?.salt)
    if (forked?.type !== 'session_forked') {
      appends.push(append)
      return
    }
    this.unfinishedForks.delete(sessionId)
    const isOriginal = (ledger: Ledger) =>
      ledger.sessionId === forked.from.sessionId && ledger.log[copied.length - 1]?.at === copied.at(-1)?.at
    const original = [...this.deleted, ...this.current].findLast(isOriginal) ?? this.of(forked.from.sessionId)
    this.#add(original.fork(sessionId, copied, commit)).record(append, commit)
  }

  #add(ledger: Ledger): Ledger {
    this.current.push(ledger)
    return ledger
  }
}
