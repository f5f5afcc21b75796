import { refuse } from './errors.ts'
import type { Evolve, Logged } from './events/fold.ts'
import type { CoreEvents } from './events/index.ts'
import type { ControlUse } from './events/messages.ts'
import type { Notice } from './events/session.ts'
import { nextId } from './ids.ts'
import type { Incoming } from './messages/incoming.ts'
import { personNamed } from './people/people.ts'
import { may } from './people/rights.ts'
import type { Settings } from './settings.ts'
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
  settings: Settings
  plugins: PluginRules
}

/** Where the plugins that are switched on have a say in a decision. Both are pure. */
export interface PluginRules {
  /** Whether a finished turn stays live until a plugin has added to its reply. */
  finishesReplies(state: SessionState): boolean
  /** A plugin's own use for a message, if it has one. The core's uses go first. */
  useOf(decision: Decision, message: Incoming): Use | undefined
}

/** For each command of a group, the rule that decides it. */
export type Handlers<Commands, Given extends Decision = Decision> = {
  [Type in keyof Commands]: (decision: Given, command: Commands[Type]) => void
}

/** A decision as an extension gets it, which can emit that extension's events too. */
export type DecisionWith<Events> = Decision & { emit<Type extends keyof Events>(type: Type, body: Events[Type]): void }

/** A decision in the making: the events so far, and the state that they lead to. */
export class Decision {
  state: SessionState
  readonly events: Logged[] = []
  readonly nowMs: number
  readonly acting: boolean
  readonly settings: Settings
  readonly plugins: PluginRules
  readonly #evolve: Evolve<Logged>
  #entropy: number

  constructor(
    state: SessionState,
    { nowMs, entropy, acting, settings, plugins }: Circumstances,
    evolve: Evolve<Logged>,
  ) {
    this.state = state
    this.nowMs = nowMs
    this.acting = acting
    this.settings = settings
    this.plugins = plugins
    this.#evolve = evolve
    this.#entropy = entropy
  }

  emit<Type extends keyof CoreEvents>(type: Type, body: CoreEvents[Type]): void {
    const event = { seq: this.state.seq + 1, at: toIso(this.nowMs), type, ...body }
    this.events.push(event)
    this.state = this.#evolve(this.state, event)
  }

  /** Has the runtime say something, as part of the live turn if there is one. */
  say(notice: Notice): void {
    this.emit('notice', { turnId: this.state.turn?.id, ...notice })
  }

  nextId(kind: 'actions' | 'questions'): string {
    return nextId(this.state, kind, this.settings.restoredMs)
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
