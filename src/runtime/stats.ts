import type { SessionEvent } from '../extended-core.ts'

const countIn = (counts: Map<string, number>, key: string): unknown => counts.set(key, (counts.get(key) ?? 0) + 1)

/** What this process has done since it started. */
export class Tally {
  commits = 0
  commitFailures = 0
  commitMs = 0
  messages = 0
  /** By how they ended. */
  readonly turns = new Map<string, number>()
  readonly actions = new Map<string, number>()

  countEvents(events: readonly SessionEvent[]): void {
    for (const event of events) {
      if (event.type === 'message_received') this.messages++
      else if (event.type === 'turn_ended') countIn(this.turns, event.state)
      else if (event.type === 'action_settled') countIn(this.actions, event.state)
    }
  }
}

export interface Stats extends Omit<Tally, 'countEvents'> {
  sessionsInMemory: number
  stepsWaiting: number
}
