import { refuse } from './errors.ts'
import { type EventBodies, type EventType, evolve, type SessionEvent } from './events/index.ts'
import type { ControlUse } from './events/messages.ts'
import type { Notice } from './events/session.ts'
import { nextId } from './ids.ts'
import { personNamed } from './people/people.ts'
import { may } from './people/rights.ts'
import type { Rules } from './rules.ts'
import type { SessionState } from './state/index.ts'
import { toIso } from './time.ts'
import type { Author } from './vocabulary.ts'

/** All that a decision knows of the world outside its session. */
export interface Circumstances {
  nowMs: number
  /** 32 random bits, from which codes are drawn. */
  entropy: number
  /** Whether this process will run what the decision starts. If not, it starts nothing. */
  acting: boolean
  rules: Rules
}

/** For each command of a group, the rule that decides it. */
export type Handlers<Commands> = { [Type in keyof Commands]: (decision: Decision, command: Commands[Type]) => void }

/** A decision in the making: the events so far, and the state that they lead to. */
export class Decision {
  state: SessionState
  readonly events: SessionEvent[] = []
  readonly nowMs: number
  readonly acting: boolean
  readonly rules: Rules
  #entropy: number

  constructor(state: SessionState, { nowMs, entropy, acting, rules }: Circumstances) {
    this.state = state
    this.nowMs = nowMs
    this.acting = acting
    this.rules = rules
    this.#entropy = entropy
  }

  emit<Type extends EventType>(type: Type, body: EventBodies[Type]): void {
    const event = { seq: this.state.seq + 1, at: toIso(this.nowMs), type, ...body } as SessionEvent
    this.events.push(event)
    this.state = evolve(this.state, event)
  }

  /** Has the runtime say something, as part of the live turn if there is one. */
  say(notice: Notice): void {
    this.emit('notice', { turnId: this.state.turn?.id, ...notice })
  }

  nextId(kind: 'actions' | 'questions'): string {
    return nextId(this.state, kind, this.rules.restoredMs)
  }

  /** A whole number below `bound`. */
  draw(bound: number): number {
    const drawn = this.#entropy % bound
    this.#entropy = (Math.imul(this.#entropy ^ (this.#entropy >>> 15), 0x2c1b3c6d) + 0x9e3779b9) >>> 0
    return drawn
  }
}

export function requireOpen({ ended, verdict }: SessionState): void {
  if (ended) refuse('wrong_state', 'This session has ended. Restart it, or open a new one.')
  if (verdict) refuse('wrong_state', 'This session is concluded. Reopen it to go on.')
}

export const isOwnTurn = ({ turn, unfinishedTurn }: SessionState, { name }: Author): boolean =>
  (turn ?? unfinishedTurn)?.startedBy === name

export const maySteer = (state: SessionState, by: Author): boolean => may(by, 'steer', isOwnTurn(state, by))

export function isParticipantsTurn(state: SessionState): boolean {
  const turn = state.turn ?? state.unfinishedTurn
  return turn !== null && personNamed(state, turn.startedBy).role === 'participant'
}

/** A use that the runtime has for a message, and what follows once the message is in the log. */
export interface Use {
  control: ControlUse
  apply(): void
}
