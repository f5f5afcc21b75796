import { waitsForPerson } from '../core/session/status.ts'
import type { SessionState } from '../core/state/index.ts'
import { toMs } from '../core/time.ts'
import type { Commit } from './plugins/hooks.ts'

/** A reply takes seconds, or minutes with tools, or hours with an approval. */
const REPLY_BOUNDS_SECONDS = [0.25, 0.5, 1, 2, 3, 5, 10, 20, 30, 60, 120, 300, 900, 3600]
/** A person takes anything from a moment to a week. */
const PERSON_BOUNDS_SECONDS = [1, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 14_400, 86_400, 604_800]

const countIn = (counts: Map<string, number>, key: string): unknown => counts.set(key, (counts.get(key) ?? 0) + 1)

/** How long something took, counted as Prometheus does: each bucket has all that took no longer than its bound. */
export class Histogram {
  readonly buckets: { boundSeconds: number; count: number }[]
  count = 0
  sumSeconds = 0

  constructor(boundsSeconds: readonly number[]) {
    this.buckets = boundsSeconds.map((boundSeconds) => ({ boundSeconds, count: 0 }))
  }

  add(startMs: number, endMs: number): void {
    // The clock may have been set back meanwhile.
    const seconds = Math.max(0, endMs - startMs) / 1000
    this.count++
    this.sumSeconds += seconds
    for (const bucket of this.buckets) if (seconds <= bucket.boundSeconds) bucket.count++
  }
}

/**
 * What this process has done since it started. A wait is counted by the process that commits its end, and its start is
 * read from the session's state, so it is whole even if another process saw it begin.
 */
export class Tally {
  commits = 0
  commitFailures = 0
  commitMs = 0
  messages = 0
  /** By how they ended. */
  readonly turns = new Map<string, number>()
  readonly actions = new Map<string, number>()
  /** How long people waited for the agent, by what for. */
  readonly personWaits = {
    first_words: new Histogram(REPLY_BOUNDS_SECONDS),
    reply_end: new Histogram(REPLY_BOUNDS_SECONDS),
  }
  /** How long the agent waited for people, by what for. */
  readonly agentWaits = {
    approval: new Histogram(PERSON_BOUNDS_SECONDS),
    question: new Histogram(PERSON_BOUNDS_SECONDS),
    person: new Histogram(PERSON_BOUNDS_SECONDS),
  }

  countCommit({ events, before, state }: Commit): void {
    // A step starts only after a commit, so whatever is written or finished here is of the turn that was live before.
    const askedMs = before.turn?.askedMs ?? null
    let hasSpoken = before.turn?.hasSpoken
    for (const event of events) {
      if (event.type === 'message_received') this.messages++
      else if (event.type === 'action_settled') countIn(this.actions, event.state)
      else if (event.type === 'text_written' && !event.thought && !hasSpoken && askedMs !== null) {
        hasSpoken = true
        this.personWaits.first_words.add(askedMs, toMs(event.at))
      } else if (event.type === 'turn_ended') {
        countIn(this.turns, event.state)
        if (event.state === 'done' && askedMs !== null) this.personWaits.reply_end.add(askedMs, toMs(event.at))
      }
    }
    this.#countAgentWaits(before, state)
  }

  /** A wait counts however it ends, so that those which nobody answered are not left out. */
  #countAgentWaits(before: SessionState, state: SessionState): void {
    const { approval, question, person } = this.agentWaits
    for (const action of before.actions) {
      if (!waitsForPerson(action) || action.announcedMs === null) continue
      const after = state.actions.find(({ id }) => id === action.id)
      const goesOn = after && waitsForPerson(after) && after.announcedSeq === action.announcedSeq
      if (!goesOn) approval.add(action.announcedMs, toMs(state.updatedAt))
    }
    for (const { id, at, expired, asker } of before.questions) {
      if (expired || asker !== undefined) continue
      if (!state.questions.some((each) => each.id === id && !each.expired))
        question.add(toMs(at), toMs(state.updatedAt))
    }
    const request = before.takeOverRequest
    if (request && request.at !== state.takeOverRequest?.at) person.add(toMs(request.at), toMs(state.updatedAt))
  }
}

export interface Stats extends Omit<Tally, 'countCommit'> {
  sessionsInMemory: number
  stepsWaiting: number
}
