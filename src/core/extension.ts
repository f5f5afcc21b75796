import { CORE_HANDLERS, type CommandOf, type CoreCommands, decideOn } from './decide.ts'
import { type Circumstances, Decision, type DecisionWith, type Handlers } from './decision.ts'
import { type EventOf, type Evolve, evolverOf, type Folds, type Logged, type Patch } from './events/fold.ts'
import { CORE_FOLDS, type CoreEvents } from './events/index.ts'
import { assert, present } from './invariants.ts'
import type { SessionState } from './state/index.ts'

/** The pure half of a plugin: the commands, events and state that it adds to the core. */
export interface Extension<Events, Commands> {
  handlers: Handlers<Commands, DecisionWith<Events>>
  folds: Folds<Events>
  /** How events of the core change its state. Each runs after the core's own fold. */
  follows?: Partial<Folds<CoreEvents>>
  /** Each runs before the core's own handler of that command, and may refuse it. */
  guards?: Partial<Handlers<CoreCommands>>
}

export interface Decided<Events> {
  events: EventOf<Events>[]
  state: SessionState
}

/** The core's rules, together with those of any extensions. */
export class Core<Events, Commands> {
  readonly eventTypes: (keyof Events)[]
  /** The state after one more event. It depends on no setting, so a log folds the same way under any config. */
  readonly evolve: Evolve<EventOf<Events>>
  readonly #folds: Folds<Events>
  readonly #handlers: Handlers<Commands>

  constructor(folds: Folds<Events>, handlers: Handlers<Commands>) {
    this.#folds = folds
    this.#handlers = handlers
    this.eventTypes = Object.keys(folds) as (keyof Events)[]
    this.evolve = evolverOf(folds)
  }

  with<MoreEvents, MoreCommands>({
    folds,
    follows = {},
    guards = {},
    handlers,
  }: Extension<MoreEvents, MoreCommands>): Core<Events & MoreEvents, Commands & MoreCommands> {
    return new Core(
      joined(followed(this.#folds, follows), folds) as Folds<Events & MoreEvents>,
      joined(guarded(this.#handlers, guards), handlers) as Handlers<Commands & MoreCommands>,
    )
  }

  readonly isKnownEvent = ({ type }: { type: string }): boolean => Object.hasOwn(this.#folds, type)

  /**
   * The events that a command leads to, with all that follows from them, and the state afterwards.
   * A refusal is thrown as a `TurnwiseError`, and then nothing has changed.
   */
  readonly decide = (
    state: SessionState,
    command: CommandOf<Commands>,
    circumstances: Circumstances,
  ): Decided<Events> => {
    const decision = new Decision(state, circumstances, this.evolve as Evolve<Logged>)
    decideOn(decision, command, this.#handlers)
    return { events: decision.events as unknown[] as EventOf<Events>[], state: decision.state }
  }
}

export const BARE_CORE = new Core(CORE_FOLDS, CORE_HANDLERS)

/** A stored event must keep its meaning, so no extension can take a name that is in use. */
function joined(known: object, added: object): object {
  for (const name of Object.keys(added)) assert(!(name in known), `no extension redefines "${name}"`)
  return { ...known, ...added }
}

/** Puts each of `additions` together with the known function of its name. */
function combined<Part>(known: object, additions: object, combine: (known: Part, addition: Part) => Part): object {
  const all = { ...known } as Record<string, Part>
  for (const [name, addition] of Object.entries<Part>({ ...additions }))
    all[name] = combine(present(all[name], `the event or command "${name}"`), addition)
  return all
}

const guarded = (handlers: object, guards: object): object =>
  combined<(decision: Decision, command: never) => void>(handlers, guards, (handle, guard) => (decision, command) => {
    guard(decision, command)
    handle(decision, command)
  })

const followed = (folds: object, follows: object): object =>
  combined<(state: SessionState, event: never) => Patch>(folds, follows, (fold, follow) => (state, event) => {
    const patch = fold(state, event)
    return { ...patch, ...follow({ ...state, ...patch }, event) }
  })
